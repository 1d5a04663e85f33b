import { appendFileSync, renameSync } from "node:fs";
import { join } from "node:path";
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
import { CORPUS_FILE, CORPUS_FOLDER } from "./export";

const text = z.string().nullish();
const lineSchema = z.object({
  sessionId: z.string().min(1),
  folder: text,
  q: z.string(),
  a: text,
  time: z.unknown().optional(),
  messages: z.array(z.object({ role: z.string(), name: text, content: text })).nullish(),
});

/** Gives a line as cw keeps it: checked and masked. `readRecords` takes the TypeError for a line to skip. */
function toPair(record: unknown): Pair {
  const line = lineSchema.safeParse(record).data;
  if (!line) throw new TypeError("not a pair");
  const time = timeOf(line.time);
  const q = sanitize(line.q);
  return {
    sessionId: portableId(line.sessionId),
    folder: sanitize(line.folder ?? ""),
    q,
    a: sanitize(line.a ?? ""),
    time: time ? new Date(time).toISOString() : "",
    messages: (line.messages ?? []).map(({ role, name, content }) => ({
      role: oneLine(role),
      name: name ? oneLine(name) : undefined,
      content: content === line.q ? q : sanitize(content ?? ""),
    })),
  };
}

/** A `PairSet` holds a session's pairs by time and question, each with what is kept of it. */
class PairSet<Value> extends Map<string, Value> {
  private readonly repeats = new Map<string, number>();

  /** A file with no times may ask "go on" twice, and that is two pairs. */
  put({ time, q }: Pair, value: Value): void {
    const name = `${time} ${Bun.hash(q)}`;
    const repeat = (this.repeats.get(name) ?? 0) + 1;
    this.repeats.set(name, repeat);
    this.set(`${name} ${repeat}`, value);
  }
}

async function storedPairs<Value>(path: string, keep: (pair: Pair) => Value): Promise<PairSet<Value>> {
  const pairs = new PairSet<Value>();
  if (statOf(path)) await readRecords<Pair>(path, (pair) => pairs.put(pair, keep(pair)));
  return pairs;
}

/** An answer that went on after one export is longer in the next. */
function sizeOf({ a, messages }: Pair): number {
  return messages.reduce((size, { content }) => size + content.length + 1, a.length);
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
): Promise<{ sessions: Map<string, PairSet<number>>; skipped: number }> {
  const sessions = new Map<string, PairSet<number>>();
  const read = await readCorpus(catalog, path, (pair) => {
    const pairs = sessions.get(pair.sessionId) ?? new PairSet<number>();
    sessions.set(pair.sessionId, pairs);
    pairs.put(pair, sizeOf(pair));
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
  for (const [id, pairs] of incoming) {
    if (!into && isLeftOut(id)) {
      counts.passedOver++;
      continue;
    }
    const stored = into
      ? (held?.sessions.get(id) ?? new PairSet<number>())
      : await storedPairs(importedPath(catalog.host, id), sizeOf);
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
  const pairs = await storedPairs(path, (pair) => pair);
  for (const [name, pair] of await storedPairs(draft, (incoming) => incoming)) {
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
  using _ = await lock(dataPath(host, "import.lock"), catalog.observer.waiting);
  using scratch = scratchFolder(importedRoot(host));
  const drafts = scratch.path;
  const draftOf = (id: string): string => join(drafts, `qa-${id}`);
  // A qa.jsonl is taken apart into the sessions that change and the rest, then joined again.
  const storedAt = (id: string): string => (into ? join(drafts, `held-${id}`) : importedPath(host, id));
  const rest = join(drafts, "rest");
  await readCorpus(catalog, path, (pair) => {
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
  }
  if (into) {
    const parts = [rest, ...[...changed].map(storedAt)].filter((part) => statOf(part));
    writeAtomic(
      into,
      parts.values().flatMap((part) => fileChunks(part, 0)),
    );
  }
}
