// The archive's originals: the agent's own files of a copy, masked in place and compressed in pieces.
import type { Database } from "bun:sqlite";
import { maskInPlace } from "../../session/mask-in-place";
import { REDACTOR_VERSION } from "../../session/redact";

/** The transcript has this name, and every other file has its path from the transcript's folder. */
export const TRANSCRIPT = "";

/** What has been taken from one of the agent's files. */
export interface KeptFile {
  stamp: number;
  /** So many of its bytes were taken, and had this checksum before they were masked. */
  size: number;
  crc: number;
  /** The last piece was made of so many of those. */
  lastPiece: number;
}

export interface Original {
  /** This is the transcript's path from the store's root, with forward slashes. */
  path: string;
  /** The session had this stamp when all of its files were last taken. */
  stamp: number;
  /** The copy has messages that these files lack. */
  behind: boolean;
  redactor: number;
  files: Record<string, KeptFile>;
}

export function originalOfCopy(db: Database, copy: number): Original | undefined {
  const sql = "SELECT path, stamp, behind, redactor, files FROM originals WHERE copy = ?";
  const row = db.query<Omit<Original, "files"> & { files: string }, [number]>(sql).get(copy);
  return row ? { ...row, behind: Boolean(row.behind), files: JSON.parse(row.files) } : undefined;
}

export function saveOriginal(db: Database, copy: number, { path, stamp, behind, redactor, files }: Original): void {
  const save = db.query("INSERT OR REPLACE INTO originals VALUES (?, ?, ?, ?, ?, ?)");
  save.run(copy, path, stamp, behind, redactor, JSON.stringify(files));
}

/** A change to the pieces of one file. */
export interface PieceEdit {
  name: string;
  drop?: "all" | "last";
  added: Uint8Array[];
}

export function editPieces(db: Database, copy: number, { name, drop, added }: PieceEdit): void {
  const own = "FROM pieces WHERE copy = ? AND name = ?";
  if (drop === "all") db.query(`DELETE ${own}`).run(copy, name);
  if (drop === "last") db.query(`DELETE FROM pieces WHERE rowid = (SELECT max(rowid) ${own})`).run(copy, name);
  for (const data of added) db.query("INSERT INTO pieces VALUES (?, ?, ?)").run(copy, name, data);
}

export function pieceIds(db: Database, copy: number, name: string): number[] {
  const sql = "SELECT rowid FROM pieces WHERE copy = ? AND name = ? ORDER BY rowid";
  return db.query(sql).values(copy, name).flat() as number[];
}

export function pieceData(db: Database, id: number): Uint8Array | undefined {
  return db.query<{ data: Uint8Array }, [number]>("SELECT data FROM pieces WHERE rowid = ?").get(id)?.data;
}

export function replacePiece(db: Database, id: number, data: Uint8Array): void {
  db.query("UPDATE pieces SET data = ? WHERE rowid = ?").run(data, id);
}

/** Gives one file's bytes, a piece at a time, as today's redactor masks them. The caller holds a snapshot. */
export function* keptBytes(db: Database, copy: number, { path, redactor }: Original, name: string): Generator<Buffer> {
  for (const id of pieceIds(db, copy, name)) {
    const bytes = Bun.zstdDecompressSync(pieceData(db, id) as Uint8Array);
    yield redactor < REDACTOR_VERSION ? maskInPlace(name || path, bytes) : bytes;
  }
}
