// What cw adds to an agent's replies when it writes a session: by a handoff, a pull or a restore.

export const WORK_STATE_HEADING = "[State of the work at the handoff]";
export const NO_REPLY = "[No reply was recorded.]";

const QUOTED_BLOCK = /^\[(?:Tool call: .*|Result(?: \(failed\))?|Recap of earlier turns)\]\n(`{3,})\n[\s\S]*?^\1$/gm;

/** A reply less the tool traffic and notes that cw quoted into it. */
export function ownWords(reply: string): string {
  if (reply === NO_REPLY) return "";
  if (!reply.includes("]\n")) return reply;
  const [said = ""] = reply.replace(QUOTED_BLOCK, "").split(WORK_STATE_HEADING);
  return said.replace(NO_REPLY, "").trim();
}
