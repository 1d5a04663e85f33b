// The CLI's store and the transcripts write prompts and name projects alike.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { tagged } from "../../../session/prompts";
import type { Transcript } from "../../../session/transcript";

/** Cursor writes `<timestamp>Thursday, Jul 2, 2026, 11:11 AM (UTC-4)</timestamp>`. */
const TIMESTAMP = /<timestamp>\w+, ([^(<]+) \(UTC(?:([+-])(\d+)(?::(\d+))?)?\)/;

function sentAt(text: string): number {
  const [, local, sign, hours = 0, minutes = 0] = TIMESTAMP.exec(text) ?? [];
  const offset = (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60e3;
  return local ? Date.parse(`${local} UTC`) - offset : 0;
}

/** What was typed is in a tag, after the context. A message that is all other tags is context alone. */
export function readUserText(out: Transcript, text: string): void {
  const isContext = /^\s*<\w+_\w+>|^\s*<(?:rules|timestamp)>/.test(text) && /<\/\w+>$/.test(text.trimEnd());
  out.prompt(tagged(text, "user_query") ?? (isContext ? "" : text), sentAt(text));
}

/** The mark stands where the model's reasoning was. */
export function withoutRedactions(text: string): string {
  return text.replace(/^\[REDACTED\]$/gm, "");
}

function slugOf(name: string): string {
  return name.replace(/[^a-z\d]+/gi, "-").replace(/^-|-$/g, "");
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

function descend(folder: string, slug: string): string | undefined {
  for (const name of namesIn(folder)) {
    const part = slugOf(name);
    if (part === slug) return join(folder, name);
    const found = slug.startsWith(`${part}-`) && descend(join(folder, name), slug.slice(part.length + 1));
    if (found) return found;
  }
  return undefined;
}

/** A project's folder is named after its directory, with a dash for all punctuation, so the disk is searched. */
export function directoryOfSlug(slug: string): string | undefined {
  const [, drive, rest] = (process.platform === "win32" && /^([a-z])-(.+)/i.exec(slug)) || [];
  return descend(drive ? `${drive}:\\` : "/", slugOf(rest ?? slug));
}
