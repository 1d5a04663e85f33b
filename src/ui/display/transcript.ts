// This draws a transcript for a terminal. Piped, the same entries go out as Markdown.
import type { Span } from "../../catalog/search";
import type { MessageOrGap, TrimMark } from "../../session/excerpt";
import { imageNotes } from "../../session/images";
import { SPEAKERS } from "../../session/markdown";
import { type Label, labelOf, type Message, type Session } from "../../session/model";
import { oneLine } from "../../session/text";
import type { Wording } from "../i18n/wording";
import type { Palette } from "./colors";
import { highlight } from "./colors";
import { padEnd, widest } from "./columns";

export function headerText(session: Session, colors: Palette, words: Wording, cost?: string): string {
  const { marks, transcript } = words.strings;
  const { tool, id, source, machine } = session;
  const loss = session.hidden === "prompts-only" ? marks["prompts-only"] : transcript.kept;
  const whereabouts = source ? "" : ` (${machine ? words.fill(marks.machine, { machine }) : loss})`;
  const labels = transcript.facts;
  const facts: [string, string | null | undefined][] = [
    [labels.session, `${tool} ${id}${whereabouts}`],
    [labels.directory, session.cwd],
    [labels.branch, session.branch],
    [labels.updated, words.time(session.updated)],
    [labels.turns, String(session.turns)],
    [labels.cost, cost],
    [labels.summary, session.summary],
  ];
  const width = widest(Object.values(labels)) + 1;
  const lines = facts.flatMap(([label, value]) =>
    value ? colors.dim(padEnd(label, width)) + oneLine(value, 1000) : [],
  );
  return [colors.bold(session.title), ...lines].join("\n");
}

export function trimMark(words: Wording): TrimMark {
  return (chars) => words.count(words.strings.transcript.trimmed, chars);
}

function toolLabel(message: Message, words: Wording): string {
  const { call, savedOutput, failedResult, result } = words.strings.transcript;
  const outcomes: Partial<Record<Label, string>> = { ...words.strings.transcript.outcomes, output: savedOutput };
  if (message.role === "call") return words.fill(call, { tool: message.tool ?? "" });
  return outcomes[labelOf(message)] ?? (message.failed ? failedResult : result);
}

function lineStyle(message: Message, line: string, colors: Palette): (text: string) => string {
  if (SPEAKERS[message.role]) return String;
  if (message.action === "edit" && /^[+-]/.test(line)) return line.startsWith("+") ? colors.green : colors.red;
  return message.role === "call" ? String : colors.dim;
}

/** Gives each line of a text with the parts of some spans that are on it. The spans are in order. */
function* linesOf(text: string, spans: Span[]): Generator<[string, Span[]]> {
  let [from, first] = [0, 0];
  for (const line of text.split("\n")) {
    const to = from + line.length;
    const own: Span[] = [];
    for (let span = spans[first]; span && span[0] < to; span = spans[++first]) {
      if (span[1] > from) own.push([Math.max(span[0], from) - from, Math.min(span[1], to) - from]);
      if (span[1] > to) break;
    }
    yield [line, own];
    from = to + 1;
  }
}

export function* entriesText(
  entries: Iterable<MessageOrGap>,
  colors: Palette,
  words: Wording,
  spansIn: (message: Message) => Span[] = () => [],
): Generator<string> {
  const { transcript } = words.strings;
  const speakers: Partial<Record<Label, string>> = transcript.speakers;
  let speaker: string | undefined;
  for (const entry of entries) {
    if (entry.role === "gap") {
      const elided = entry.toolsOnly ? transcript.toolsElided : transcript.middleElided;
      const mark = words.count(entry.last ? transcript.restElided : elided, entry.count);
      yield `\n${colors.italic(colors.dim(mark))}`;
      continue;
    }
    const next = speakers[labelOf(entry)] ?? transcript.speakers.assistant;
    if (next !== speaker || entry.role === "user") {
      const hue = entry.role === "user" ? colors.green : colors.cyan;
      yield `\n${colors.bold(hue(next))}  ${colors.dim(entry.time ? words.time(entry.time) : "")}`;
    }
    speaker = next;
    const isTool = !SPEAKERS[entry.role];
    if (isTool) yield `  ${(entry.failed || entry.reason ? colors.red : colors.magenta)(toolLabel(entry, words))}`;
    const text = entry.kind === "verdict" ? "" : entry.text.trimEnd();
    const notes = imageNotes(entry.images, transcript.image).map((note): [string, Span[]] => [note, []]);
    for (const [line, spans] of [...(text ? linesOf(text, spansIn(entry)) : []), ...notes])
      yield (isTool ? "    " : "") + highlight(line, spans, colors, lineStyle(entry, line, colors));
  }
}
