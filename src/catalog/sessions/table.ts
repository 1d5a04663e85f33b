import type { Database, SQLQueryBindings } from "bun:sqlite";
import { existsSync } from "node:fs";
import type { Reading } from "../../agents/read";
import { expandPath, type Host, tildePath } from "../../platform/host";
import type { Session, Source } from "../../session/model";
import type { Forgotten } from "../forgotten";
import { type Filter, placeMatcher } from "./filter";
import { bareId, sessionKey } from "./ids";
import { projectFinder } from "./project";

const IS_HANDOFF = "json_extract(overview, '$.origin.kind') = 'handoff'";

export const SESSION_TABLE = `
  CREATE TABLE sessions (
    key TEXT PRIMARY KEY, tool TEXT NOT NULL, root TEXT NOT NULL, id TEXT NOT NULL, bare_id TEXT NOT NULL,
    parent TEXT, hidden TEXT, cwd TEXT NOT NULL, project TEXT NOT NULL, branch TEXT, updated REAL NOT NULL,
    turns INTEGER NOT NULL, title TEXT NOT NULL, stamp REAL NOT NULL, copy INTEGER UNIQUE, copy_stamp REAL,
    overview TEXT NOT NULL, checkpoint TEXT
  );
  CREATE INDEX sessions_by_age ON sessions (updated DESC, key);
  CREATE INDEX shown_sessions_by_age ON sessions (updated DESC, key) WHERE hidden IS NULL;
  CREATE INDEX sessions_by_id ON sessions (bare_id, id);
  CREATE INDEX sessions_by_store ON sessions (tool, root, id, stamp, copy_stamp);
  CREATE INDEX sessions_by_place ON sessions (cwd, project, updated);
  CREATE INDEX sessions_damaged ON sessions (copy) WHERE copy_stamp = 0;
  CREATE INDEX sessions_by_parent ON sessions (parent) WHERE parent IS NOT NULL;
  CREATE INDEX sessions_handed_over ON sessions (key) WHERE ${IS_HANDOFF};
  CREATE INDEX sessions_ahead ON sessions (copy) WHERE stamp <> copy_stamp`;

/** The columns that say what and where a session is, which are quick to read for every session at once. */
export interface SessionRow
  extends Pick<
    Session,
    "key" | "tool" | "id" | "parent" | "hidden" | "cwd" | "project" | "branch" | "updated" | "turns"
  > {
  /** It is written from `~`. */
  root: string;
  /** The stamp that its source had when the row was written. */
  stamp: number;
  /** Its current copy in the archive, and the stamp that its source had then. */
  copy: number | null;
  copyStamp: number | null;
}

export type ArchivedRow = SessionRow & { copy: number };

/** A row with its overview, as JSON. */
export type WholeRow = SessionRow & { overview: string };

type Condition = [sql: string, ...values: SQLQueryBindings[]];

const COLUMNS =
  "key, tool, root, id, parent, hidden, cwd, project, branch, updated, turns, stamp, copy, copy_stamp AS copyStamp";

const among = (column: string, values: Iterable<unknown>): Condition => [
  `${column} IN (SELECT value FROM json_each(?))`,
  JSON.stringify([...values]),
];

/** Stamps are summed modulo this prime, since their whole sum would be too large to be exact. */
const CHECKSUM_PRIME = 2147483647;

export function checksumOf(stamps: Iterable<number | null>): number {
  let sum = 0;
  for (const stamp of stamps) sum += Math.trunc(stamp ?? 0) % CHECKSUM_PRIME;
  return sum;
}

/** Every session that cw has read, as it was when last read. A row says nothing of whether its store still has it. */
export class SessionTable {
  private readonly projectAt = projectFinder();
  private hidden: { list: Forgotten; keys?: Set<string> } | undefined;

  constructor(
    private readonly db: Database,
    private readonly host: Host,
  ) {}

  /** From now on no query gives a row of these sessions, such as a killed `cw forget` or an old backup leaves. */
  hide(list: Forgotten): void {
    if (this.hidden?.list !== list) this.hidden = { list };
  }

