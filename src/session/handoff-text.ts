// cw writes this text into the sessions that it makes, and recognises it when it reads them back.
import type { Origin } from "./model";

/** The Python crossweave opens a handoff with the same sentence, and recognises it. */
export function handoffOpening(tool: string, id: string): string {
  return `Continue the work from this ${tool} session (${id}).`;
}

/** These words follow the opening in a session that cw wrote, and not in one that an agent started on a prompt. */
export const CARRIED_OVER = "cw carried it over:";

export function handoffOrigin(prompt: string): Origin | undefined {
  const [, tool, id] = /^Continue the work from this ([\w-]+) session \(([^)\s]+)\)/.exec(prompt) ?? [];
  return tool && id ? { kind: "handoff", tool, id } : undefined;
}

export const WORK_STATE_HEADING = "[State of the work at the handoff]";
export const NO_REPLY = "[No reply was recorded.]";

const QUOTED_BLOCK =
  /^\[(?:Tool call: .*|Result(?: \(failed\))?|Recap of earlier turns|Subagent's result|The user's \w+|Plan \w+)\]\n(`{3,})\n[\s\S]*?^\1$/gm;

/** An agent's own words are its reply without the tool traffic and notes that cw quoted into it. */
export function ownWords(reply: string): string {
  if (reply === NO_REPLY) return "";
  if (!reply.includes("]\n")) return reply;
  const [said = ""] = reply.replace(QUOTED_BLOCK, "").split(WORK_STATE_HEADING);
  return said.replace(NO_REPLY, "").trim();
}
