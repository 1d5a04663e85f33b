// The requests that each copy made to each model, summed by UTC day. A fork's copies of them are told apart when counted.
import type { Database } from "bun:sqlite";
import { oneLine, timeOf } from "../../session/text";
import { amount, type Usage } from "../../session/usage";
import type { Catalog } from "../catalog";

export const USAGE_TABLES = `
  CREATE TABLE usage (
    copy INTEGER NOT NULL, model TEXT NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL, input INTEGER NOT NULL,
    output INTEGER NOT NULL, cache_read INTEGER NOT NULL, cache_write INTEGER NOT NULL, cost INTEGER NOT NULL,
    long_cache_write INTEGER NOT NULL, peak INTEGER NOT NULL, costed INTEGER NOT NULL, marks BLOB NOT NULL,
    requests BLOB NOT NULL
  );
  CREATE INDEX usage_by_copy ON usage (copy);
  CREATE TABLE running_costs (
    copy INTEGER NOT NULL, model TEXT NOT NULL, series INTEGER NOT NULL, after INTEGER NOT NULL, time INTEGER NOT NULL,
    total INTEGER NOT NULL, since INTEGER NOT NULL
  );
  CREATE INDEX running_costs_by_copy ON running_costs (copy)`;

/** Costs are whole billionths of a dollar. */
export const COST_UNITS = 1e9;
const DAY_SECONDS = 86400;

/** The last count is the part of the cache writes that was kept for an hour. */
export type Counts = [
  input: number,
  output: number,
  cacheRead: number,
  cacheWrite: number,
  cost: number,
  longCacheWrite: number,
];
/** These are the places of the counts. Taking thousands of arrays apart instead is slow in code that runs once. */
export const INPUT = 0;
export const OUTPUT = 1;
export const CACHE_READ = 2;
export const CACHE_WRITE = 3;
export const COST = 4;
export const LONG_CACHE_WRITE = 5;
/** The mark is a hash that is the same in every fork that holds the request. Times are epoch seconds, or 0 if unknown. */
export type Request = [mark: number, time: number, ...counts: Counts];

/** One day's requests to one model, whose name is empty when the store does not say. */
export interface UsageDay {
  model: string;
  first: number;
  last: number;
  counts: Counts;
  /** The tokens of the longest prompt, by which some models charge more. */
  peak: number;
  /** How many of the requests have a cost of their own. */
  costed: number;
  /** The low 32 bits of each request's mark, which say quickly whether two days may hold the same request. */
  marks: Int32Array;
  /** The requests themselves, as compressed JSON. A row for each takes four times the room, and slows indexing by 7%. */
  requests: Uint8Array;
}

/** A running total of a model's cost, with the mark and time of the request that it followed. */
export interface RunningCost {
  model: string;
  series: number;
  after: number;
  time: number;
  total: number;
  /** The total covers the requests from this time on. */
  since: number;
}

export interface UsageBatch {
  days: UsageDay[];
  totals: RunningCost[];
}

export type StoredDay = Omit<UsageDay, "requests"> & { id: number; copy: number };

/** 48 bits of a hash: among a million requests, a clash is unlikely, and would lose one request. */
function markOf(id: string): number {
  return Number(Bun.hash.xxHash3(id) >> 16n);
}

export function promptTokens(counts: Counts): number {
  return counts[INPUT] + counts[CACHE_READ] + counts[CACHE_WRITE];
}

/** Of several records of one request, as when a reply was still streaming, the first time and the last counts stand. */
export function summarizeRequests(model: string, records: Request[]): UsageDay[] {
  const byMark = new Map<number, Request>();
  for (const [mark, time, ...counts] of records) byMark.set(mark, [mark, byMark.get(mark)?.[1] ?? time, ...counts]);
  return [...Map.groupBy(byMark.values(), ([, time]) => Math.floor(time / DAY_SECONDS)).values()].map((requests) => {
    const fold = (field: number, join: (a: number, b: number) => number): number =>
      requests.map((request) => request[field] as number).reduce((a, b) => join(a, b));
    return {
      model,
      first: fold(1, Math.min),
      last: fold(1, Math.max),
      counts: [2, 3, 4, 5, 6, 7].map((field) => fold(field, (a, b) => a + b)) as Counts,
      peak: requests.reduce((most, [, , ...counts]) => Math.max(most, promptTokens(counts)), 0),
      costed: requests.filter((request) => request[6] > 0).length,
      marks: Int32Array.from(requests, ([mark]) => mark),
      requests: Bun.zstdCompressSync(JSON.stringify(requests)),
    };
  });
}

function unpack(requests: Uint8Array): Request[] {
  return JSON.parse(Bun.zstdDecompressSync(requests).toString());
}

/** Notes a session's requests as it is read. It touches no database, so it can run in a worker. */
export class UsageLog {
  private readonly requests = new Map<string, Request[]>();
  private readonly totals: RunningCost[] = [];

