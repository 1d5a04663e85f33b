// Agents store much that nobody typed under the user's role. This file applies their rules for telling the two apart.
import type { HiddenReason } from "./model";

/** These rules say how an agent's own text can be recognised in one block of a user-role message. */
export interface InjectedText {
  /** Nobody typed a block that opens with `<` and one of these. */
  tags?: string[];
  /** Nobody typed a block that opens with one of these phrases. */
  openings?: string[];
  /** A message that opens with one of these is the recap of a compaction. */
  recaps?: string[];
  /** `unwrap` gives what was typed, if the block is one of the agent's wrappers around it. */
  unwrap?(text: string): string | undefined;
  /** This pattern matches references to attachments, which come before what was typed. */
  attachments?: RegExp;
  /** `shellEscape` gives the command or the output, if the message records a `!command` line. */
  shellEscape?(text: string): { command?: string; output: unknown } | undefined;
  /** A machine run is a session that a program started, whose first prompt only quotes other sessions. */
  machineRun?(prompt: string): { hidden: HiddenReason; autoTitle: string } | undefined;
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
  tags: ["system-reminder"],
  openings: ["[Image:"],
  unwrap: (text) => /^Conversation info: ⟦openclaw:ctx⟧\s*(?:```[\s\S]*?```)?([\s\S]*)/.exec(text)?.[1],
  machineRun: (prompt) => (opensWith(prompt, JUDGE_OPENINGS) ? { hidden: "judge", autoTitle: "cw judge" } : undefined),
};

const REMINDER = /<system-reminder[\s\S]*?<\/system-reminder>\s*/g;

function opensWith(text: string, openings: string[] = [], position = 0): boolean {
  return openings.some((opening) => text.startsWith(opening, position));
}

/** An unclosed tag runs to the end of the text. */
export function tagged(text: string, tag: string): string | undefined {
  const start = text.indexOf(`<${tag}>`);
  if (start < 0) return undefined;
  const end = text.indexOf(`</${tag}`, start);
  return text.slice(start + tag.length + 2, end < 0 ? undefined : end).trim();
}

export function withoutReminders(text: string): string {
  if (!text.includes("</system-reminder>")) return text;
  // Each opening after the last closing tag would be followed to the end of the text in vain.
  const end = text.lastIndexOf("</system-reminder>") + "</system-reminder>".length;
  return text.slice(0, end).replace(REMINDER, "") + text.slice(end).trimStart();
}

export function firstAnswer<Answer>(rules: InjectedText[], ask: (rule: InjectedText) => Answer): Answer | undefined {
  return rules.map(ask).find((answer) => answer !== undefined);
}

function isInjected(text: string, { tags, openings }: InjectedText): boolean {
  return opensWith(text, openings) || (text.startsWith("<") && opensWith(text, tags, 1));
}

/** The result is what a person typed in one block of a user-role message, and is empty when nobody did. */
export function typedText(block: string, rules: InjectedText[]): string {
  const whole = block.trim();
  let text = withoutReminders(firstAnswer(rules, (rule) => rule.unwrap?.(whole)) ?? whole).trim();
  for (const { attachments } of rules) if (attachments) text = text.replace(attachments, "");
  return rules.some((rule) => isInjected(text, rule)) ? "" : text;
}

export function isRecap(text: string, rules: InjectedText[]): boolean {
  return rules.some(({ recaps }) => opensWith(text.trimStart(), recaps));
}
