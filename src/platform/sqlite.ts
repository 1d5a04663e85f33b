import { constants, Database, type SQLQueryBindings } from "bun:sqlite";
import { closeSync, existsSync, openSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { errorCode } from "./errors";
import { makePrivateDir, statOf } from "./files";

const BUSY_TIMEOUT_MS = 3000;
/**
 * Fresh memory costs a short run more than reading a page again from the system does, so few pages are kept. Pages that
 * have been changed still wait in SQLite's usual 2 MB.
 */
export const SMALL_CACHE = "PRAGMA cache_size = 40; PRAGMA cache_spill = 500";

/**
 * Opens another program's database without changing anything. With no -wal file there is no live WAL writer, and a
 * plain read-only open would leave -wal and -shm files behind (or fail in a read-only folder); with one, `immutable`
 * would silently miss the newest rows.
 */
export function openForeignDatabase(path: string): Database {
  return openReadOnly(path, existsSync(`${path}-wal`) || existsSync(`${path}-journal`));
}

function openReadOnly(path: string, live: boolean): Database {
  // SQLite refuses the host in a UNC path's file URL. With its separators escaped too, any path reaches it unchanged.
  const db = live
    ? new Database(path, { readonly: true })
    : new Database(
        `file:${encodeURIComponent(path)}?immutable=1`,
        constants.SQLITE_OPEN_READONLY | constants.SQLITE_OPEN_URI,
      );
  db.run(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
  return db;
}

/** Empty when the table does not exist. */
export function columnsOf(db: Database, table: string): Set<string> {
  const rows = db.query<{ name: string }, [string]>("SELECT name FROM pragma_table_info(?)").all(table);
  return new Set(rows.map((row) => row.name));
}

/** Opens one of cw's own databases, creating it readable by the user alone. */
export function openOwnDatabase(path: string): Database {
  if (!existsSync(path)) {
    makePrivateDir(dirname(path));
    closeSync(openSync(path, "a", 0o600));
  }
  const db = new Database(path, { strict: true });
  db.run(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
  return db;
}

/** Opens one of cw's own on a full or read-only disk, where a failed attempt to write may have left an empty log. */
export function openUnwritable(path: string): Database {
  return openReadOnly(path, Boolean(statOf(`${path}-wal`)?.size || statOf(`${path}-journal`)?.size));
}

/**
 * A copy that can be written, and that lasts until it is closed. It is empty when there is no such database. The tables
 * in `emptied` are copied without their rows.
 */
export function copyInMemory(path: string, emptied: string[] = []): Database {
  const copy = new Database(":memory:", { strict: true });
  if (!statOf(path)?.size) return copy;
  using original = openUnwritable(path);
  const objects =
    "SELECT type, name, sql FROM sqlite_schema WHERE sql NOT NULL ORDER BY name = 'sqlite_sequence', rowid";
  original.transaction(() => {
    copy.run(`BEGIN; PRAGMA user_version = ${schemaVersion(original)}`);
    for (const [type, name, sql] of original.query(objects).values() as [string, string, string][]) {
      // SQLite makes its own table of counters, and has filled it by now with the highest ids that remain.
      copy.run(name === "sqlite_sequence" ? "DELETE FROM sqlite_sequence" : sql);
      if (type === "table" && !emptied.includes(name)) copyRows(original, copy, name);
    }
    copy.run("COMMIT");
  })();
  return copy;
}

function copyRows(from: Database, to: Database, table: string): void {
  using rows = from.prepare<Record<string, SQLQueryBindings>, []>(`SELECT * FROM "${table}"`);
  using add = to.prepare(`INSERT INTO "${table}" VALUES (${rows.columnNames.map(() => "?")})`);
  for (const row of rows.iterate()) add.run(...Object.values(row));
}

export function schemaVersion(db: Database): number {
  return db.query<{ user_version: number }, []>("PRAGMA user_version").get()?.user_version ?? 0;
}

/** A number that changes when another connection commits to the database. */
export function dataVersion(db: Database): number {
  return db.query("PRAGMA data_version").values()[0]?.[0] as number;
}

/** Runs `write` in a transaction, and waits no longer than `ms` for another process's to end. */
export function writeWithin(db: Database, ms: number, write: () => void): void {
  db.run(`PRAGMA busy_timeout = ${ms}`);
  try {
    db.transaction(write).immediate();
  } finally {
    db.run(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
  }
}

/** Runs `schema` on a database that has none yet, once even when several processes race to it. */
export function createSchema(db: Database, version: number, schema: string): void {
  db.transaction(() => {
    if (schemaVersion(db) === 0) db.run(`${schema}; PRAGMA user_version = ${version}`);
  }).immediate();
}

export function isCorruption(error: unknown): boolean {
  return /^SQLITE_(CORRUPT|NOTADB)/.test(errorCode(error));
}

/** For damage that SQLite cannot see itself, such as a blob of the wrong length. */
export function corruptionError(what: string): Error {
  return Object.assign(new Error(`${what} is damaged`), { code: "SQLITE_CORRUPT" });
}

/** Reads a blob of 32-bit numbers that was stored with its checksum. SQLite cannot tell when its last page is lost. */
export function checkedNumbers(blob: unknown, crc: number): Int32Array {
  if (!(blob instanceof Uint8Array) || Bun.hash.crc32(blob) !== crc) throw corruptionError("a stored list");
  return new Int32Array(blob.buffer, blob.byteOffset, blob.length / 4);
}

/** While another process has a database open, its newest pages may all be in its log. */
export function databaseBytes(path: string): number {
  return (statOf(path)?.size ?? 0) + (statOf(`${path}-wal`)?.size ?? 0);
}

export function removeDatabase(path: string): void {
  for (const suffix of ["", "-wal", "-shm", "-journal"]) rmSync(path + suffix, { force: true });
}

/** Opens a database that can be rebuilt: one that is damaged, or of another version, is replaced by an empty one. */
export function openCacheDatabase(path: string, version: number, schema: string): Database {
  const open = (): Database | undefined => {
    const db = openOwnDatabase(path);
    try {
      db.run(`PRAGMA synchronous = OFF; PRAGMA secure_delete = ON; ${SMALL_CACHE}`);
      if (schemaVersion(db) === 0) {
        db.run("PRAGMA journal_mode = WAL");
        createSchema(db, version, schema);
      }
      if (schemaVersion(db) === version) return db;
    } catch (error) {
      if (!isCorruption(error)) throw error;
    }
    db.close();
    removeDatabase(path);
    return undefined;
  };
  const db = open() ?? open();
  if (!db) throw new Error(`cannot rebuild ${path}`);
  return db;
}