  add = (usage: Usage): void => {
    const model = typeof usage.model === "string" ? usage.model : "";
    const [mark, time] = [markOf(usage.id), Math.floor(timeOf(usage.time) / 1000)];
    const [cacheRead, cacheWrite] = [amount(usage.cacheRead), amount(usage.cacheWrite)];
    const input = amount(usage.input ?? amount(usage.prompt) - cacheRead - cacheWrite);
    const longCacheWrite = Math.min(amount(usage.longCacheWrite), cacheWrite);
    const counts = [
      input,
      amount(usage.output),
      cacheRead,
      cacheWrite,
      amount(usage.cost) * COST_UNITS,
      longCacheWrite,
    ];
    const total = Math.round(amount(usage.costSoFar?.total) * COST_UNITS);
    if (total > 0)
      this.totals.push({
        model: oneLine(model),
        series: markOf(usage.costSoFar?.series ?? ""),
        after: mark,
        time,
        total,
        since: Math.floor(timeOf(usage.costSoFar?.since) / 1000),
      });
    else if (counts.some(Boolean))
      this.requests.getOrInsert(model, []).push([mark, time, ...(counts.map(Math.round) as Counts)]);
  };

  finish(): UsageBatch {
    const days = [...this.requests].flatMap(([model, requests]) => summarizeRequests(oneLine(model), requests));
    return { days, totals: this.totals };
  }
}

/** SQLite hands over one text and one blob sooner than thousands of rows, each with a blob of its own. */
function selectDays(db: Database, where: string): StoredDay[] {
  const sql = `SELECT CAST(ifnull(group_concat(marks, ''), '') AS BLOB), json_group_array(json_object(
    'id', rowid, 'copy', copy, 'model', model, 'first', first, 'last', last, 'peak', peak, 'costed', costed,
    'counts', json_array(input, output, cache_read, cache_write, cost, long_cache_write), 'marks', length(marks) / 4
  )) FROM usage ${where}`;
  const [bytes, json] = db.query(sql).values()[0] as [Uint8Array, string];
  const marks = new Int32Array(bytes.buffer, 0, bytes.length >> 2);
  let at = 0;
  return JSON.parse(json).map((day: { marks: number }) => {
    at += day.marks;
    return Object.assign(day, { marks: marks.subarray(at - day.marks, at) });
  });
}

export function requestsOf({ db }: Pick<Catalog, "db">, { id }: StoredDay): Request[] {
  return unpack(db.query("SELECT requests FROM usage WHERE rowid = ?").values(id)[0]?.[0] as Uint8Array);
}

/** Takes out the stored days that have a new day's date or one of its requests, and sums them again with it. */
function mergeWithStored(db: Database, copy: number, added: UsageDay): UsageDay[] {
  const marks = new Set(added.marks);
  const stored = selectDays(db, `WHERE copy = ${copy}`).sort((a, b) => a.first - b.first);
  const touched = stored.filter(
    (day) =>
      day.model === added.model &&
      (Math.floor(day.first / DAY_SECONDS) === Math.floor(added.first / DAY_SECONDS) ||
        day.marks.some((mark) => marks.has(mark))),
  );
  const earlier = touched.flatMap((day) => requestsOf({ db }, day));
  for (const { id } of touched) db.run("DELETE FROM usage WHERE rowid = ?", [id]);
  return summarizeRequests(added.model, earlier.concat(unpack(added.requests)));
}

/** `appended` says that the batch holds only what is new. Otherwise it replaces what the copy had. */
export function saveUsage(db: Database, copy: number, { days, totals }: UsageBatch, appended = false): void {
  for (const table of appended ? [] : ["usage", "running_costs"])
    db.query(`DELETE FROM ${table} WHERE copy = ?`).run(copy);
  const addDay = db.query(`INSERT INTO usage VALUES (?${", ?".repeat(13)})`);
  for (const added of days) {
    for (const day of appended ? mergeWithStored(db, copy, added) : [added])
      addDay.run(copy, day.model, day.first, day.last, ...day.counts, day.peak, day.costed, day.marks, day.requests);
  }
  // What is added may have been read before, when a rebuilt transcript is read whole.
  const dropSame = db.query("DELETE FROM running_costs WHERE copy = ? AND series = ? AND after = ? AND total = ?");
  const addTotal = db.query("INSERT INTO running_costs VALUES (?, ?, ?, ?, ?, ?, ?)");
  for (const { model, series, after, time, total, since } of totals) {
    if (appended) dropSame.run(copy, series, after, total);
    addTotal.run(copy, model, series, after, time, total, since);
  }
}

/** The usage of some copies, or of every copy, previous ones included. */
export function storedUsage(
  { db }: Catalog,
  copies?: number[],
): { days: StoredDay[]; totals: (RunningCost & { copy: number })[] } {
  const where = copies ? `WHERE copy IN (${copies.join()})` : "";
  const totals = db.query<RunningCost & { copy: number }, []>(`SELECT * FROM running_costs ${where}`).all();
  return { days: selectDays(db, where), totals };
}

/** The copies that may hold a copy's first request, as a fork does and the session that it was made from. */
export function copiesSharing({ db }: Catalog, copy: number): number[] {
  const first = "SELECT substr(marks, 1, 4) FROM usage WHERE copy = ? ORDER BY first LIMIT 1";
  return db.query(`SELECT DISTINCT copy FROM usage WHERE instr(marks, (${first}))`).values(copy).flat() as number[];
}
