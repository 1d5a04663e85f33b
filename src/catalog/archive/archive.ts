import type { Database } from "bun:sqlite";
import { READER_VERSION, type Reading } from "../../agents/read";
import { CwError, errorCode, isUnwritable } from "../../platform/errors";
import { statOf } from "../../platform/files";
import { type Host, tildePath } from "../../platform/host";
import { dataPath } from "../../platform/own-files";
import { createSchema, isCorruption, openOwnDatabase, openUnwritable, schemaVersion } from "../../platform/sqlite";
import type { HiddenReason, Overview, Source } from "../../session/model";
import { bareId } from "../sessions/ids";
import { Block, DIALOGUE, type Lane, SET_ASIDE, type StoredMessage, TOOLS } from "./blocks";
import type { OpenEdit } from "./edit-log";

export const ARCHIVE_VERSION = 1;

// docs/dev/formats.md describes these tables. A change needs a new version and a migration: this is the user's data.
const SCHEMA = `
  CREATE TABLE identity (token TEXT NOT NULL);
  INSERT INTO identity VALUES (hex(randomblob(16)));
  CREATE TABLE sessions (
    key TEXT PRIMARY KEY, id TEXT NOT NULL, copy INTEGER NOT NULL, stamp REAL NOT NULL, reader INTEGER NOT NULL,
    updated REAL NOT NULL, title TEXT NOT NULL, hidden TEXT, parent TEXT, bare_id TEXT NOT NULL
  );
  CREATE INDEX sessions_by_id ON sessions (bare_id);
  CREATE INDEX sessions_by_age ON sessions (updated);
  CREATE TABLE copies (
    id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL, messages INTEGER NOT NULL DEFAULT 0,
    summary TEXT, source TEXT, abandoned TEXT, progress TEXT
  );
  CREATE INDEX copies_by_key ON copies (key);
  CREATE TABLE blocks (id INTEGER PRIMARY KEY AUTOINCREMENT, copy INTEGER NOT NULL, lane INTEGER NOT NULL, data BLOB NOT NULL);
  CREATE INDEX blocks_by_copy ON blocks (copy, lane);
  CREATE TABLE edits (
    copy INTEGER NOT NULL, path TEXT NOT NULL, place TEXT, calls TEXT NOT NULL, PRIMARY KEY (copy, path)
  ) WITHOUT ROWID;
  CREATE TABLE usage (
    copy INTEGER NOT NULL, model TEXT NOT NULL, requests BLOB NOT NULL, costs TEXT NOT NULL, UNIQUE (copy, model)
  );
  CREATE TABLE forgotten (key TEXT PRIMARY KEY)`;

/** The tables that hold more about a copy, each with `copy` as its first column. */
export const COPY_TABLES = ["edits", "usage"];

/** A session's line in the archive: all that search and the freshness check need of every session at once. */
export interface ArchiveRow {
  key: string;
  id: string;
  copy: number;
  /** Zero when an older reader made the copy, so that it never matches. */
  stamp: number;
  updated: number;
  title: string;
  hidden: HiddenReason | null;
  parent: string | null;
}

/** How much of a session a copy holds, so that the next refresh adds only what is new. */
export interface Progress {
  /** Messages from the transcript itself, and a running hash of them. */
  count: number;
  hash: number;
  /** Messages stored, those from side files included. */
  stored: number;
  /** Bytes taken from each side file, by its path from the transcript's folder. */
  sideFiles: Record<string, number>;
  openEdits?: OpenEdit[];
  checkpoint: Reading["checkpoint"];
}

/** One version of a session's transcript. Its source's root is written from `~`. */
export interface Copy {
  id: number;
  overview: Overview;
  source: Source;
  abandoned: number[];
}

const ROW = `SELECT key, id, copy, stamp * (reader = ${READER_VERSION}) AS stamp, updated, title, hidden, parent FROM sessions`;

export function archivePath(host: Host): string {
  return dataPath(host, "archive.db");
}

export function isArchiveDamage(error: unknown): boolean {
  return isCorruption(error) || errorCode(error) === "ERR_ZSTD";
}

/** The archive may hold the only copy of a session, so damage is reported and never repaired by starting over. */
function damageError(host: Host): CwError {
  return new CwError(
    `the archive ${archivePath(host)} is damaged and has been left as it is`,
    "put back a backup, or move it away (it may hold sessions that their agents have deleted) and run cw index",
  );
}

export function explainArchiveError(host: Host, error: unknown): unknown {
  return isArchiveDamage(error) ? damageError(host) : error;
}

