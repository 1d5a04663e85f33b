import type { Database, SQLQueryBindings } from "bun:sqlite";
import { expandPath, type Host, tildePath } from "../../platform/host";
import { corruptionError } from "../../platform/sqlite";
import type { Overview, Source } from "../../session/model";
import { REDACTOR_VERSION } from "../../session/redact";
import { maskOverview, sanitizeMessage } from "../../session/text";
import type { SessionTable } from "../sessions/table";
import { DIALOGUE, inOrder, type Lane, SET_ASIDE, type StoredMessage, TOOLS } from "./blocks";
import type { Progress } from "./progress";

/** Version 2 added these. The defaults describe what cw 0.1.0 wrote. */
export const KEEPING_TABLES = `
  ALTER TABLE identity ADD redactor INTEGER NOT NULL DEFAULT 1;
  ALTER TABLE copies ADD redactor INTEGER NOT NULL DEFAULT 1;
  ALTER TABLE copies ADD readers INTEGER NOT NULL DEFAULT 0;
  CREATE INDEX copies_by_version ON copies (readers, redactor);
  CREATE TABLE originals (
    copy INTEGER PRIMARY KEY, path TEXT NOT NULL, stamp REAL NOT NULL, behind INTEGER NOT NULL,
    redactor INTEGER NOT NULL, files TEXT NOT NULL
  );
  CREATE TABLE pieces (copy INTEGER NOT NULL, name TEXT NOT NULL, data BLOB NOT NULL);
  CREATE INDEX pieces_by_copy ON pieces (copy, name)`;

export const ARCHIVE_TABLES = `
  CREATE TABLE identity (token TEXT NOT NULL);
  INSERT INTO identity VALUES (hex(randomblob(16)));
  CREATE TABLE copies (
    id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL, messages INTEGER NOT NULL DEFAULT 0,
    overview TEXT, source TEXT, abandoned TEXT, progress TEXT
  );
  CREATE INDEX copies_by_key ON copies (key);
  CREATE TABLE blocks (id INTEGER PRIMARY KEY AUTOINCREMENT, copy INTEGER NOT NULL, lane INTEGER NOT NULL, data BLOB NOT NULL);
  CREATE INDEX blocks_by_copy ON blocks (copy, lane);
  CREATE TABLE edits (
    copy INTEGER NOT NULL, path TEXT NOT NULL, place TEXT, calls TEXT NOT NULL, PRIMARY KEY (copy, path)
  ) WITHOUT ROWID;
  ${KEEPING_TABLES};
  UPDATE identity SET redactor = ${REDACTOR_VERSION}`;

/** The tables that hold more about a copy, each with `copy` as its first column. */
const COPY_TABLES = ["edits", "usage", "running_costs"];
const ORIGINAL_TABLES = ["originals", "pieces"];

/** One version of a session's transcript. */
export interface Copy {
  id: number;
  overview: Overview;
  source: Source;
  abandoned: number[];
}

/** Normalised, masked, compressed transcripts. The session table says which copy of a session is the current one. */
export class Archive {
  constructor(
    private readonly db: Database,
    private readonly table: SessionTable,
    private readonly host: Host,
  ) {}

  /** Tells this archive from another that takes its place, and how far its block ids have got. */
  state(): { token: string; lastBlock: number } {
    const sql =
      "SELECT token, ifnull((SELECT seq FROM sqlite_sequence WHERE name = 'blocks'), 0) AS lastBlock FROM identity";
    return this.db.query(sql).get() as { token: string; lastBlock: number };
  }

  copy(id: number): Copy {
    const sql = "SELECT overview, source, abandoned FROM copies WHERE id = ?";
    const [overview, source, abandoned] = (this.db.query(sql).values(id).flat() as string[]).map((text) =>
      JSON.parse(text),
    );
    return { id, overview, source: { ...source, root: expandPath(this.host, source.root) }, abandoned };
  }

  /** The turns that are off the live branch, in those of some copies that have any. */
  abandonedIn(copies: number[]): Map<number, number[]> {
    const sql = "SELECT copies.id, abandoned FROM json_each(?) JOIN copies ON copies.id = value AND abandoned <> '[]'";
    const rows = this.db.query(sql).values(JSON.stringify(copies)) as [number, string][];
    return new Map(rows.map(([id, turns]) => [id, JSON.parse(turns)]));
  }

  abandoned(copy: number): number[] {
    return JSON.parse(this.db.query("SELECT abandoned FROM copies WHERE id = ?").values(copy)[0]?.[0] as string);
  }

  rewrittenKeys(): string[] {
    return this.db.query("SELECT key FROM copies GROUP BY key HAVING count(*) > 1").values().flat() as string[];
  }

  progress(copy: number): Progress {
    return JSON.parse(this.db.query("SELECT progress FROM copies WHERE id = ?").values(copy)[0]?.[0] as string);
  }

