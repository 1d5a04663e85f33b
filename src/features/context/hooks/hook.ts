import type { HookEvent, HookReply } from "../../../agents/kit/integration";
import type { Host } from "../../../platform/host";
import { startUpkeep } from "../../upkeep/background";
import { notify } from "../../worktrees/notify";

/** What agents put on a hook's stdin, as far as cw reads it. */
interface HookInput {
  cwd?: unknown;
  session_id?: unknown;
  sessionId?: unknown;
  source?: unknown;
}

export interface HookCall {
  event: HookEvent;
  tool?: string;
  input: unknown;
  reply: HookReply;
}

function asReply(reply: HookReply, additionalContext: string): string {
  if (reply === "nested-json")
    return JSON.stringify({ hookSpecificOutput: { hookEventName: "SessionStart", additionalContext } });
  return reply === "json" ? JSON.stringify({ additionalContext }) : additionalContext;
}

async function briefFor(host: Host, { cwd, session_id, sessionId, source }: HookInput): Promise<string> {
  // A resumed session has the brief that it started with.
  if (source === "resume") return "";
  const { startBrief } = await import("./brief");
  return startBrief(host, typeof cwd === "string" && cwd ? cwd : host.cwd, String(session_id ?? sessionId));
}

/** Does a hook's work, and gives what it is to print. */
export async function runHook(host: Host, { event, tool, input, reply }: HookCall): Promise<string> {
  // A turn's first checkpoint could not undo an edit that came before it. Nothing follows the last one.
  if (event !== "start") await notify(host, event, { input, tool, wait: event === "prompt" });
  const brief = event === "start" ? await briefFor(host, input ?? {}) : "";
  if (event === "start" || event === "stop") startUpkeep(host);
  return brief && asReply(reply, brief);
}
