// This takes what is still whole in a damaged archive, of either version, into a sound one. The damaged file is kept.
import type { Database } from "bun:sqlite";
import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "../../platform/drafts";
import { CwError } from "../../platform/errors";
import { followLinks, statOf } from "../../platform/files";
import type { Host } from "../../platform/host";
import { type LooseRow, looseRows, type Value } from "../../platform/sqlite-pages";
import type { Catalog } from "../catalog";
import { archivePath, damagedArchives, isArchiveDamage, openDatabase } from "../database";
import { addForgotten, isListIncomplete, readForgotten } from "../forgotten";
import { convertUsage } from "../migration";
import { SessionTable } from "../sessions/table";
import { Archive } from "./archive";
import { DIALOGUE, decodeBlock, isWholeBlock, SET_ASIDE, TOOLS } from "./blocks";
import type { KeptFile } from "./originals";

export interface Salvaged {
  /** The damaged file is here now. */
  path: string;
  sessions: number;
  /** This many of those sessions lack some of their messages. */
  partial: number;
  /** This many more left messages behind, but nothing that says which session they are of. */
  unidentified: number;
  /** The damaged archive held the only list of forgotten sessions, and this many of them were found. */
  forgotten?: number;
}

interface Column {
  name: string;
  type: string;
  notnull: number;
  dflt_value: string | null;
  pk: number;
}

const TYPES: Record<string, string> = { INTEGER: "number", REAL: "number", TEXT: "string", BLOB: "object" };
const KEY = /^[a-z][a-z-]*:.+:./;
/** No source has this stamp, so a session that its agent still has is read again, with whatever of it was lost. */
const READ_AGAIN = -1;

/** No two tables have the same columns, so a row's types say whose it is. The result adds a row if it is this table's. */
function inserter(db: Database, table: string, hasRowid: boolean): (row: LooseRow) => boolean {
  const columns = db.query<Column, [string]>("SELECT * FROM pragma_table_info(?)").all(table);
  // SQLite stores a null for the column that is the row id, and nothing for a column that was added later.
  const idAt = hasRowid ? columns.findIndex(({ pk, type }) => pk && type === "INTEGER") : -1;
  const fits = (value: Value | undefined, { type, notnull, dflt_value }: Column, at: number): boolean => {
    if (value === undefined) return dflt_value !== null;
    if (at === idAt || value === null) return value === null && (at === idAt || !notnull);
    return typeof value === TYPES[type];
  };
  return ({ rowid, values }) => {
    if ((rowid !== undefined) !== hasRowid || values.length > columns.length) return false;
    if (!columns.every((column, at) => fits(values[at], column, at))) return false;
    const fields = values.map((value, at): [string, Value] => [columns[at]?.name as string, value]);
    if (rowid !== undefined) fields.splice(Math.max(idAt, 0), Number(idAt >= 0), ["rowid", rowid]);
    const [names, marks] = [fields.map(([name]) => name), fields.map(() => "?")];
    db.query(`INSERT OR IGNORE INTO ${table} (${names}) VALUES (${marks})`).run(...fields.map(([, value]) => value));
    return true;
  };
}

/** A row that ends in bytes ends in a zstd frame, whose checksum shows damage to a page that the row runs on to. */
function isWhole({ values }: LooseRow): boolean {
  const last = values.at(-1);
  return !(last instanceof Uint8Array) || isWholeBlock(last);
}

/** What a damaged archive held besides the rows of today's tables. */
interface Taken {
  /** Version 1 had these keys in a table. */
  forgotten: string[];
  /** An index had the ids of the pieces of each original file, by its copy and name. */
  pieces: Map<string, Set<number>>;
}

/** Fills an empty archive's tables with a damaged one's rows. */
function takeRows(db: Database, path: string): Taken {
  const sql = "SELECT name, NOT wr FROM pragma_table_list WHERE name NOT LIKE 'sqlite%' AND name <> 'identity'";
  const inserters = (db.query(sql).values() as [string, number][]).map(([name, has]) => inserter(db, name, has === 1));
  const taken: Taken = { forgotten: [], pieces: new Map() };
  for (const row of looseRows(path).filter(isWhole)) {
    if (inserters.some((insert) => insert(row))) continue;
    const [first, second, third] = row.values;
    const shape = `${row.rowid === undefined ? "index" : "table"}: ${row.values.map((value) => typeof value).join(" ")}`;
    if (shape === "table: string" && KEY.test(first as string)) taken.forgotten.push(first as string);
    if (shape === "table: number string object string")
      convertUsage(db, row.values as Parameters<typeof convertUsage>[1]);
    if (shape === "index: number string number")
      taken.pieces.getOrInsert(`${first} ${second}`, new Set()).add(third as number);
  }
  db.run("DELETE FROM edits WHERE NOT json_valid(calls); DELETE FROM sessions WHERE NOT json_valid(overview)");
  return taken;
}

/** A copy whose own row is lost gets one from its session's, which has its overview but not its rewound turns. */
function mendCopies(db: Database): void {
  db.run(`
    DELETE FROM copies
      WHERE NOT ifnull(json_valid(overview) AND json_valid(source) AND json_valid(abandoned) AND json_valid(progress), 0);
    INSERT OR IGNORE INTO copies (id, key, overview, source, abandoned, progress)
      SELECT copy, key, overview,
        json_object('tool', tool, 'root', root, 'id', id, 'path', '', 'stamp', 0, 'mtime', updated, 'size', 0), '[]',
        json_object('count', 0, 'hash', -1, 'stored', 0, 'sideFiles', json('{}'))
      FROM sessions WHERE copy IS NOT NULL`);
}

