// Beside its transcripts, an agent keeps what was typed in a history for the up arrow, and in indexes and logs.
import { parseIfValid, timeOf } from "../../session/text";

/** An entry is one record of a history. Each field is checked by its user, since the file may hold anything. */
export interface HistoryEntry {
  /** This is the id of the entry's session. Some histories do not record it. */
  id?: unknown;
  text?: unknown;
  time?: unknown;
  cwd?: unknown;
  /** Long pastes are kept in these files, which other entries may share. */
  pasteFiles?: string[];
  /** This gives the text with its pastes filled in. */
  wholeText?(): string;
}

/** A history is a plain file, from which one session's entries can be taken out. */
export interface History<Shape = unknown> {
  path: string;
  /** The entries are the array at this path of a JSON document. Without it, the file is JSON Lines. */
  list?: string[];
  entry(record: Shape): HistoryEntry;
}

/** Traces are the places outside a session's own files where its text may be. None of them need exist. */
export interface Traces {
  histories: History[];
  /** cw changes none of these databases, files and folders. */
  others: string[];
}

export interface ParsedEntry extends Pick<HistoryEntry, "pasteFiles" | "wholeText"> {
  id?: string;
  text: string;
  /** The time is in epoch milliseconds, or is 0 when the history records none. */
  time: number;
  cwd?: string;
}

const NEWLINE = 10;

const textIn = (value: unknown): string | undefined => (typeof value === "string" && value) || undefined;

/** Gives undefined for text that is not one of the history's records. */
export function parseEntry(history: History, json: string): ParsedEntry | undefined {
  const record = parseIfValid(json.trim());
  if (!record) return undefined;
  try {
    const { id, text, time, cwd, pasteFiles, wholeText } = history.entry(record);
    return { id: textIn(id), text: textIn(text) ?? "", time: timeOf(time), cwd: textIn(cwd), pasteFiles, wholeText };
  } catch (error) {
    if (error instanceof TypeError) return undefined;
    throw error;
  }
}

/** Splits bytes into lines as they are, each with its line break, which only the last may lack. */
export function* rawLines(chunks: Iterable<Buffer>): Generator<Buffer> {
  let rest = Buffer.alloc(0);
  for (const chunk of chunks) {
    const bytes = Buffer.concat([rest, chunk]);
    let start = 0;
    for (let end = bytes.indexOf(NEWLINE); end >= 0; end = bytes.indexOf(NEWLINE, start)) {
      yield bytes.subarray(start, end + 1);
      start = end + 1;
    }
    rest = bytes.subarray(start);
  }
  if (rest.length > 0) yield rest;
}
