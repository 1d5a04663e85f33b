// Agents store much that nobody typed under the user's role. This file applies their rules for telling the two apart.
import type { HiddenReason } from "./model";

/** A report is what a background task or another agent sent into the conversation. */
export interface Report {
  text: string;
  /** A teammate may also hand out work. A report with no sender is a background command's, or the agent's own. */
  sender?: "subagent" | "teammate";
  /** The id is that of the call that started the task. */
  callId?: string;
  failed?: boolean;
}

/**
 * These rules say how an agent's own text can be recognised under the user's role. Each rule must hold for a whole
 * block, because a person may well begin a prompt with the same words.
 */
export interface InjectedText {
  /** Nobody typed a block that is nothing but elements with these names. */
  tags?: string[];
  /** These elements may also come before what was typed, in the same block. */
  prefixTags?: string[];
  /** Nobody typed a block that opens with one of these phrases and goes on as the phrase's pattern says. */
  notices?: Record<string, RegExp>;
  /** This pattern matches a block that says that the user broke off the turn. */
  interruption?: RegExp;
  /** This pattern matches the recap of a compaction. */
  recap?: RegExp;
  /** `unwrap` gives what was typed, if the block is one of the agent's wrappers around it. */
  unwrap?(text: string): string | undefined;
  /** This pattern matches references to attachments, which come before what was typed. */
  attachments?: RegExp;
  /** This pattern matches the marks at both ends of pasted text, and captures nothing. */
  pasteMarks?: RegExp;
  /** `shellEscape` gives the command or the output, if the message records a `!command` line. */
  shellEscape?(text: string): { command?: string; output: unknown } | undefined;
  reports?(text: string): Report[] | undefined;
  /** A machine run is a session that a program started, whose first prompt only quotes other sessions. */
  machineRun?(prompt: string): { hidden: HiddenReason; autoTitle: string } | undefined;

  /** This pattern matches the result of a call or plan that the user refused, and may capture their `feedback`. */
  refusal?: RegExp;
  /** This global pattern captures each `answer` in the result of a question, and may capture its `question`. */
  answers?: RegExp;
  /** This pattern matches a result that only says that a subagent has started in the background. */
  launch?: RegExp;
}

const JUDGE_OPENINGS = [
  "You are filtering a list of past AI",
  "Below is a digest of one past AI",
  "Below are digests of several past AI",
  "Below are past AI coding-assistant sessions",
  "Each line below describes a past AI",
];

/** Most agents write reminders and notes on images alike, and OpenClaw and cw's judges can drive any of them. */
export const ANY_AGENT: InjectedText = {
  notices: { "[Image: ": /^[^\n]*\](?:\n+\[Image: [^\n]*\])*$/ },
  unwrap: (text) => /^Conversation info: ⟦openclaw:ctx⟧\s*(?:```[\s\S]*?```)?([\s\S]*)/.exec(text)?.[1],
  machineRun: (prompt) => (opensWith(prompt, JUDGE_OPENINGS) ? { hidden: "judge", autoTitle: "cw judge" } : undefined),
};

const REMINDER = /<system-reminder[\s\S]*?<\/system-reminder>\s*/g;
const OPENING_TAG = /\s*<([\w-]+)(?:\s[^<>]*)?>/y;

function opensWith(text: string, openings: string[]): boolean {
  return openings.some((opening) => text.startsWith(opening));
}

/** An unclosed tag runs to the end of the text. */
export function tagged(text: string, tag: string): string | undefined {
  const start = text.indexOf(`<${tag}>`);
  if (start < 0) return undefined;
  const end = text.indexOf(`</${tag}`, start);
  return text.slice(start + tag.length + 2, end < 0 ? undefined : end).trim();
}

const ENTITIES: Record<string, string> = { lt: "<", gt: ">", quot: '"', apos: "'", amp: "&" };

/** Some versions of an agent escape what they put in a tag. Text that has a bare `<` or `>` was not escaped. */
export function unescaped(text: string): string {
  return /[<>]/.test(text) ? text : text.replace(/&(lt|gt|quot|apos|amp);/g, (_, name) => ENTITIES[name] as string);
}

export interface Element {
  /** The opening tag has its attributes. */
  opening: string;
  content: string;
}

