// Frontmatter is written a line to a key, which the Python crossweave needs, and read as editors leave it.

import { closeSync, openSync, readSync } from "node:fs";
import { unlessMissing } from "../../../platform/files";
import { localIso } from "../../../platform/format";

const HEAD_BYTES = 16 << 10;

/** A `Document` is a Markdown file, with LF line ends. */
export interface Document {
  /** `entries` holds each key's own lines, as they were written. */
  entries: Map<string, string>;
  body: string;
}

export function parseDocument(raw: string): Document {
  const text = raw.replaceAll("\r\n", "\n");
  const [whole = "", front = ""] = /^---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)/s.exec(text) ?? [];
  const entries = new Map<string, string>();
  for (const entry of front ? front.split(/\n(?=[^\s-])/) : [])
    entries.set(entry.split(/:(?:\s|$)/, 1)[0] as string, entry);
  return { entries, body: text.slice(whole.length) };
}

let head: Buffer | undefined;

/** Gives the start of a file, which holds its frontmatter. */
export function readHead(path: string): Document | undefined {
  const file = unlessMissing(() => openSync(path, "r"));
  if (file === undefined) return undefined;
  try {
    head ??= Buffer.allocUnsafe(HEAD_BYTES);
    return parseDocument(new TextDecoder().decode(head.subarray(0, readSync(file, head))));
  } finally {
    closeSync(file);
  }
}

function fieldValue({ entries }: Document, key: string): unknown {
  const entry = entries.get(key) ?? "";
  const value = entry.slice(key.length + 1).trim();
  try {
    // A bare word stays text, even one that looks like a number.
    return /^["'[>|]|^- /.test(value) ? (Bun.YAML.parse(entry) as Record<string, unknown>)[key] : value;
  } catch {
    return value;
  }
}

export function textField(document: Document, key: string): string {
  const value = fieldValue(document, key);
  return typeof value === "string" ? value : "";
}

export function listField(document: Document, key: string): string[] {
  const value = fieldValue(document, key);
  return Array.isArray(value) ? value.map(String) : [];
}

/** Gives epoch milliseconds, or 0. A time with no zone is local. */
export function timeField(document: Document, key: string): number {
  return Date.parse(textField(document, key)) || 0;
}

/** Writes a time as local and to the minute, which Obsidian shows as a date. */
export function minuteOf(time: number): string {
  return localIso(time).slice(0, 16);
}

export function yamlString(text: string): string {
  // To YAML and to Python, these two characters end a line.
  return JSON.stringify(text).replace(/[\u2028\u2029]/g, " ");
}

/** `fields` are YAML values. Keys that the user added to an `earlier` version stay, and so do its tags. */
export function frontmatter(fields: Record<string, string>, earlier?: Document): string {
  const entries = new Map(Object.entries(fields).map(([key, value]) => [key, `${key}: ${value}`]));
  for (const [key, entry] of earlier?.entries ?? []) if (key === "tags" || !entries.has(key)) entries.set(key, entry);
  return `---\n${[...entries.values()].join("\n")}\n---\n`;
}
