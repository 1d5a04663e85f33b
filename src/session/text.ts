import type { Message, Overview } from "./model";
import { redact, redactKeysByLine } from "./redact";

// These are the control characters other than tab and newline, and the overrides that reorder text on screen.
// biome-ignore lint/suspicious/noControlCharactersInRegex: The pattern exists to find them.
const CONTROL = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** The result cannot move a terminal's cursor or change its state. */
export function stripControls(text: string): string {
  if (text.search(CONTROL) < 0) return text;
  return Bun.stripANSI(text).replace(/\r\n?/g, "\n").replace(CONTROL, "");
}

/** Text is sanitized before it is stored, printed or sent. Escapes go first, since one could split a secret. */
export function sanitize(text: string): string {
  return redact(stripControls(text));
}

/** The result has one line for each of the file's lines, without its line break. */
export function sanitizeLines(lines: string[]): string[] {
  const plain = lines.map((line) => stripControls(line).replace(/[\n\ufeff]/g, ""));
  return redactKeysByLine(plain.join("\n")).split("\n", lines.length).map(redact);
}

/** The length is in UTF-16 units, and the cut never goes through a surrogate pair. */
export function cut(text: string, length: number): string {
  return text.length <= length ? text : text.slice(0, length).replace(/[\ud800-\udbff]$/, "");
}

/** The result is sanitized, and has at most `length` characters. */
export function oneLine(text: string, length = 200): string {
  const line = sanitize(cut(text, length * 20))
    .replace(/\s+/g, " ")
    .trim();
  return (line.length > length ? `${cut(line, length - 1)}…` : line).toWellFormed();
}

/** Works like `oneLine`, for a value from a store that may be no string. */
export function lineOf(value: unknown): string {
  return typeof value === "string" ? oneLine(value) : "";
}

/** The result is safe to store and show. With `mask` off it keeps secrets, but never terminal escapes. */
export function sanitizeMessage(message: Message, mask = true): Message {
  const clean = mask ? sanitize : stripControls;
  const text = clean(message.text).toWellFormed();
  if (message.role !== "call") return { ...message, text };
  return { ...message, text, tool: lineOf(message.tool), files: message.files?.map(clean) };
}

/** An id or a folder's name is there to be typed or gone to, so it is made safe for a terminal and is not masked. */
export function nameOnOneLine(name: string): string {
  return stripControls(cut(name, 1000)).replace(/\s+/g, " ").toWellFormed();
}

/** An overview that was stored is masked again by today's rules. Its directory is a path to go to, and is left alone. */
export function maskOverview(overview: Overview): Overview {
  const masked = { ...overview };
  for (const field of ["title", "branch", "model", "firstPrompt", "lastPrompt", "lastWords", "plainWords"] as const)
    masked[field] &&= oneLine(masked[field]);
  if (overview.ending?.todos)
    masked.ending = { ...overview.ending, todos: overview.ending.todos.map((todo) => oneLine(todo)) };
  // A topic may hold the start of a secret that it shortened, so it does not outlive a change to what it was made from.
  const isSound = masked.title === overview.title && overview.topic?.clues.every((clue) => sanitize(clue) === clue);
  if (overview.topic && !isSound) masked.topic = null;
  return masked;
}

/** Stores write a message's content as a string, or as blocks of which some have `text`. */
export function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  if (Array.isArray(content)) return content.map(textOf).filter(Boolean).join("\n");
  const text = (content as { text?: unknown } | null | undefined)?.text;
  return typeof text === "string" ? text : "";
}

/** Broken JSON gives undefined. Stores often hold text that only may be JSON. */
export function parseIfValid<Shape>(json: string): Shape | undefined {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** An ISO string or a number becomes epoch milliseconds, and anything else becomes 0. */
export function timeOf(value: unknown): number {
  const time = typeof value === "string" ? Date.parse(value) : typeof value === "number" ? value : 0;
  return time > 0 && time < 8.64e15 ? time : 0;
}

/** A portable id is safe as part of a file name on every OS. Most ids are already, and stay as they are. */
export function portableId(id: string): string {
  if (/^\w[\w.-]{0,119}$/.test(id)) return id;
  const readable = id.replace(/\W+/g, "-").slice(-60).replace(/^-|-$/g, "");
  return [Bun.SHA256.hash(id, "hex").slice(0, 12), readable].filter(Boolean).join("-");
}