  saveProgress(copy: number, progress: Progress): void {
    this.db.query("UPDATE copies SET progress = ? WHERE id = ?").run(JSON.stringify(progress), copy);
  }

  /** Has the next refresh read a copy's session whole. No transcript has the hash that makes it start a new copy. */
  haveReadAgain(copy: number, { asNewCopy = false } = {}): void {
    const progress = this.progress(copy);
    this.db.transaction(() => {
      this.saveProgress(copy, {
        ...progress,
        checkpoint: null,
        sampled: undefined,
        hash: asNewCopy ? -1 : progress.hash,
      });
      this.table.markOutdated(copy);
    })();
  }

  /** Tells whether an earlier redactor masked a copy, so that its text must not be shown or indexed as it is. */
  needsMasking(copy: number): boolean {
    return Boolean(this.db.query(`SELECT 1 FROM copies WHERE id = ? AND redactor < ${REDACTOR_VERSION}`).get(copy));
  }

  /** The copies that were last looked at by a cw with other readers or another redactor. */
  unrevised(readers: number): number[] {
    const sql = "SELECT id FROM copies WHERE readers < ?1 UNION ALL SELECT id FROM copies WHERE readers > ?1";
    return this.db.query(sql).values(readers).flat() as number[];
  }

  /** Every message of a copy, rewound ones included, as today's redactor masks it. The blocks are taken at once. */
  messages(copy: number): IteratorObject<StoredMessage, undefined> {
    return this.reader(copy)();
  }

  /** Works like `messages`, for a caller that goes through them more than once. */
  reader(copy: number, dialogueOnly = false): () => IteratorObject<StoredMessage, undefined> {
    const [dialogue, tools] = [this.laneData(copy, DIALOGUE), dialogueOnly ? [] : this.laneData(copy, TOOLS)];
    if (!this.needsMasking(copy)) return () => inOrder(dialogue, tools);
    return () => inOrder(dialogue, tools).map((message) => ({ ...message, ...sanitizeMessage(message) }));
  }

  /** The low bits of the mark of each request that a copy has counted. */
  requestMarks(copy: number): Set<number> {
    const days = this.db.query("SELECT marks FROM usage WHERE copy = ?").values(copy).flat() as Uint8Array[];
    return new Set(days.flatMap((bytes) => [...new Int32Array(bytes.buffer, 0, bytes.length >> 2)]));
  }

  hasOriginal(copy: number): boolean {
    return Boolean(this.db.query("SELECT 1 FROM pieces WHERE copy = ?").get(copy));
  }

  /** Notes that a copy has gained messages since its original was taken. */
  outrunOriginal(copy: number): void {
    this.db.query("UPDATE originals SET behind = TRUE WHERE copy = ?").run(copy);
  }

  moveOriginal(from: number, to: number): void {
    for (const table of ORIGINAL_TABLES) this.db.query(`UPDATE ${table} SET copy = ? WHERE copy = ?`).run(to, from);
  }

  blockData(id: number): Uint8Array | undefined {
    return this.db.query<{ data: Uint8Array }, [number]>("SELECT data FROM blocks WHERE id = ?").get(id)?.data;
  }

  blockIds(copy: number, lane: Lane | typeof SET_ASIDE): number[] {
    const sql = "SELECT id FROM blocks WHERE copy = ? AND lane = ? ORDER BY id";
    return this.db.query(sql).values(copy, lane).flat() as number[];
  }

  /** The blocks of one lane of a copy, in order and still compressed. */
  laneData(copy: number, lane: Lane | typeof SET_ASIDE): Uint8Array[] {
    const sql = "SELECT data FROM blocks WHERE copy = ? AND lane = ? ORDER BY id";
    return this.db.query(sql).values(copy, lane).flat() as Uint8Array[];
  }

  /** The titles of current copies, less those that await a new redactor. */
  titles(): [copy: number, title: string][] {
    const unmasked = this.unmasked();
    return this.table.titles().filter(([copy]) => !unmasked.has(copy));
  }

  /** The blocks of current copies that were written after `id`, oldest first, less those that await a new redactor. */
  blocksAfter(id: number): { block: number; copy: number; lane: Lane }[] {
    // The plus signs have SQLite read its index of blocks, where a walk by id would read a page for each one.
    const sql = `SELECT id AS block, copy, lane FROM blocks WHERE +id > ? AND lane <> ${SET_ASIDE} ORDER BY +id`;
    const current = new Set(this.table.copies()).difference(this.unmasked());
    const blocks = this.db.query<{ block: number; copy: number; lane: Lane }, [number]>(sql).all(id);
    return blocks.filter(({ copy }) => current.has(copy));
  }