function prepare(db: Database, path: string): Database {
  try {
    if (schemaVersion(db) === 0) {
      db.run("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL");
      createSchema(db, ARCHIVE_VERSION, SCHEMA);
    }
    if (schemaVersion(db) > ARCHIVE_VERSION) throw new CwError(`${path} is from a newer cw`, "run cw update");
    db.run("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON");
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

/** Normalised, masked, compressed transcripts. Writers hold the index lock; readers need none. */
export class Archive {
  readonly db: Database;

  /** Where it cannot be written it is opened for reading; `open` may give another way to open it. */
  constructor(
    private readonly host: Host,
    path: string = archivePath(host),
    open: (path: string) => Database = openOwnDatabase,
  ) {
    try {
      this.db = prepare(open(path), path);
    } catch (error) {
      if (!isUnwritable(error) || !statOf(path)?.size) throw error;
      this.db = prepare(openUnwritable(path), path);
    }
  }

  /** Tells this archive from another that takes its place, and how far its block ids have got. */
  state(): { token: string; lastBlock: number } {
    const sql =
      "SELECT token, ifnull((SELECT seq FROM sqlite_sequence WHERE name = 'blocks'), 0) AS lastBlock FROM identity";
    return this.db.query(sql).get() as { token: string; lastBlock: number };
  }

  rows(): ArchiveRow[] {
    return this.db.query<ArchiveRow, []>(ROW).all();
  }

  row(key: string): ArchiveRow | null {
    return this.db.query<ArchiveRow, [string]>(`${ROW} WHERE key = ?`).get(key);
  }

  /** Newest first. */
  rowsSince(updated: number): ArchiveRow[] {
    return this.db.query<ArchiveRow, [number]>(`${ROW} WHERE updated >= ? ORDER BY updated DESC`).all(updated);
  }

  /** Where each session that is not hidden was started, newest first. Rows are read as they are asked for. */
  directories(): Iterable<Pick<ArchiveRow, "key" | "id" | "copy"> & { cwd: string }> {
    const sql = `SELECT sessions.key, sessions.id, copy, summary ->> 'cwd' AS cwd
      FROM sessions JOIN copies ON copies.id = copy WHERE hidden IS NULL ORDER BY updated DESC`;
    return this.db.query<{ key: string; id: string; copy: number; cwd: string }, []>(sql).iterate();
  }

  count(): number {
    return this.db.query("SELECT count(*) FROM sessions").values()[0]?.[0] as number;
  }

  /** The ids that start with any of some prefixes, with or without their agent's own. */
  idsStartingWith(prefixes: string[]): string[] {
    const sql = `SELECT sessions.id FROM json_each(?) JOIN sessions ON bare_id >= value AND bare_id < value || char(1114111)`;
    return this.db.query(sql).values(JSON.stringify(prefixes)).flat() as string[];
  }

  forgottenKeys(): Set<string> {
    return new Set(this.db.query("SELECT key FROM forgotten").values().flat() as string[]);
  }

  copy(id: number): Copy {
    const sql = "SELECT summary, source, abandoned FROM copies WHERE id = ?";
    const [overview, source, abandoned] = this.db.query(sql).values(id).flat() as [string, string, string];
    return { id, overview: JSON.parse(overview), source: JSON.parse(source), abandoned: JSON.parse(abandoned) };
  }

  /** Every copy's overview, by its id. */
  summaries(): Map<number, Overview> {
    const rows = this.db.query("SELECT id, summary FROM copies").values() as [number, string][];
    return new Map(rows.map(([id, overview]) => [id, JSON.parse(overview)]));
  }

  abandoned(copy: number): number[] {
    return JSON.parse(this.db.query("SELECT abandoned FROM copies WHERE id = ?").values(copy)[0]?.[0] as string);
  }

  /** The copies that a rewrite of the transcript replaced, newest first. */
  previousCopies(key: string): Copy[] {
    const sql =
      "SELECT id FROM copies WHERE key = ?1 AND id <> (SELECT copy FROM sessions WHERE key = ?1) ORDER BY id DESC";
    return (this.db.query(sql).values(key).flat() as number[]).map((id) => this.copy(id));
  }

  rewrittenKeys(): string[] {
    return this.db.query("SELECT key FROM copies GROUP BY key HAVING count(*) > 1").values().flat() as string[];
  }

  progress(copy: number): Progress {
    return JSON.parse(this.db.query("SELECT progress FROM copies WHERE id = ?").values(copy)[0]?.[0] as string);
  }

  blockData(id: number): Uint8Array | undefined {
    return this.db.query<{ data: Uint8Array }, [number]>("SELECT data FROM blocks WHERE id = ?").get(id)?.data;
  }

  blockIds(copy: number, lane: Lane | typeof SET_ASIDE): number[] {
    const sql = "SELECT id FROM blocks WHERE copy = ? AND lane = ? ORDER BY id";
    return this.db.query(sql).values(copy, lane).flat() as number[];
  }

  /** The blocks of current copies that were written after `id`, oldest first. */
  blocksAfter(id: number): { block: number; copy: number; lane: Lane }[] {
    const sql = `SELECT id AS block, copy, lane FROM blocks
      WHERE id > ? AND lane <> ${SET_ASIDE} AND copy IN (SELECT copy FROM sessions) ORDER BY id`;
    return this.db.query<{ block: number; copy: number; lane: Lane }, [number]>(sql).all(id);
  }

  /** The live branch of a copy, in order, a block at a time. */
  *messages({ id, abandoned }: Copy, lanes: Lane[] = [DIALOGUE, TOOLS]): Generator<StoredMessage> {
    const dead = new Set(abandoned);
    const [first, second] = lanes.map((lane) => this.laneMessages(this.blockIds(id, lane)));
    let [a, b] = [first?.next().value, second?.next().value];
    for (let next = a ?? b; next; next = a ?? b) {
      if (b && b.seq <= next.seq) [next, b] = [b, second?.next().value];
      else a = first?.next().value;
      if (!dead.has(next.turn)) yield next;
    }
  }

  /** Looks up a copy's calls and results by `seq`, unpacking only the blocks that a binary search meets. */
  toolMessageFinder(copy: number): (seq: number) => StoredMessage | undefined {
    const ids = this.blockIds(copy, TOOLS);
    const firstSeqs: number[] = [];
    let open: StoredMessage[] = [];
    const unpack = (at: number): number => {
      if (firstSeqs[at] === undefined || open[0]?.seq !== firstSeqs[at])
        open = [...this.laneMessages(ids.slice(at, at + 1))];
      firstSeqs[at] = open[0]?.seq ?? 0;
      return firstSeqs[at];
    };
    return (seq) => {
      let [low, high] = [0, ids.length - 1];
      while (low < high) {
        const middle = Math.ceil((low + high) / 2);
        if ((firstSeqs[middle] ?? unpack(middle)) <= seq) low = middle;
        else high = middle - 1;
      }
      unpack(low);
      return open.find((message) => message.seq === seq);
    };
  }

  addCopy(key: string): number {
    return Number(this.db.run("INSERT INTO copies (key) VALUES (?)", [key]).lastInsertRowid);
  }

  addBlock(copy: number, lane: Lane | typeof SET_ASIDE, data: Uint8Array): number {
    return Number(
      this.db.query("INSERT INTO blocks (copy, lane, data) VALUES (?, ?, ?)").run(copy, lane, data).lastInsertRowid,
    );
  }

  removeBlock(id: number): void {
    this.db.query("DELETE FROM blocks WHERE id = ?").run(id);
  }

  removeCopy(id: number): void {
    for (const table of ["blocks", ...COPY_TABLES]) this.db.run(`DELETE FROM ${table} WHERE copy = ?`, [id]);
    this.db.run("DELETE FROM copies WHERE id = ?", [id]);
  }

  /** Makes `copy` the session's current one. */
  saveSession(key: string, { id: copy, overview, source, abandoned }: Copy, progress: Progress): void {
    const stored = [
      overview,
      { ...source, root: tildePath(this.host, source.root), name: undefined },
      abandoned,
      progress,
    ];
    this.db
      .query("UPDATE copies SET summary = ?, source = ?, abandoned = ?, progress = ?, messages = ? WHERE id = ?")
      .run(...stored.map((value) => JSON.stringify(value)), progress.count, copy);
    this.db
      .query("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")
      .run(
        key,
        source.id,
        copy,
        source.stamp,
        READER_VERSION,
        overview.updated,
        overview.title,
        overview.hidden,
        overview.parent,
        bareId(source.id),
      );
  }

  /** After a rewrite: keeps the copy just replaced, and any older one that is longer than all that followed it. */
  pruneCopies(key: string): void {
    const sql = "SELECT id, messages FROM copies WHERE key = ? ORDER BY id DESC";
    let longest = -1;
    for (const [age, { id, messages }] of this.db
      .query<{ id: number; messages: number }, [string]>(sql)
      .all(key)
      .entries()) {
      if (age > 0 && (messages === 0 || (age > 1 && messages <= longest))) this.removeCopy(id);
      longest = Math.max(longest, messages);
    }
  }

  copyIds(key: string): number[] {
    return this.db.query("SELECT id FROM copies WHERE key = ? ORDER BY id").values(key).flat() as number[];
  }

  removeSession(key: string): void {
    for (const copy of this.copyIds(key)) this.removeCopy(copy);
    this.db.run("DELETE FROM sessions WHERE key = ?", [key]);
  }

  markForgotten(key: string): void {
    this.db.run("INSERT OR IGNORE INTO forgotten VALUES (?)", [key]);
  }

  /** Gives freed pages back, and empties the log, which still holds what was removed. */
  scrub(): void {
    this.db.query("PRAGMA incremental_vacuum").all();
    this.db.run("PRAGMA wal_checkpoint(TRUNCATE)");
  }

  /** Reads the whole file, and throws if its structure is damaged. */
  verify(): void {
    const unparsable = `SELECT 1 FROM copies
      WHERE NOT (json_valid(summary) AND json_valid(source) AND json_valid(abandoned) AND json_valid(progress))`;
    if (this.db.query("PRAGMA quick_check(1)").values()[0]?.[0] !== "ok" || this.db.query(unparsable).get())
      throw damageError(this.host);
  }

  close(): void {
    this.db.close();
  }

  private *laneMessages(blocks: number[]): Generator<StoredMessage, undefined> {
    for (const id of blocks) {
      const data = this.blockData(id);
      if (!data) throw new CwError("another cw changed this session's archive copy meanwhile", "try again");
      yield* new Block(data).messages();
    }
  }
}
