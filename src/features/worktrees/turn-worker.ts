import type { Host } from "../../platform/host";
import { spawnOptions } from "../../platform/process";
import { ownCommand } from "../upkeep/install/build-info";
import type { Worktree } from "./store";

export type TurnEvent = "prompt" | "stop";

/**
 * Starts a cw that does `doTurnWork` and outlives this one. Waits up to `patienceMs` for its checkpoint, which it
 * signals with a line on stdout. It never rejects.
 */
export async function startTurnWork(
  host: Host,
  worktree: Worktree,
  event: TurnEvent,
  tool: string | undefined,
  patienceMs = 0,
): Promise<void> {
  try {
    const argv = ownCommand("notify", event, "--worker", ...(tool ? [`--tool=${tool}`] : []));
    const worker = Bun.spawn({
      ...spawnOptions(host, { argv, cwd: worktree.path }),
      stdio: ["ignore", "pipe", "ignore"],
      detached: true,
    });
    worker.unref();
    const reader = worker.stdout.getReader();
    const timer = setTimeout(() => reader.cancel(), patienceMs);
    await reader.read();
    clearTimeout(timer);
    await reader.cancel();
  } catch {
    // The worktree has just been removed.
  }
}
