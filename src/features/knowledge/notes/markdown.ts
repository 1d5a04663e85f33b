// This prepares text for the vault. Titles, topics and what a judge wrote are only ever text there.
import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { CwError } from "../../../platform/errors";
import { followLinks, statOf, unlessMissing, writeAtomic } from "../../../platform/files";
import { shellQuote } from "../../../platform/process";
import { proseText } from "../../../session/markdown";
import { cut, oneLine } from "../../../session/text";

const MAX_NAME = 60;

/** Gives a name that every file system and an Obsidian link can hold. It may be empty. */
export function safeName(text: string): string {
  const trim = (name: string): string => name.replace(/^[ .]+|[ .]+$/g, "");
  const name = trim(cut(trim(text.replace(/(?:[\p{Cc}\s\\/:*?"<>|#^[\]`]|%%)+/gu, " ")), MAX_NAME));
  return name.replace(/^(?:con|prn|aux|nul|com\d|lpt\d)(?=\.|$)/i, "$&_");
}

/** macOS and Windows take two names for one when they differ only in case or composition. */
export function nameKey(name: string): string {
  return name.normalize().toLowerCase();
}

/** Gives one line in which nothing is markup, safe in a heading or a table cell. */
export function literal(text: string): string {
  return oneLine(text).replace(/[\\`*[\]<>|#$~]|(?<!\w)_|_(?!\w)|%(?=%)|=(?==)|&(?=\w+;)/g, "\\$&");
}

export function stemOf(file: string): string {
  return file.replace(/\.md$/, "");
}

export function linkTo(file: string, label?: string): string {
  return `[[${stemOf(file)}${label ? `|${label}` : ""}]]`;
}

export function resumeCommand(tool: string, id: string): string {
  return `cw resume ${[tool, id].map((word) => shellQuote(oneLine(word).replace(/[`|]/g, ""))).join(" ")}`;
}

/** Gives the lines of a text, each marked with whether it belongs to a code block. */
export function* linesOf(text: string): Generator<{ line: string; code: boolean }> {
  let open = "";
  for (const line of text.split("\n")) {
    const [, fence = "", rest = ""] = /^\s*(`{3,}(?!.*`)|~{3,})(.*)/.exec(line) ?? [];
    yield { line, code: Boolean(open || fence) };
    if (!open) open = fence;
    else if (fence.startsWith(open) && !rest.trim()) open = "";
  }
}

/** Rewrites the text that is in no code block, code span or link. */
export function replaceProse(text: string, replace: (prose: string) => string): string {
  const inLine = (line: string): string =>
    line
      .split(/(``.+?``|`[^`]+`|\[\[.+?\]\]|\[[^\]]*\]\([^)]*\)|\w+:\/\/\S+)/)
      .map((piece, at) => (at % 2 ? piece : replace(piece)))
      .join("");
  return Array.from(linesOf(text), ({ line, code }) => (code ? line : inLine(line))).join("\n");
}

/** Gives a judge's Markdown, which can add no HTML, image or Dataview script, and cannot pose as one of cw's markers. */
export function inert(text: string): string {
  return proseText(text)
    .replace(/(```+|~~~+)\s*dataview\w*/gi, "$1")
    .replaceAll("`$=", "`$ =")
    .replaceAll("<!-- cw ", "<!--  cw ");
}

export interface Section {
  heading: string;
  text: string;
}

/** Gives the `## ` sections of a text, in order. What comes before the first is left out. */
export function sectionsOf(text: string, level = /^## +(.+?)\s*$/): Section[] {
  const sections: Section[] = [];
  for (const { line, code } of linesOf(text)) {
    const heading = code ? undefined : level.exec(line)?.[1];
    const current = sections.at(-1);
    if (heading) sections.push({ heading, text: "" });
    else if (current) current.text += `${line}\n`;
  }
  return sections.map(({ heading, text }) => ({ heading, text: text.trim() }));
}

/** Gives the sections of a reply that were asked for, in the order asked. Each of `wanted` lists one's allowed headings. */
export function sectionsOfReply(reply: string, wanted: string[][]): (Section | undefined)[] {
  const unwrapped = /^(`{3,})(?:markdown|md)?\n(.*)\n\1$/s.exec(reply)?.[2] ?? reply;
  const names = wanted.flat().map(RegExp.escape).join("|");
  // A deeper heading belongs to its section, unless it is one that was asked for.
  const found = sectionsOf(unwrapped, new RegExp(`^(?:#{1,2} +|### +(?=(?:${names})\\s*$))(.+?)[:：]?\\s*$`, "i"));
  return wanted.map((headings) => {
    for (const heading of headings) {
      const section = found.find((candidate) => nameKey(candidate.heading) === nameKey(heading));
      if (section) return { heading, text: section.text };
    }
    return undefined;
  });
}

export function sectionsMarkdown(sections: Section[]): string {
  return sections.map(({ heading, text }) => `## ${heading}\n\n${text}`.trimEnd()).join("\n\n");
}

/** Writes atomically. A file that is there keeps its mode, a link stays one, and one that would not change is not touched. */
export function writeVaultFile(path: string, text: string): void {
  const before = unlessMissing(() => readFileSync(path));
  // What the user typed in another encoding was read as U+FFFD, and writing that back would lose it.
  if (before && !isUtf8(before)) throw new CwError(`${path} is not UTF-8`, "save it as UTF-8 and try again");
  if (before?.toString() === text) return;
  const real = followLinks(path);
  writeAtomic(real, text, { mode: (statOf(real)?.mode ?? 0o600) & 0o777 });
}
