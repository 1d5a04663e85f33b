import { appendFileSync, renameSync, statSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import { imported, importedPath, importedRoot } from "../../../agents/adapters/imported";
import type { Pair } from "../../../agents/adapters/imported/pairs";
import { archivedRows } from "../../../catalog/archive";
import type { Catalog } from "../../../catalog/catalog";
import { scratchFolder } from "../../../platform/drafts";
import { CwError } from "../../../platform/errors";
import { isDirectory, statOf, writeAtomic } from "../../../platform/files";
import { expandPath } from "../../../platform/host";
import { lock } from "../../../platform/lock";
import { dataPath } from "../../../platform/own-files";
import { fileChunks, type RecordsRead, readRecords } from "../../../platform/records";
import { oneLine, portableId, sanitize, timeOf } from "../../../session/text";
import { CORPUS_FILE, CORPUS_FOLDER, hideFromGit } from "./export";

const text = z.string().nullish();
const lineSchema = z.object({
  sessionId: z.string().min(1),
  folder: text,
  q: z.string(),
  a: text,
  time: z.unknown().optional(),
  updated: z.unknown().optional(),
  messages: z.array(z.object({ role: z.string(), name: text, content: text })).nullish(),
});

/** Gives a line as cw keeps it: checked and masked. `readRecords` takes the TypeError for a line to skip. */
function toPair(record: unknown): Pair {
  const line = lineSchema.safeParse(record).data;
  if (!line) throw new TypeError("not a pair");
  const [time, updated] = [timeOf(line.time), timeOf(line.updated)];
  const q = sanitize(line.q);
  return {
    sessionId: portableId(line.sessionId),
    folder: sanitize(line.folder ?? ""),
    q,
    a: sanitize(line.a ?? ""),
    time: time ? new Date(time).toISOString() : "",
    updated: updated && !time ? new Date(updated).toISOString() : undefined,
    messages: (line.messages ?? []).map(({ role, name, content }) => ({
      role: oneLine(role),
      name: name ? oneLine(name) : undefined,
      content: content === line.q ? q : sanitize(content ?? ""),
    })),
  };
}

/** This is what is kept of one of a session's pairs, with what the pair is known by. */
interface Known<Value> {
  time: string;
  question: number | bigint;
  value: Value;
}

function known<Value>({ time, q }: Pair, value: Value): Known<Value> {
  return { time, question: Bun.hash(q), value };
}

function hasTimes(pairs: Pick<Pair, "time">[]): boolean {
  return pairs.some(({ time }) => time);
}

/** Keys two versions of a session by time and question. cw 0.1.0 exported some with no times, and then questions alone count. */
function sideBySide<Value>(stored: Known<Value>[], incoming: Known<Value>[]): [Map<string, Value>, Map<string, Value>] {
  const byTime = hasTimes(stored) && hasTimes(incoming);
  const keyed = (pairs: Known<Value>[]): Map<string, Value> => {
    // A file may ask "go on" twice at one time, and that is two pairs.
    const repeats = new Map<string, number>();
    return new Map(
      pairs.map(({ time, question, value }) => {
        const name = `${byTime ? time : ""} ${question}`;
        repeats.set(name, (repeats.get(name) ?? 0) + 1);
        return [`${name} ${repeats.get(name)}`, value];
      }),
    );
  };
  return [keyed(stored), keyed(incoming)];
}

async function storedPairs<Value>(path: string, keep: (pair: Pair) => Value): Promise<Known<Value>[]> {
  const pairs: Known<Value>[] = [];
  if (statOf(path)) await readRecords<Pair>(path, (pair) => void pairs.push(known(pair, keep(pair))));
  return pairs;
}

/** An answer that went on after one export is longer in the next. A pair that has gained its time counts as longer too. */
function sizeOf({ a, time, messages }: Pair): number {
  return messages.reduce((size, { content }) => size + content.length + 1, a.length + time.length);
}

export interface ImportCounts {
  /** `sessions` counts the sessions that are new or change. */
  sessions: number;
  /** `added` counts the pairs that are new, or longer than before. */
  added: number;
  /** `known` counts the pairs that were imported before. */
  known: number;
  /** `dropped` counts the pairs imported before that the file lacks, and that go unless merging. */
  dropped: number;
  /** `passedOver` counts the sessions left out: an agent here has them, or they were forgotten. */
  passedOver: number;
  /** `skipped` counts the lines that are not pairs. */
  skipped: number;
}

export interface ImportOptions {
  merge: boolean;
  /** This qa.jsonl takes the pairs, in place of cw's own store. */
  into?: string;
}

export interface ImportPlan extends ImportOptions {
  path: string;
  counts: ImportCounts;
  changed: Set<string>;
}

function readCorpus(catalog: Catalog, path: string, onPair: (pair: Pair) => void): Promise<RecordsRead> {
  const total = statOf(path)?.size ?? 0;
  let done = 0;
  return readRecords(path, (record) => {
    const pair = toPair(record);
    onPair(pair);
    done += sizeOf(pair);
    catalog.observer.progress?.(done, total);
  }).finally(() => catalog.observer.progress?.(total, total));
}

/** Gives the size of each pair in a file, by session, and how many of its lines are not pairs. */
async function surveyCorpus(
  catalog: Catalog,
  path: string,
): Promise<{ sessions: Map<string, Known<number>[]>; skipped: number }> {
  const sessions = new Map<string, Known<number>[]>();
  const read = await readCorpus(catalog, path, (pair) => {
    sessions.getOrInsert(pair.sessionId, []).push(known(pair, sizeOf(pair)));
  });
  const cutShort = !path.endsWith(".zst") && (await Bun.file(path).slice(read.offset).text()).trim() !== "";
  return { sessions, skipped: read.skipped + Number(cutShort) };
}

/** Listing a session twice would make its id ambiguous. */
function leftOut(catalog: Catalog): (id: string) => boolean {
  const held = [...catalog.stores().flatMap((store) => [...store.sources.values()]), ...archivedRows(catalog)];
  const ownRoot = importedRoot(catalog.host);
  const isImported = ({ tool, root }: (typeof held)[number]): boolean =>
    tool === imported.name && expandPath(catalog.host, root) === ownRoot;
  const native = new Set(held.filter((one) => !isImported(one)).map(({ id }) => portableId(id)));
  const forgotten = new Set(catalog.forgotten.places.map(({ id }) => portableId(id)));
  return (id) => native.has(id) || forgotten.has(id);
}

/** Works out what importing a file, or the qa.jsonl in a folder, would change. */
export async function planImport(catalog: Catalog, given: string, options: ImportOptions): Promise<ImportPlan> {
  const { merge, into } = options;
  const candidates = isDirectory(given) ? [join(given, CORPUS_FILE), join(given, CORPUS_FOLDER, CORPUS_FILE)] : [given];
  const path = candidates.find((candidate) => statOf(candidate)?.isFile());
  if (!path) throw new CwError(`there is no file ${candidates[0]}`, "name what cw export wrote, or its folder");
  const { sessions: incoming, skipped } = await surveyCorpus(catalog, path);
  if (incoming.size === 0) {
    throw new CwError(
      `no line of ${path} is a question and answer`,
      "it must be UTF-8 JSON Lines, as cw export writes",
    );
  }
  const held = into && statOf(into) ? await surveyCorpus(catalog, into) : undefined;
  if (held?.skipped) throw new CwError(`${into} has lines that are not pairs, and would lose them`, "mend or move it");
  const counts = { sessions: 0, added: 0, known: 0, dropped: 0, passedOver: 0, skipped };
  const changed = new Set<string>();
  const isLeftOut = leftOut(catalog);
  for (const [id, offered] of incoming) {
    if (!into && isLeftOut(id)) {
      counts.passedOver++;
      continue;
    }
    const before = into ? (held?.sessions.get(id) ?? []) : await storedPairs(importedPath(catalog.host, id), sizeOf);
    const [stored, pairs] = sideBySide(before, offered);
    const added = [...pairs].filter(([name, size]) => size > (stored.get(name) ?? -1)).length;
    const dropped = merge ? 0 : [...stored].filter(([name, size]) => size > (pairs.get(name) ?? -1)).length;
    counts.added += added;
    counts.known += pairs.size - added;
    counts.dropped += dropped;
    if (added + dropped > 0) changed.add(id);
  }
  return { ...options, path, changed, counts: { ...counts, sessions: changed.size } };
}

async function mergeInto(path: string, draft: string): Promise<void> {
  const whole = (pair: Pair): Pair => pair;
  const [pairs, incoming] = sideBySide(await storedPairs(path, whole), await storedPairs(draft, whole));
  for (const [name, pair] of incoming) {
    const stored = pairs.get(name);
    if (!stored || sizeOf(pair) > sizeOf(stored)) pairs.set(name, pair);
  }
  const merged = [...pairs.values()];
  if (merged.every(({ time }) => time)) merged.sort((a, b) => timeOf(a.time) - timeOf(b.time));
  writeAtomic(
    path,
    merged.map((pair) => `${JSON.stringify(pair)}\n`),
  );
}

function appendLine(path: string, record: unknown): void {
  appendFileSync(path, `${JSON.stringify(record)}\n`, { mode: 0o600 });
}

/** Each session is written whole or not at all. */
export async function runImport(catalog: Catalog, { path, merge, into, changed }: ImportPlan): Promise<void> {
  if (changed.size === 0) return;
  const { host } = catalog;
  // A file that is there already may be one that the project has chosen to commit.
  if (into && !statOf(into)) await hideFromGit(host, dirname(dirname(into)));
  using _ = await lock(dataPath(host, "import.lock"), catalog.observer.waiting);
  using scratch = scratchFolder(importedRoot(host));
  const drafts = scratch.path;
  const draftOf = (id: string): string => join(drafts, `qa-${id}`);
  // A qa.jsonl is taken apart into the sessions that change and the rest, then joined again.
  const storedAt = (id: string): string => (into ? join(drafts, `held-${id}`) : importedPath(host, id));
  const rest = join(drafts, "rest");
  // A session with no times is dated by its file. If its lines do not say when it changed, it is no later than its export.
  const exported = statSync(path).mtime;
  const fileDates = new Map<string, Date | undefined>();
  await readCorpus(catalog, path, (pair) => {
    const { sessionId, time, updated } = pair;
    if (time || !fileDates.has(sessionId)) fileDates.set(sessionId, time ? undefined : new Date(updated ?? exported));
    if (changed.has(pair.sessionId)) appendLine(draftOf(pair.sessionId), pair);
  });
  if (into && statOf(into)) {
    await readRecords(into, (record) => {
      const pair = toPair(record);
      if (changed.has(pair.sessionId)) appendLine(storedAt(pair.sessionId), pair);
      else appendLine(rest, record);
    });
  }
  for (const id of changed) {
    if (merge && statOf(storedAt(id))) await mergeInto(storedAt(id), draftOf(id));
    else renameSync(draftOf(id), storedAt(id));
    const date = fileDates.get(id);
    if (date) utimesSync(storedAt(id), date, date);
  }
  if (into) {
    const parts = [rest, ...[...changed].map(storedAt)].filter((part) => statOf(part));
    writeAtomic(
      into,
      parts.values().flatMap((part) => fileChunks(part, 0)),
    );
  }
}