  /** Writes a session's row. `copy` is given when the archive has just taken in the same reading. */
  save(source: Source, { overview, checkpoint }: Pick<Reading, "overview"> & Partial<Reading>, copy?: number): void {
    const { tool, id, stamp } = source;
    const { parent, hidden, cwd, branch, updated, turns, title } = overview;
    const key = sessionKey(this.host, source);
    const [earlier] = this.selectAll<SessionRow>(COLUMNS, ["key = ?", key]);
    if (this.hidden?.list.has({ ...source, parent })) this.hidden.keys?.add(key);
    // Nothing on disk says which project a removed worktree was part of.
    const project = earlier?.cwd === cwd && !existsSync(cwd) ? earlier.project : this.projectAt(cwd).root;
    const [ownCopy, copyStamp] = copy ? [copy, stamp] : [earlier?.copy ?? null, earlier?.copyStamp ?? null];
    // A copy has a checkpoint of its own.
    const texts = [JSON.stringify(overview), checkpoint && !copy ? JSON.stringify(checkpoint) : null];
    const identity = [key, tool, tildePath(this.host, source.root), id, bareId(id), parent, hidden];
    this.db
      .query(`INSERT OR REPLACE INTO sessions VALUES (?${", ?".repeat(17)})`)
      .run(...identity, cwd, project, branch, updated, turns, title, stamp, ownCopy, copyStamp, ...texts);
  }

  row(key: string): WholeRow | undefined {
    return this.wholeRows(["key = ?", key])[0];
  }

  /** The current copy of the session at a place. */
  copyOf(place: Pick<Source, "tool" | "root" | "id">): number | undefined {
    return this.row(sessionKey(this.host, place))?.copy ?? undefined;
  }

  withKeys(keys: Iterable<string>): WholeRow[] {
    return this.wholeRows(among("key", keys));
  }

  /** The rows whose id starts with one of some prefixes, each of which lacks the prefix that all of an agent's ids share. */
  withIdPrefixes(prefixes: string[]): WholeRow[] {
    const rowids =
      "SELECT sessions.rowid FROM json_each(?) JOIN sessions ON bare_id >= value AND bare_id < value || char(1114111)";
    return this.wholeRows([`rowid IN (${rowids})`, JSON.stringify(prefixes)]);
  }

  /** The other archived ids that open with the same `chars` characters as one of some. All lack their shared prefix. */
  archivedRivals(ids: string[], chars: number): string[] {
    const sql = `SELECT bare_id FROM json_each(?1) JOIN sessions
      ON bare_id >= substr(value, 1, ?2) AND bare_id < substr(value, 1, ?2) || char(1114111)
      WHERE bare_id <> value AND copy IS NOT NULL`;
    // In order, neighbours are found on the same page of the index.
    return this.db.query(sql).values(JSON.stringify(ids.toSorted()), chars).flat() as string[];
  }

  /** The rows that a tool has for an id, in any store. */
  withId(tool: string, id: string): SessionRow[] {
    return this.select(COLUMNS, ["bare_id = ? AND id = ? AND +tool = ?", bareId(id), id, tool]);
  }

  /** The rows of subagent runs and reviews that name one of some ids as their parent, in any store. */
  withParents(ids: string[]): SessionRow[] {
    return this.select(COLUMNS, among("parent", ids));
  }

  /** The sessions that a handoff began, each with its origin. */
  handoffs(): Pick<Session, "tool" | "id" | "origin">[] {
    const rows = this.values("tool, id, json_extract(overview, '$.origin')", IS_HANDOFF) as [string, string, string][];
    return rows.map(([tool, id, origin]) => ({ tool, id, origin: JSON.parse(origin) }));
  }

  /** The rows whose current copy is one of some. */
  withCopies(copies: Iterable<number>): ArchivedRow[] {
    return this.select(COLUMNS, among("copy", copies));
  }

  /** The title of each session that the archive has, as stored, by its current copy. */
  titles(): [copy: number, title: string][] {
    return this.values("copy, title", "copy IS NOT NULL") as [number, string][];
  }

  /** The rows that were listed after their sessions were last archived. */
  ahead(): ArchivedRow[] {
    return this.select(COLUMNS, ["stamp <> copy_stamp AND copy_stamp > 0"]);
  }

  /** The roots that rows have, by tool. */
  roots(): Map<string, string[]> {
    const roots = new Map<string, string[]>();
    for (const [tool, root] of this.pairs("tool, root")) roots.getOrInsert(tool, []).push(expandPath(this.host, root));
    return roots;
  }

  /** Each directory that rows have, with its recorded project. */
  places(): Pick<SessionRow, "cwd" | "project">[] {
    return this.pairs("cwd, project").map(([cwd, project]) => ({ cwd, project }));
  }

  count(tool: string, root: string): number {
    const query = this.db.query("SELECT count(*) FROM sessions WHERE tool = ? AND root = ?");
    return query.values(tool, tildePath(this.host, root))[0]?.[0] as number;
  }

  titleOf(copy: number): string {
    return String(this.db.query("SELECT title FROM sessions WHERE copy = ?").values(copy)[0]?.[0] ?? "");
  }

