import type { Host } from "../../platform/host";
import { debug } from "../../platform/log";
import { type ActivityState, writeActivity } from "./activity";
import { worktreeAt } from "./store";

const STATES = { prompt: "working", stop: "finished", ask: "asking" } satisfies Record<string, ActivityState>;

export type NotifyEvent = keyof typeof STATES;

/** The checkpoint should come before the next edit, but a slow one finishes in the background. */
const PATIENCE_MS = 1500;
/** Agents that have one hook for all notifications send these through it too. They ask nothing. */
const NOT_A_QUESTION = /idle|success|complete/i;

interface Report {
  input?: unknown;
  tool?: string;
  wait: boolean;
}

export function isNotifyEvent(word: string | undefined): word is NotifyEvent {
  return word !== undefined && Object.hasOwn(STATES, word);
}

/**
 * Records what an agent's hook reports. It never throws and prints nothing, and outside a worktree it starts no
 * process and writes no file.
 */
export async function notify(host: Host, event: NotifyEvent, { input, tool, wait }: Report): Promise<void> {
  try {
    const { cwd, session_id, sessionId, notification_type } = (input ?? {}) as Record<string, unknown>;
    const worktree = (typeof cwd === "string" && worktreeAt(host, cwd)) || worktreeAt(host, host.cwd);
    if (!worktree || (event === "ask" && NOT_A_QUESTION.test(String(notification_type)))) return;
    // With no session, the caller is a script, which the state is meant to outlast.
    const pane = (session_id ?? sessionId) ? host.env.TMUX_PANE : undefined;
    const since = Date.now();
    const reporter = pane ? { pane, time: since } : undefined;
    writeActivity(worktree, { state: STATES[event], inferred: false, since, tool, reporter });
    if (event === "ask") return;
    await (await import("./turn-worker")).startTurnWork(host, worktree, event, tool, wait ? PATIENCE_MS : 0);
  } catch (error) {
    debug("notify failed", { error: String(error) });
  }
}
