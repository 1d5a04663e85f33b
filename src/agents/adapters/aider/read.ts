import { statSync } from "node:fs";
import { dirname } from "node:path";
import { stampOf } from "../../../platform/cursor";
import type { Source } from "../../../session/model";
import type { Transcript } from "../../../session/transcript";
import { type Run, runsIn } from "./runs";

interface Passage {
  speaker: "user" | "tool" | "assistant";
  lines: string[];
}

/** Of Aider's commands, these send their argument to the model. */
const ASKING_COMMAND = /^\/(?:ask|code|architect|context|help)\s+(?=\S)/;
const SHELL_COMMAND = /^(?:!|\/(?:run|test) )\s*(.+)/s;
const OTHER_COMMAND = /^(?:\/[a-z-]+(?:\s|$)|<blank>$)/;
/** Aider writes a model's reasoning into the reply, in a tag with a hash. An interrupted reply does not close it. */
const THINKING = /<thinking-content-\w+>[\s\S]*?(?:<\/thinking-content-\w+>|$)/g;

/** The last history file is kept, because it holds hundreds of runs, which are read one after another. */
let lastFile: { path: string; stamp: number; runs: Run[] } | undefined;

function findRun({ path, id }: Source): Run {
  const stamp = stampOf(statSync(path));
  if (lastFile?.path !== path || lastFile.stamp !== stamp) lastFile = { path, stamp, runs: runsIn(path) };
  const run = lastFile.runs.find((candidate) => candidate.id === id);
  if (!run) throw new Error(`session ${id} is no longer in it`);
  return run;
}

function passagesOf(text: string): Passage[] {
  // Aider ends its own lines with two spaces, which tells them from a heading or a quotation in a reply, unless an
  // editor has trimmed the file.
  const ownLine = /^#### .* {2}$/m.test(text) ? /^(####|>) (.*?) ? $/ : /^(####|>)(?: |$)(.*)$/;
  const passages: Passage[] = [];
  for (const line of text.split("\n")) {
    const [, mark, words = line] = ownLine.exec(line) ?? [];
    const speaker = mark === "####" ? "user" : mark ? "tool" : "assistant";
    if (passages.at(-1)?.speaker !== speaker) passages.push({ speaker, lines: [] });
    passages.at(-1)?.lines.push(words);
  }
  return passages;
}

function readInput(out: Transcript, input: string): void {
  const command = SHELL_COMMAND.exec(input)?.[1];
  if (command) out.call("shell", { command }, 0);
  else if (ASKING_COMMAND.test(input) || !OTHER_COMMAND.test(input)) out.prompt(input.replace(ASKING_COMMAND, ""), 0);
}

function readNotices(out: Transcript, padded: string[]): void {
  const lines = padded.map((line) => line.trimEnd());
  for (const line of lines) {
    out.facts.model = /^(?:Main model|Model): (\S+)/.exec(line)?.[1] ?? out.facts.model;
    const file = /^Applied edit to (.+)/.exec(line)?.[1];
    if (file) out.describedCall("edit", { action: "edit", text: file, files: [file] }, 0);
  }
  // What comes before the first message is the start-up banner.
  if (out.facts.hasMessages) out.result(lines, 0);
}

export function readAider(source: Source, out: Transcript): void {
  const { started, text } = findRun(source);
  Object.assign(out.facts, { cwd: dirname(source.path), started, updated: source.mtime });
  for (const { speaker, lines } of passagesOf(text)) {
    if (speaker === "user") readInput(out, lines.join("\n").trim());
    else if (speaker === "tool") readNotices(out, lines);
    else if (out.facts.hasMessages) out.reply(lines.join("\n").replace(THINKING, ""), 0);
  }
}
