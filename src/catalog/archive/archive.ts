import type { Database } from "bun:sqlite";
import type { Reading } from "../../agents/read";
import { expandPath, type Host, tildePath } from "../../platform/host";
import { corruptionError } from "../../platform/sqlite";
import type { Overview, Source } from "../../session/model";
import type { SessionTable } from "../sessions/table";
import { DIALOGUE, type Lane, SET_ASIDE, TOOLS } from "./blocks";
import type { OpenEdit } from "./edits";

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
  ) WITHOUT ROWID`;

/** The tables that hold more about a copy, each with `copy` as its first column. */
const COPY_TABLES = ["edits", "usage", "running_costs"];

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

  abandoned(copy: number): number[] {
    return JSON.parse(this.db.query("SELECT abandoned FROM copies WHERE id = ?").values(copy)[0]?.[0] as string);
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

  /** The blocks of one lane of a copy, in order and still compressed. */
  laneData(copy: number, lane: Lane | typeof SET_ASIDE): Uint8Array[] {
    const sql = "SELECT data FROM blocks WHERE copy = ? AND lane = ? ORDER BY id";
    return this.db.query(sql).values(copy, lane).flat() as Uint8Array[];
  }

  /** The blocks of current copies that were written after `id`, oldest first. */
  blocksAfter(id: number): { block: number; copy: number; lane: Lane }[] {
    const sql = `SELECT id AS block, copy, lane FROM blocks WHERE id > ? AND lane <> ${SET_ASIDE} ORDER BY id`;
    const current = new Set(this.table.copies());
    const blocks = this.db.query<{ block: number; copy: number; lane: Lane }, [number]>(sql).all(id);
    return blocks.filter(({ copy }) => current.has(copy));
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

  /** Saves what a copy now holds, and makes it the session's current one. */
  saveCopy({ id, overview, source, abandoned }: Copy, progress: Progress): void {
    // The name in a source is the agent's own, and is not masked.
    const storedSource = { ...source, root: tildePath(this.host, source.root), name: undefined };
    this.db
      .query("UPDATE copies SET overview = ?, source = ?, abandoned = ?, progress = ?, messages = ? WHERE id = ?")
      .run(...[overview, storedSource, abandoned, progress].map((value) => JSON.stringify(value)), progress.count, id);
    this.table.save(source, { overview }, id);
  }

  /** Takes in every copy of some sessions from another archive. Any that this one has are left alone. */
  adopt(from: Archive, keys: string[]): void {
    for (const key of keys.filter((one) => !this.table.row(one)?.copy)) {
      // The current copy is the newest, so it is saved last and stays current.
      for (const id of from.copyIds(key)) {
        const copy = this.addCopy(key);
        for (const lane of [DIALOGUE, TOOLS, SET_ASIDE] as const)
          for (const block of from.blockIds(id, lane)) this.addBlock(copy, lane, from.blockData(block) as Uint8Array);
        for (const table of COPY_TABLES) {
          for (const [, ...fields] of from.db.query(`SELECT * FROM ${table} WHERE copy = ?`).values(id))
            this.db.query(`INSERT INTO ${table} VALUES (?${", ?".repeat(fields.length)})`).run(copy, ...fields);
        }
        this.saveCopy({ ...from.copy(id), id: copy }, from.progress(id));
      }
    }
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
}
