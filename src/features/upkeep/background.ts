import { readRawConfig } from "../../platform/config";
import type { Host } from "../../platform/host";
import { debug } from "../../platform/log";
import { startDetached } from "../../platform/process";
import { ownCommand } from "./install/build-info";

/** A hook does not load the config, so the one setting is read from the file as written. */
function isTurnedOff({ config, configFile }: Host): boolean {
  if (Object.keys(config).length > 0) return config.background === false;
  try {
    return (readRawConfig(configFile) as Host["config"] | undefined)?.background === false;
  } catch {
    // A file that cannot be read may well say so.
    return true;
  }
}

/** Tells whether cw may leave work to a process that outlives the command. */
export function mayDetach(host: Host): boolean {
  const { CW_BACKGROUND, CW_JUDGE_RUN } = host.env;
  if (CW_JUDGE_RUN) return false;
  return CW_BACKGROUND ? !/^(off|0|false|no)$/i.test(CW_BACKGROUND) : !isTurnedOff(host);
}

/**
 * Has another cw do the slow work, whether or not anything has changed, and says if it could. `keep` archives, and
 * `upkeep` then also extracts memories for those who have turned that on.
 */
export function startUpkeep(host: Host, work: "keep" | "upkeep" = "upkeep"): boolean {
  if (!mayDetach(host)) return false;
  // Not in the project, which could not be removed on Windows while a process was in it.
  startDetached(host, { argv: ownCommand("hooks", "run", work, host.cwd), cwd: host.home });
  debug("background started", { work });
  return true;
}