/**
 * An original with a piece missing would be restored as a transcript with a hole in it. A file is whole if it has its
 * recorded size or, since masking changes that, exactly the pieces that the damaged archive's index listed.
 */
function dropBrokenOriginals(db: Database, listed: Taken["pieces"]): void {
  const pieces = db.query("SELECT rowid, data FROM pieces WHERE copy = ? AND name = ?");
  const isWholeFile = (copy: number, name: string, size: number): boolean => {
    const found = pieces.values(copy, name) as [number, Uint8Array][];
    const ids = listed.get(`${copy} ${name}`);
    if (ids?.size === found.length && found.every(([id]) => ids.has(id))) return true;
    return size === found.reduce((sum, [, data]) => sum + Bun.zstdDecompressSync(data).length, 0);
  };
  const originals = db.query("SELECT copy, files FROM originals WHERE json_valid(files)").values() as [
    number,
    string,
  ][];
  const whole = originals.filter(([copy, files]) =>
    Object.entries<KeptFile>(JSON.parse(files)).every(([name, { size }]) => isWholeFile(copy, name, size)),
  );
  const kept = JSON.stringify(whole.map(([copy]) => copy));
  for (const table of ["originals", "pieces"])
    db.run(`DELETE FROM ${table} WHERE copy NOT IN (SELECT value FROM json_each(?))`, [kept]);
}

/** Readies a copy to be adopted, and tells whether it has all of its messages. */
function settleCopy(archive: Archive, id: number): boolean {
  const [copy, progress] = [archive.copy(id), archive.progress(id)];
  const blocks = [...archive.laneData(id, DIALOGUE), ...archive.laneData(id, TOOLS)];
  const found = blocks.flatMap((data) => decodeBlock(data).map(({ seq, time }) => ({ seq, time })));
  const stored = found.reduce((count, { seq }) => Math.max(count, seq + 1), progress.stored);
  // A mended copy has no count of its messages, so its end is known by the time of the last one.
  const hasEnd = copy.source.path !== "" || found.some(({ time }) => time >= copy.overview.updated);
  const isComplete = found.length === stored && hasEnd;
  // A block that is set aside is how the rest of cw knows to warn of a gap.
  if (!isComplete) archive.addBlock(id, SET_ASIDE, new Uint8Array());
  archive.saveCopy(
    { ...copy, source: { ...copy.source, stamp: READ_AGAIN } },
    { ...progress, stored, hash: -1, checkpoint: null },
  );
  return isComplete;
}

function isDamaged(catalog: Catalog): boolean {
  try {
    if (existsSync(archivePath(catalog.host))) catalog.archive.verify();
    return false;
  } catch (error) {
    if (isArchiveDamage(error)) return true;
    throw error;
  } finally {
    catalog[Symbol.dispose]();
  }
}

/** The log goes first, or SQLite would apply it to the archive that takes the place. */
function setAside(host: Host): string {
  const aside = `${archivePath(host)}.damaged-${new Date().toISOString().replace(/\D/g, "").slice(0, 17)}`;
  for (const suffix of ["-wal", "-shm", ""])
    if (existsSync(archivePath(host) + suffix)) renameSync(archivePath(host) + suffix, aside + suffix);
  return aside;
}

/**
 * Salvages `file`, or else the archive if that is damaged, or else the one that was set aside last. It adds only what the
 * sound archive lacks, so running it again finishes a run that was cut short.
 */
export async function salvageArchive(catalog: Catalog, file?: string): Promise<Salvaged> {
  const { host } = catalog;
  if (file !== undefined && !statOf(file)?.isFile())
    throw new CwError(`${file} is not a file`, "name a damaged archive.db");
  using _ = await catalog.lock();
  // The list may be what is being salvaged.
  catalog.includesForgotten = true;
  const isBroken = isDamaged(catalog);
  const wasIncomplete = isListIncomplete(host);
  const aside = isBroken ? setAside(host) : undefined;
  const isOther = file !== undefined && existsSync(file) && followLinks(file) !== followLinks(archivePath(host));
  const path = isOther ? file : (aside ?? damagedArchives(host).at(-1));
  if (!path) throw new CwError("the archive is not damaged", "to salvage one that was moved away, give its path");

  using scratch = scratchFolder(host.dataDir);
  using db = openDatabase(host, join(scratch.path, "archive.db"));
  const found = new Archive(db, new SessionTable(db, host), host);
  const { forgotten, pieces } = db.transaction(() => takeRows(db, path))();
  addForgotten(host, forgotten, { rest: true });
  mendCopies(db);
  dropBrokenOriginals(db, pieces);
  const { hasKey } = readForgotten(host);
  const keys = (db.query("SELECT DISTINCT key FROM copies").values().flat() as string[]).filter((key) => !hasKey(key));
  let partial = 0;
  for (const [at, key] of keys.entries()) {
    const completes = db.transaction(() => found.copyIds(key).map((id) => settleCopy(found, id)))();
    if (!completes.at(-1)) partial++;
    catalog.db.transaction(() => catalog.archive.adopt(found, [key])).immediate();
    catalog.observer.progress?.(at + 1, keys.length);
  }
  catalog.includesForgotten = false;
  catalog.rescan();
  const orphans = db.query("SELECT count(DISTINCT copy) FROM blocks WHERE copy NOT IN (SELECT id FROM copies)");
  const unidentified = orphans.values()[0]?.[0] as number;
  return {
    path,
    sessions: keys.length,
    partial,
    unidentified,
    forgotten: wasIncomplete ? forgotten.length : undefined,
  };
}
