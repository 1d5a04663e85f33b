// A session whose transcript has gone may still have its prompts in a history that records session ids.
import { closeSync, openSync, readSync } from "node:fs";
import { type Cursor, canResume, cursorAt, stampOf } from "../../platform/cursor";
import { unlessUnwritable } from "../../platform/errors";
import { readJsonIfValid, writeAtomic } from "../../platform/files";
import { cachePath } from "../../platform/own-files";
import { fileChunks } from "../../platform/records";
import type { Source } from "../../session/model";
import type { Transcript } from "../../session/transcript";
import { guidesCompaction, promptOfCommand, readCompactCommand } from "./commands";
import { type History, parseEntry, rawLines } from "./history";
import type { StoreScan } from "./scan";

/** `lines` has the offset and length of each of the session's lines, so that reading it costs only those. */
type Found = [id: string, stamp: number, mtime: number, size: number, lines: string];

/** The cache holds no text, so nothing in it needs masking or forgetting. */
interface Cached {
  cursor: Cursor;
  sessions: Found[];
}

/** Raise this version when a change alters what is found. */
const CACHE_VERSION = 2;
/** A session in which only such commands were typed never had a transcript. */
const COMMAND = /^(?:\/[\w:-]+(?:\s|$)|!)/;

function saysSomething(line: string): boolean {
  return COMMAND.test(line) ? promptOfCommand(line) !== undefined || guidesCompaction(line) : line.trim() !== "";
}

/** Adds what follows an offset to the sessions, and gives the offset after the last whole line. */
function readFrom(history: History, from: number, sessions: Map<string, Found>): number {
  let offset = from;
  for (const line of rawLines(fileChunks(history.path, from))) {
    const entry = parseEntry(history, line.toString());
    // The agent may be in the middle of writing the last line.
    if (!entry && line.at(-1) !== 10) break;
    if (entry?.id && saysSomething(entry.text)) {
      const found = sessions.getOrInsert(entry.id, [entry.id, 0, 0, 0, ""]);
      // The stamp goes by content, so a session is not read again when other lines are taken out.
      found[1] += Bun.hash.crc32(entry.text) + 1;
      found[2] = Math.max(found[2], entry.time);
      found[3] += line.length;
      found[4] += `${found[4] && " "}${offset}+${line.length}`;
    }
    offset += line.length;
  }
  return offset;
}

/** Adds the history's sessions that `isWanted` accepts. Only the lines that are new since an earlier run are read. */
export function discoverPrompts(scan: StoreScan, history: History, isWanted: (id: string) => boolean): void {
  const { path } = history;
  const stats = scan.stat(path);
  if (!stats?.isFile()) return;
  const file = cachePath(scan.host, "scans", `prompts-${Bun.hash(path, CACHE_VERSION).toString(36)}.json`);
  const saved = readJsonIfValid<Cached>(file);
  const earlier = saved?.cursor && Array.isArray(saved.sessions) && canResume(path, saved.cursor) ? saved : undefined;
  let sessions = earlier?.sessions ?? [];
  if (earlier?.cursor.stamp !== stampOf(stats)) {
    const byId = new Map(sessions.map((found) => [found[0], found]));
    const cursor = cursorAt(path, readFrom(history, earlier?.cursor.offset ?? 0, byId), stats);
    sessions = [...byId.values()];
    unlessUnwritable(() => writeAtomic(file, JSON.stringify({ cursor, sessions }), { disposable: true }));
  }
  const { tool, root } = scan;
  for (const [id, stamp, mtime, size, lines] of sessions)
    if (isWanted(id))
      scan.sources.push({ tool, root, id, path, stamp, mtime, size, promptsOnly: true, hints: { lines } });
}

export function readPrompts(history: History, { path, id, hints }: Source, out: Transcript): void {
  const file = openSync(path, "r");
  try {
    for (const place of String(hints?.lines).split(" ")) {
      const [offset = 0, length = 0] = place.split("+").map(Number);
      const line = Buffer.alloc(length);
      readSync(file, line, 0, length, offset);
      const entry = parseEntry(history, line.toString());
      if (entry?.id !== id) throw new Error("it was rewritten while it was being read");
      out.facts.cwd ||= entry.cwd;
      const text = entry.wholeText?.() ?? entry.text;
      if (guidesCompaction(entry.text)) readCompactCommand(out, text, entry.time);
      else out.prompt(promptOfCommand(text) ?? text, entry.time, { byPerson: true });
    }
  } finally {
    closeSync(file);
  }
  out.facts.hidden = "prompts-only";
}
