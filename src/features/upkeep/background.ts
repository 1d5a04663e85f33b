import type { Host } from "../../platform/host";
import { startDetached } from "../../platform/process";
import { ownCommand } from "./install/build-info";

/** Has another cw do the slow work, so that no agent waits for it. See `upkeep`. */
export function startUpkeep(host: Host): void {
  if (host.env.CW_JUDGE_RUN) return;
  // Not in the project, which could not be removed on Windows while a process was in it.
  startDetached(host, { argv: ownCommand("hooks", "run", "upkeep", host.cwd), cwd: host.home });
}
