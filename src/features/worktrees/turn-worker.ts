import type { Host } from "../../platform/host";
import { spawnOptions } from "../../platform/process";
import { ownCommand } from "../upkeep/install/build-info";
import type { Worktree } from "./store";

export type TurnEvent = "prompt" | "stop" | "ask";

/** A `TurnReport` is what is known of an event. The worker reads it on stdin, where no other user can see a prompt. */
export interface TurnReport {
  /** The event happened at this time, which on a large checkout is well before its checkpoint is saved. */
  time?: number;
  tool?: string;
  prompt?: string;
  session?: string;
  /** The user has been told of this state already. */
  quiet?: boolean;
}

/**
 * Starts a cw that does `doTurnWork` and outlives this one. Waits up to `patienceMs` for its checkpoint, which it
 * signals with a line on stdout. It never rejects.
 */
export async function startTurnWork(
  host: Host,
  worktree: Worktree,
  event: TurnEvent,
  report: TurnReport,
  patienceMs = 0,
): Promise<void> {
  try {
    const worker = Bun.spawn({
      ...spawnOptions(host, { argv: ownCommand("notify", event, "--worker"), cwd: worktree.path }),
      stdio: [Buffer.from(JSON.stringify({ ...report, time: Date.now() })), "pipe", "ignore"],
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
