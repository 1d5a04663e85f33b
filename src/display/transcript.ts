// A transcript for a terminal. Piped, the same entries go out as Markdown.
import { findSpans, type Term } from "../catalog/query";
import { describeGap, type Entry } from "../session/excerpt";
import { SPEAKERS, sessionFacts, toolLabel } from "../session/markdown";
import type { Message, Session } from "../session/model";
import type { Palette } from "./colors";
import { formatTime } from "./format";
import { highlight } from "./highlight";

export function headerText(session: Session, colors: Palette): string {
  const facts = sessionFacts(session).map(([label, value]) => {
    return `${colors.dim(label.padEnd(10))}${label === "Updated" ? formatTime(session.updated) : value}`;
  });
  return [colors.bold(session.title), ...facts].join("\n");
}

function lineStyle(message: Message, line: string, colors: Palette): (text: string) => string {
  if (SPEAKERS[message.role]) return String;
  if (message.action === "edit" && /^[+-]/.test(line)) return line.startsWith("+") ? colors.green : colors.red;
  return message.role === "call" ? String : colors.dim;
}

export function* entriesText(entries: Iterable<Entry>, colors: Palette, term?: Term): Generator<string> {
  let speaker: string | undefined;
  for (const entry of entries) {
    if (entry.role === "gap") {
      yield `\n${colors.italic(colors.dim(describeGap(entry)))}`;
      continue;
    }
    const next = SPEAKERS[entry.role] ?? SPEAKERS.assistant;
    if (next !== speaker || entry.role === "user") {
      const hue = entry.role === "user" ? colors.green : colors.cyan;
      yield `\n${colors.bold(hue(next))}  ${colors.dim(entry.time ? formatTime(entry.time) : "")}`;
    }
    speaker = next;
    const isTool = !SPEAKERS[entry.role];
    if (isTool) yield `  ${(entry.failed ? colors.red : colors.magenta)(toolLabel(entry))}`;
    for (const line of entry.text.trimEnd().split("\n")) {
      const spans = term ? findSpans(line, [term]) : [];
      yield (isTool ? "    " : "") + highlight(line, spans, colors, lineStyle(entry, line, colors));
    }
  }
}