  /** When each session that the archive has began and ended, by its current copy. */
  times(): [copy: number, started: number, updated: number][] {
    return this.values("copy, overview ->> 'started', updated", "copy IS NOT NULL") as [number, number, number][];
  }

  /** The ids of a session and of every run under it. */
  family({ tool, root, id }: Pick<Source, "tool" | "root" | "id">): string[] {
    const sql = `WITH RECURSIVE family (id) AS (
      SELECT ?3 UNION SELECT sessions.id FROM family JOIN sessions ON parent = family.id AND +tool = ?1 AND root = ?2
    ) SELECT id FROM family`;
    return this.db.query(sql).values(tool, tildePath(this.host, root), id).flat() as string[];
  }

  /** The rows of the sessions on a list and of every run under them, hidden or not. */
  familyRows(list: Forgotten): SessionRow[] {
    if (list.keys.length === 0) return [];
    const ids = list.places.map(({ id }) => id);
    const find = (column: string, values: string[]): SessionRow[] => this.selectAll(COLUMNS, among(column, values));
    const named = [...find("bare_id", ids.map(bareId)), ...find("parent", ids)].filter(list.has);
    const rows = new Map(named.map((row) => [row.key, row]));
    // A loop over a map also meets the entries that it adds.
    for (const { tool, root, id } of rows.values())
      for (const run of find("parent", [id])) if (run.tool === tool && run.root === root) rows.set(run.key, run);
    return [...rows.values()];
  }

  /** The rows that pass a filter, in no order. */
  matching(filter: Filter): SessionRow[] {
    return this.select(COLUMNS, this.condition(filter));
  }

  wholeMatching(filter: Filter): WholeRow[] {
    return this.wholeRows(this.condition(filter));
  }

  /** The copies of the rows that pass a filter, and of all runs, since a run may be shown as its parent. */
  copiesWithin(filter: Filter): number[] {
    return [...this.copiesWhere(this.condition(filter)), ...this.copiesOfRuns()];
  }

  copiesOfRuns(): number[] {
    return this.copiesWhere(["parent IS NOT NULL"]);
  }

  /** The copies of so many of the newest rows, and of any others as new as the last of those, whose time is `since`. */
  newestCopies(count: number): { copies: number[]; since: number } {
    const last = this.db.query("SELECT updated FROM sessions ORDER BY updated DESC LIMIT 1 OFFSET ?");
    const since = Number(last.values(count - 1)[0]?.[0] ?? Number.NEGATIVE_INFINITY);
    return { copies: this.copiesWhere(["updated >= ?", since]), since };
  }

  /** The rows that pass a filter, newest first. They are read only as they are asked for. */
  *newest(filter: Filter): Generator<WholeRow> {
    const [where, ...values] = this.condition({ ...filter, cwd: undefined, project: undefined });
    const [inPlace, ...places] = this.placeCondition(filter) ?? [];
    // The index of places has the times to sort by, so a large project's older rows are never read. Without a limit,
    // SQLite would leave out the inner sort.
    const sql = inPlace
      ? `SELECT ${COLUMNS}, overview
          FROM (SELECT rowid AS found, updated AS time FROM sessions WHERE ${inPlace} ORDER BY updated DESC LIMIT -1)
          CROSS JOIN sessions ON sessions.rowid = found WHERE ${where} ORDER BY time DESC, key`
      : `SELECT ${COLUMNS}, overview FROM sessions WHERE ${where} ORDER BY updated DESC, key`;
    // A cached statement that was left part way would hold its read transaction open.
    using query = this.db.prepare<WholeRow, SQLQueryBindings[]>(sql);
    const hidden = this.hiddenKeys();
    for (const row of query.iterate(...places, ...values)) if (!hidden.has(row.key)) yield row;
  }

  /** For each id in a store, or only some, the stamp that its row or its copy in the archive was made from. */
  stamps(column: "stamp" | "copy_stamp", tool: string, root: string, ids?: string[]): Map<string, number | null> {
    const [some = "TRUE", ...values] = ids ? among("id", ids) : [];
    const query = this.db.query(`SELECT id, ${column} FROM sessions WHERE tool = ? AND root = ? AND ${some}`);
    return new Map(query.values(tool, tildePath(this.host, root), ...values) as [string, number | null][]);
  }

  /** This is `checksumOf` the stamps of a store's copies, without reading them out. */
  copyStampChecksum(tool: string, root: string): number {
    const query = this.db.query(
      `SELECT total(copy_stamp % ${CHECKSUM_PRIME}) FROM sessions WHERE tool = ? AND root = ?`,
    );
    return query.values(tool, tildePath(this.host, root))[0]?.[0] as number;
  }