  addCopy(key: string, readers: number, redactor: number = REDACTOR_VERSION): number {
    const add = this.db.query("INSERT INTO copies (key, readers, redactor) VALUES (?, ?, ?)");
    return Number(add.run(key, readers, redactor).lastInsertRowid);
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
    for (const table of ["blocks", ...COPY_TABLES, ...ORIGINAL_TABLES])
      this.db.query(`DELETE FROM ${table} WHERE copy = ?`).run(id);
    this.db.run("DELETE FROM copies WHERE id = ?", [id]);
  }

  /** Saves what a copy now holds, and makes it the session's current one. */
  saveCopy({ id, overview, source, abandoned }: Copy, progress: Progress): void {
    // The name in a source is the agent's own, and is not masked.
    const storedSource = { ...source, root: tildePath(this.host, source.root), name: undefined };
    this.db
      .query("UPDATE copies SET overview = ?, source = ?, abandoned = ?, progress = ?, messages = ? WHERE id = ?")
      .run(...[overview, storedSource, abandoned, progress].map((value) => JSON.stringify(value)), progress.count, id);
    this.table.save(source, { overview }, id);
  }

  /** Adds a copy of this archive or of another again, as its session's newest and current one. */
  clone(from: Archive, id: number, { withOriginal = true } = {}): number {
    const sql = "SELECT key, readers, redactor FROM copies WHERE id = ?";
    const [key, readers, redactor] = from.db.query(sql).values(id)[0] as [string, number, number];
    const copy = this.addCopy(key, readers, redactor);
    for (const lane of [DIALOGUE, TOOLS, SET_ASIDE] as const)
      for (const block of from.blockIds(id, lane)) this.addBlock(copy, lane, from.blockData(block) as Uint8Array);
    for (const table of [...COPY_TABLES, ...(withOriginal ? ORIGINAL_TABLES : [])]) {
      using rows = from.db.prepare<Record<string, SQLQueryBindings>, [number]>(`SELECT * FROM ${table} WHERE copy = ?`);
      for (const [, ...fields] of Iterator.from(rows.iterate(id)).map(Object.values))
        this.db.query(`INSERT INTO ${table} VALUES (?${", ?".repeat(fields.length)})`).run(copy, ...fields);
    }
    const held = from.copy(id);
    const overview = redactor < REDACTOR_VERSION ? maskOverview(held.overview) : held.overview;
    this.saveCopy({ ...held, overview, id: copy }, from.progress(id));
    if (this.blockIds(copy, SET_ASIDE).length > 0) this.table.markDamaged(copy);
    return copy;
  }

  /** Takes in the copies of some sessions from another archive, less any that it has. What is current here stays so. */
  adopt(from: Archive, keys: string[]): void {
    const identity = (archive: Archive, id: number): string => JSON.stringify(archive.progress(id));
    for (const key of keys) {
      const own = this.copyIds(key);
      const known = new Set(own.map((id) => identity(this, id)));
      const missing = from.copyIds(key).filter((id) => !known.has(identity(from, id)));
      // The current copy is the newest, so it is saved last.
      for (const id of missing) this.clone(from, id);
      if (missing.length > 0 && own.length > 0) this.renew(own.at(-1) as number);
    }
  }

  /** Makes a copy its session's current one under new ids, which is how the index comes to read it afresh. */
  renew(copy: number): number {
    const fresh = this.clone(this, copy, { withOriginal: false });
    this.moveOriginal(copy, fresh);
    this.removeCopy(copy);
    return fresh;
  }

  copyIds(key: string): number[] {
    return this.db.query("SELECT id FROM copies WHERE key = ? ORDER BY id").values(key).flat() as number[];
  }

  /** The copy that each session has now, whether or not it is in view. */
  latestCopies(): Set<number> {
    const sql = "SELECT max(id) FROM copies GROUP BY key UNION ALL SELECT copy FROM sessions WHERE copy NOT NULL";
    return new Set(this.db.query(sql).values().flat() as number[]);
  }

  /** Gives freed pages back, and empties the log, which still holds what was removed. */
  scrub(): void {
    this.db.query("PRAGMA incremental_vacuum").all();
    this.db.run("PRAGMA wal_checkpoint(TRUNCATE)");
  }

  /** Reads the whole file, and throws if its structure is damaged. */
  verify(): void {
    const unparsable = `SELECT 1 FROM copies
      WHERE NOT (json_valid(overview) AND json_valid(source) AND json_valid(abandoned) AND json_valid(progress))`;
    if (this.db.query("PRAGMA quick_check(1)").values()[0]?.[0] !== "ok" || this.db.query(unparsable).get())
      throw corruptionError("the archive");
  }

  private unmasked(): Set<number> {
    return new Set(
      this.db.query(`SELECT id FROM copies WHERE redactor < ${REDACTOR_VERSION}`).values().flat() as number[],
    );
  }
}
