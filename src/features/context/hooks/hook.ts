import type { HookEvent, HookReply } from "../../../agents/kit/integration";
import { type Host, loadHost } from "../../../platform/host";
import { debug } from "../../../platform/log";
import { startUpkeep } from "../../upkeep/background";
import { notify } from "../../worktrees/notify";
import { isBriefedAtLaunch, isContextOff } from "../briefing/wanted";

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
  // A resumed session has the briefing that it started with.
  if (source === "resume") return "";
  // After /clear, a briefing in the system prompt lacks the session that has just ended.
  if (isContextOff(host) || (isBriefedAtLaunch(host) && source !== "clear")) return "";
  const { briefingAtStart } = await import("../briefing/at-start");
  // A broken config costs only the notes, whose vault it names.
  const configured = await loadHost(host).catch(() => host);
  const directory = typeof cwd === "string" && cwd ? cwd : host.cwd;
  const { text, problems } = await briefingAtStart(configured, directory, { ownId: String(session_id ?? sessionId) });
  if (problems.length > 0) debug("briefing incomplete", { problems: problems.join(" ") });
  return text;
}

/** Does a hook's work, and gives what it is to print. */
export async function runHook(host: Host, { event, tool, input, reply }: HookCall): Promise<string> {
  // A turn's first checkpoint could not undo an edit that came before it. Nothing follows the last one.
  if (event !== "start") await notify(host, event, { input, tool, wait: event === "prompt" });
  const brief = event === "start" ? await briefFor(host, input ?? {}) : "";
  if (event === "start" || event === "stop") startUpkeep(host);
  return brief && asReply(reply, brief);
}