  checkpoint(key: string): Reading["checkpoint"] {
    const [stored] = this.db.query("SELECT checkpoint FROM sessions WHERE key = ?").values(key).flat();
    return typeof stored === "string" ? JSON.parse(stored) : null;
  }

  /** The archive's current copies, or only those that were found damaged. */
  copies({ damaged = false } = {}): number[] {
    return this.values("copy", damaged ? "copy_stamp = 0" : "copy IS NOT NULL").flat() as number[];
  }

  /** No source has a stamp of zero, so the copy's session is read again. */
  markDamaged(copy: number): void {
    this.db.run("UPDATE sessions SET copy_stamp = 0 WHERE copy = ?", [copy]);
  }

  /** No source has this stamp either, and it does not report damage. */
  markOutdated(copy: number): void {
    this.db.run("UPDATE sessions SET copy_stamp = -1, checkpoint = NULL WHERE copy = ?", [copy]);
  }

  /** Gives the sessions of a project whose folder is gone to the project that it has become. */
  moveProject(from: string, to: string): void {
    this.db.run("UPDATE sessions SET project = ? WHERE project = ?", [to, from]);
  }

  remove(keys: string[]): void {
    const [where, ...values] = among("key", keys);
    this.db.run(`DELETE FROM sessions WHERE ${where}`, values);
  }

  /** Removes the rows of sessions that were only ever listed. A store that still has one gives it again. */
  removeUnarchived(): void {
    this.db.run("DELETE FROM sessions WHERE copy IS NULL");
  }

  /** The distinct values of two columns that open an index. It takes one step for each, however many rows there are. */
  private pairs(columns: "tool, root" | "cwd, project"): [string, string][] {
    const next = this.db.query(`SELECT ${columns} FROM sessions WHERE (${columns}) >= (?, ?) ORDER BY 1, 2 LIMIT 1`);
    const pairs: [string, string][] = [];
    for (let [found] = next.values("", ""); found; [found] = next.values(found[0] as string, `${found[1]}\x01`))
      pairs.push(found as [string, string]);
    return pairs;
  }

  private copiesWhere([where, ...values]: Condition): number[] {
    const rows = this.db.query(`SELECT copy FROM sessions WHERE ${where}`).values(...values);
    return rows.flatMap(([copy]) => (copy as number | null) ?? []);
  }

  private wholeRows(condition: Condition): WholeRow[] {
    return this.select(`${COLUMNS}, overview`, condition);
  }

  private hiddenKeys(): Set<string> {
    if (!this.hidden) return new Set();
    this.hidden.keys ??= new Set(this.familyRows(this.hidden.list).map(({ key }) => key));
    return this.hidden.keys;
  }

  private values(columns: string, where: string): unknown[][] {
    const hidden = this.hiddenKeys();
    const [isHidden = "FALSE", ...values] = hidden.size > 0 ? among("key", hidden) : [];
    return this.db.query(`SELECT ${columns} FROM sessions WHERE ${where} AND NOT ${isHidden}`).values(...values);
  }

  private select<Row extends SessionRow>(columns: string, condition: Condition): Row[] {
    const hidden = this.hiddenKeys();
    const rows = this.selectAll<Row>(columns, condition);
    return hidden.size > 0 ? rows.filter(({ key }) => !hidden.has(key)) : rows;
  }

  private selectAll<Row>(columns: string, [where, ...values]: Condition): Row[] {
    return this.db.query<Row, SQLQueryBindings[]>(`SELECT ${columns} FROM sessions WHERE ${where}`).all(...values);
  }

  private placeCondition(filter: Filter): Condition | undefined {
    const isWanted = placeMatcher(filter);
    return (
      isWanted &&
      among(
        "cwd",
        this.places().flatMap((place) => (isWanted(place) ? place.cwd : [])),
      )
    );
  }

  private condition(filter: Filter): Condition {
    const { tools, since, until, branch, keys, hidden } = filter;
    // The plus keeps SQLite from choosing the index by store over one that narrows or orders.
    const conditions: Condition[] = [[hidden ? "TRUE" : "hidden IS NULL"]];
    if (tools) conditions.push(among("+tool", tools));
    if (since !== undefined) conditions.push(["updated >= ?", since]);
    if (until !== undefined) conditions.push(["updated <= ?", until]);
    if (branch !== undefined) conditions.push(["branch = ?", branch]);
    if (keys) conditions.push(among("key", keys));
    const inPlace = this.placeCondition(filter);
    if (inPlace) conditions.push(inPlace);
    return [conditions.map(([sql]) => sql).join(" AND "), ...conditions.flatMap(([, ...values]) => values)];
  }
}
