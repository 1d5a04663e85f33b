// cw writes this text into the sessions that it makes, and recognises it when it reads them back.
import type { Draft } from "./exchanges";
import { fenced, SPEAKERS, toolLabel } from "./markdown";
import { labelOf, type Origin, STOP_REASONS } from "./model";

/** The Python crossweave opens a handoff with the same sentence, and recognises it. */
export function handoffOpening(tool: string, id: string): string {
  return `Continue the work from this ${tool} session (${id}).`;
}

/** These words follow the opening in a session that cw wrote, and not in one that an agent started on a prompt. */
export const CARRIED_OVER = "cw carried it over:";
/** These words follow those where the opening comes after a copy of an earlier session's own records. */
export const BROUGHT_BACK = `${CARRIED_OVER} the work left this session, went on elsewhere, and has come back.`;
/** The user's words follow these in the prompt that starts an agent on a handoff. */
export const THEN_DO = "then do this: ";

export function handoffOrigin(prompt: string): Origin | undefined {
  const [, tool, id] = /^Continue the work from this ([\w-]+) session \(([^)\s]+)\)/.exec(prompt) ?? [];
  return tool && id ? { kind: "handoff", tool, id } : undefined;
}

export const ACKNOWLEDGEMENT = "[The earlier conversation follows.]";
export const NO_REPLY = "[No reply was recorded.]";
export const WORK_STATE_HEADING = "[State of the work at the handoff]";

/** The last line of a handoff divides what was carried from what the agent then did. */
export function closingLine(words: string): string {
  return `[End of the handoff. ${words}]`;
}

export function endsHandoff(reply: string): boolean {
  return reply.endsWith("]") && reply.startsWith("[End of the handoff. ", reply.lastIndexOf("\n") + 1);
}

function labelFor(draft: Draft): string | undefined {
  const message = { ...draft, time: 0, turn: 0 };
  if (!SPEAKERS[draft.role]) return toolLabel(message);
  return draft.kind || draft.role === "recap" ? SPEAKERS[labelOf(message)] : undefined;
}

/** A history has only prompts and replies, so every other message is quoted within a reply, under a label. */
export function quote(draft: Draft): string {
  const label = labelFor(draft);
  return label ? `[${label}]\n${fenced(draft.text)}` : draft.text;
}

const EMPTY_QUOTE = `[]\n${fenced("")}`;

/** Gives how much `quote` adds to a text that has no fence of its own. */
export function quotingBytes(draft: Draft): number {
  const label = labelFor(draft);
  return label ? label.length + EMPTY_QUOTE.length : 0;
}

const QUOTABLE: Omit<Draft, "text">[] = [
  { role: "recap" },
  { role: "result" },
  { role: "result", failed: true },
  { role: "result", kind: "subagent" },
  { role: "assistant", kind: "plan" },
  { role: "assistant", kind: "question" },
  { role: "user", kind: "answer" },
  { role: "user", kind: "feedback" },
  { role: "user", kind: "verdict", approved: true },
  { role: "user", kind: "verdict", approved: false },
  ...STOP_REASONS.map((reason) => ({ role: "output", kind: "stop", reason }) as const),
];
const BY_LABEL = new Map(QUOTABLE.map((sort) => [labelFor({ ...sort, text: "" }), sort]));

const QUOTED = /^\[(?<label>.+)\]\n(?<fence>`{3,})\n(?<text>[\s\S]*?)\n\k<fence>$/;
const SECTION = /\n\n(?<heading>.+):\n(?<bar>`{3,})\n(?<body>[\s\S]*?)\n\k<bar>$/gm;
const STATE = `^${RegExp.escape(WORK_STATE_HEADING)}$(?:${SECTION.source})*(?:\\n\\n\\[End of the handoff\\. .*)?`;
const FILLER = `^(?:${RegExp.escape(NO_REPLY)}|${RegExp.escape(ACKNOWLEDGEMENT)})$`;
const WRITTEN_BY_CW = new RegExp(`${QUOTED.source}|(?<state>${STATE})|${FILLER}`, "gm");

export interface StateSection {
  heading: string;
  body: string;
}

export function sectionText({ heading, body }: StateSection): string {
  return `${heading}:\n${fenced(body)}`;
}

/** Takes a reply apart into the agent's own words, the messages that cw quoted into it, and any state of the work. */
export function unquote(reply: string): { drafts: Draft[]; state: StateSection[] } {
  const drafts: Draft[] = [];
  const state: StateSection[] = [];
  let from = 0;
  const sayUpTo = (end: number): void => {
    const text = reply.slice(from, end).trim();
    if (text) drafts.push({ role: "assistant", text });
  };
  for (const { 0: found, index, groups = {} } of reply.includes("]") ? reply.matchAll(WRITTEN_BY_CW) : []) {
    const { label, text = "" } = groups;
    const tool = /^Tool call: (.*)/.exec(label ?? "")?.[1];
    const sort = tool === undefined ? BY_LABEL.get(label) : { role: "call" as const, tool };
    if (label && !sort) continue;
    sayUpTo(index);
    from = index + found.length;
    if (sort) drafts.push({ ...sort, text });
    for (const [, heading = "", , body = ""] of groups.state?.matchAll(SECTION) ?? []) state.push({ heading, body });
  }
  sayUpTo(reply.length);
  return { drafts, state };
}

/** A session that is carried on gets a new state of the work, so the one that an earlier handoff closed with goes. */
export function withoutState(text: string): string {
  if (!endsHandoff(text)) return text;
  return (
    text.replace(WRITTEN_BY_CW, (found) => (found.startsWith(WORK_STATE_HEADING) ? "" : found)).trimEnd() || NO_REPLY
  );
}

const LEFT_OUT = /^\[(?:\d+ messages? left out|Image \d+\b.*: (?:left out|attached above))\]$/gm;

/** An agent's own last words in a reply are those that cw did not write or quote into it. */
export function ownWords(reply: string): string {
  if (!reply.startsWith("[") && !reply.includes("\n\n[")) return reply;
  const said = unquote(reply).drafts.filter(({ role }) => role === "assistant");
  return said.map(({ text }) => text.replace(LEFT_OUT, "").trim()).findLast(Boolean) ?? "";
}
