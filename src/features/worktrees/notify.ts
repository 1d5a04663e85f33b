import type { Host } from "../../platform/host";
import { debug } from "../../platform/log";
import { type ActivityState, readActivity, writeActivity } from "./activity";
import { worktreeAt } from "./store";

const STATES = { prompt: "working", stop: "finished", ask: "asking" } satisfies Record<string, ActivityState>;

export type NotifyEvent = keyof typeof STATES;

/** The checkpoint should come before the next edit, but a slow one finishes in the background. */
const PATIENCE_MS = 1500;
/** Far more of a prompt is masked than is kept, so that a key which the cut would split is still found. */
const PROMPT_CHARS = 4000;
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
    const { cwd, session_id, sessionId, notification_type, prompt } = (input ?? {}) as Record<string, unknown>;
    const worktree = (typeof cwd === "string" && worktreeAt(host, cwd)) || worktreeAt(host, host.cwd);
    if (!worktree || (event === "ask" && NOT_A_QUESTION.test(String(notification_type)))) return;
    // With no session, the caller is a script, which the state is meant to outlast.
    const session = String(session_id ?? sessionId ?? "") || undefined;
    const pane = session && host.env.TMUX_PANE;
    const since = Date.now();
    const reporter = pane ? { pane, time: since } : undefined;
    const [last, state] = [readActivity(worktree), STATES[event]];
    writeActivity(worktree, { state, inferred: false, since, tool, reporter });
    const typed = event === "prompt" && typeof prompt === "string" ? prompt.slice(0, PROMPT_CHARS) : undefined;
    const report = { tool, prompt: typed, session, quiet: last.inferred && last.state === state };
    const patience = wait && event !== "ask" ? PATIENCE_MS : 0;
    await (await import("./turn-worker")).startTurnWork(host, worktree, event, report, patience);
  } catch (error) {
    debug("notify failed", { error: String(error) });
  }
}
