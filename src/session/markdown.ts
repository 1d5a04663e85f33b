import { describeGap, type MessageOrGap } from "./excerpt";
import { imageNotes } from "./images";
import { type Label, labelOf, type Message, type Session } from "./model";
import { oneLine } from "./text";

export const SPEAKERS: Partial<Record<Label, string>> = {
  user: "User",
  assistant: "Assistant",
  task: "Task from the parent agent",
  recap: "Recap of earlier turns",
  seed: "Handoff",
  plan: "Plan",
  question: "Question for the user",
  answer: "The user's answer",
  feedback: "The user's feedback",
  approved: "Plan approved",
  rejected: "Plan rejected",
};

const OUTCOMES: Partial<Record<Label, string>> = {
  output: "Saved output",
  subagent: "Subagent's result",
  "rate-limit": "Stopped by a rate limit",
  error: "Stopped by an error",
  interrupted: "Interrupted",
};

/** The fence is longer than any run of backticks in the text, so that the text cannot close it. */
export function fenced(text: string, language = ""): string {
  const fence =
    text.match(/`{3,}/g)?.reduce((most, run) => (run.length < most.length ? most : `${run}\``), "") ?? "```";
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

/**
 * HTML and images in the line are made inert. Code spans are inert already, and a run of backticks that nothing closes
 * is passed over whole, since no part of it opens a span.
 */
export function inlineText(line: string): string {
  return line.replace(/\\.|(`+)(?!`).*?[^`]\1(?!`)|`+|<(?=[a-z/!?])|!(?=\[)/gi, (found) =>
    found === "<" || found === "!" ? `\\${found}` : found,
  );
}

/** Prose keeps its code blocks and lists, but cannot add HTML, load an image, or pose as a section of the page. */
export function proseText(text: string): string {
  let openFence = "";
  const lines = text.split("\n").map((line) => {
    const [, fence = "", rest = ""] = /^ {0,3}(`{3,}(?=[^`]*$)|~{3,})(.*)/.exec(line) ?? [];
    if (openFence) {
      if (fence.startsWith(openFence) && !rest.trim()) openFence = "";
      return line;
    }
    openFence = fence;
    // A fence at the margin cannot be ended early by the list that it was in.
    return fence ? line.trimStart() : inlineText(line.replace(/^ {0,3}#{1,2} /, "### "));
  });
  return [...lines, ...(openFence ? [openFence] : [])].join("\n");
}

export function toolLabel(message: Message): string {
  if (message.role === "call") return `Tool call: ${message.tool}`;
  return OUTCOMES[labelOf(message)] ?? (message.failed ? "Result (failed)" : "Result");
}

function toolMarkdown(message: Message): string {
  const language = message.action === "edit" ? "diff" : message.action === "shell" ? "sh" : "";
  const label = `**${inlineText(toolLabel(message))}**`;
  return message.text ? `${label}\n${fenced(message.text, language)}` : label;
}

export function* entriesMarkdown(entries: Iterable<MessageOrGap>): Generator<string> {
  let speaker: string | undefined;
  for (const entry of entries) {
    if (entry.role === "gap") {
      yield describeGap(entry);
      continue;
    }
    const next = SPEAKERS[labelOf(entry)] ?? SPEAKERS.assistant;
    if (next !== speaker || entry.role === "user") yield `## ${next}`;
    speaker = next;
    if (entry.kind !== "verdict") yield SPEAKERS[entry.role] ? proseText(entry.text) : toolMarkdown(entry);
    if (entry.images) yield* imageNotes(entry.images);
  }
}

function sessionFacts(session: Session, cost?: string): [string, string][] {
  const loss = session.hidden === "prompts-only" ? "prompts only" : "kept by cw";
  const whereabouts = session.machine ? ` (on ${session.machine})` : ` (${loss}; the agent has deleted it)`;
  const facts: [string, string | null][] = [
    ["Session", `${session.tool} ${session.id}${session.source ? "" : whereabouts}`],
    ["Directory", session.cwd],
    ["Branch", session.branch],
    ["Updated", new Date(session.updated).toISOString()],
    ["Turns", String(session.turns)],
    ["Cost", cost ?? null],
    ["Summary", session.summary ?? null],
  ];
  return facts.flatMap(([label, value]) => (value ? [[label, oneLine(value, 1000)] as [string, string]] : []));
}

export function headerMarkdown(session: Session, cost?: string): string {
  const facts = sessionFacts(session, cost).map(([label, value]) => `- ${label}: ${inlineText(value)}`);
  return `# ${inlineText(session.title)}\n\n${facts.join("\n")}`;
}