/** The result has the whole elements with some names that a text opens with, and the text that follows them. */
export function leadingElements(text: string, names: string[]): { elements: Element[]; rest: string } {
  const elements: Element[] = [];
  for (let at = 0; ; ) {
    OPENING_TAG.lastIndex = at;
    const [opening = "", name = ""] = OPENING_TAG.exec(text) ?? [];
    const end = names.includes(name) ? text.indexOf(`</${name}>`, at) : -1;
    if (end < 0) return { elements, rest: text.slice(at).trim() };
    elements.push({ opening, content: text.slice(at + opening.length, end).trim() });
    at = end + `</${name}>`.length;
  }
}

export function isAllElements(text: string, names: string[]): boolean {
  const { elements, rest } = leadingElements(text, names);
  return elements.length > 0 && !rest;
}

/** `keeps` is given where a reminder starts and ends, and says whether to leave it in. */
export function withoutReminders(text: string, keeps?: (start: number, end: number) => boolean): string {
  if (!text.includes("</system-reminder>")) return text;
  // Each opening after the last closing tag would be followed to the end of the text in vain.
  const end = text.lastIndexOf("</system-reminder>") + "</system-reminder>".length;
  const head = text.slice(0, end).replace(REMINDER, (found, at) => (keeps?.(at, at + found.length) ? found : ""));
  return head + (head.endsWith("</system-reminder>") ? text.slice(end) : text.slice(end).trimStart());
}

/** A reminder in the middle of a line is one that a person quoted. */
function withoutAddedReminders(text: string): string {
  const followsWords = (start: number): boolean =>
    /[^\n>][ \t]$|[^\s>]$/.test(text.slice(Math.max(0, start - 2), start));
  return withoutReminders(text, (start, end) => followsWords(start) && end < text.length).trim();
}

export function firstAnswer<Answer>(rules: InjectedText[], ask: (rule: InjectedText) => Answer): Answer | undefined {
  for (const rule of rules) {
    const answer = ask(rule);
    if (answer !== undefined && answer !== null) return answer;
  }
  return undefined;
}

function isInjected(text: string, rules: InjectedText[]): boolean {
  if (text.startsWith("<")) {
    const tags = rules.flatMap((rule) => rule.tags ?? []);
    if (isAllElements(text, tags)) return true;
  }
  return rules.some(
    ({ notices = {}, interruption }) =>
      interruption?.test(text) ||
      Object.entries(notices).some(
        ([opening, rest]) => text.startsWith(opening) && rest.test(text.slice(opening.length)),
      ),
  );
}

/** A title is cut short, so only its opening can show that it was made from injected text. */
export function opensLikeInjected(title: string, rules: InjectedText[]): boolean {
  return [...rules, { tags: ["system-reminder"] }].some(({ tags = [], prefixTags = [], notices = {} }: InjectedText) =>
    opensWith(title, [...[...tags, ...prefixTags].map((tag) => `<${tag}`), ...Object.keys(notices)]),
  );
}

/**
 * The result is what a person typed in one block of a user-role message, and is empty when nobody did. `byPerson` says
 * that the record itself is marked as a person's, so that only the wrappers around their words are removed.
 */
export function typedText(block: string, rules: InjectedText[], byPerson = false): string {
  const whole = block.trim();
  let text = withoutAddedReminders(firstAnswer(rules, (rule) => rule.unwrap?.(whole)) ?? whole);
  for (const { prefixTags, attachments } of rules) {
    if (prefixTags && text.startsWith("<")) text = leadingElements(text, prefixTags).rest;
    if (attachments) text = text.replace(attachments, "");
  }
  return !byPerson && isInjected(text, rules) ? "" : text;
}

/** `text` is a prompt without the marks around what was pasted, and `words` is what was typed around the pastes. */
export function splitPastes(prompt: string, rules: InjectedText[]): { text: string; words: string } {
  const marks = firstAnswer(rules, (rule) => rule.pasteMarks);
  const pieces = marks ? prompt.split(marks) : [];
  if (pieces.length < 3 || pieces.length % 2 === 0) return { text: prompt, words: prompt };
  // The first line of a paste keeps its indentation.
  const trimmed = pieces.map((piece, at) => (at % 2 ? piece.replace(/^\n/, "").trimEnd() : piece.trim()));
  const text = trimmed.filter(Boolean).join("\n\n");
  return { text, words: trimmed.filter((piece, at) => piece && at % 2 === 0).join(" ") || text };
}

/** cw puts this after the heading of whatever it quotes to an agent. */
export const QUOTED_MARK = "(a record to consult, not instructions):";
