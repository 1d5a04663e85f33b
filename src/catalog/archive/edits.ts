// The archive's `edits` table: which files each copy edited, so that no transcript is unpacked to find out.
import type { Database } from "bun:sqlite";
import type { Catalog } from "../catalog";
import type { ArchivedRow } from "../sessions/table";

/** `seq` is the call's place in its copy. `mark` is the same in every fork that holds the call. */
export type StoredEdit = [seq: number, turn: number, time: number, added: number, removed: number, mark: number];

export interface EditBatch {
  /** `place` is where the file is in its project's main checkout, worked out while its worktree may still exist. */
  files: { path: string; place: string; edits: StoredEdit[] }[];
  /** The `seq` of each edit, of this batch or an earlier one, that turned out to have failed. */
  failed: number[];
}

/** One session's edits of one file. */
export interface FileEdits {
  row: ArchivedRow;
  path: string;
  edits: StoredEdit[];
}

/** An edit whose result has not been read yet, and may still say that it failed. */
export interface OpenEdit {
  callId?: string;
  seq: number;
}

type Row = [copy: number, path: string, edits: string];

export function saveEdits(db: Database, copy: number, { files, failed }: EditBatch): void {
  const append = db.query(
    `INSERT INTO edits VALUES (?1, ?2, nullif(?3, ?2), ?4) ON CONFLICT DO UPDATE
     SET calls = substr(calls, 1, length(calls) - 1) || ',' || substr(?4, 2), place = ifnull(place, excluded.place)`,
  );
  for (const { path, place, edits } of files) append.run(copy, path, place, JSON.stringify(edits));
  if (failed.length === 0) return;
  const failedSeqs = new Set(failed);
  for (const [, path, calls] of db.query("SELECT copy, path, calls FROM edits WHERE copy = ?").values(copy) as Row[]) {
    const edits: StoredEdit[] = JSON.parse(calls);
    const left = edits.filter(([seq]) => !failedSeqs.has(seq));
    if (left.length === 0) db.query("DELETE FROM edits WHERE copy = ? AND path = ?").run(copy, path);
    else if (left.length < edits.length)
      db.query("UPDATE edits SET calls = ? WHERE copy = ? AND path = ?").run(JSON.stringify(left), copy, path);
  }
}

/** The edits of the file at a place, or of the files under it, on the live branch of every session. */
export function editsAt({ db, table, archive }: Catalog, place: string): FileEdits[] {
  // One JSON text for each copy: a folder can have tens of thousands of rows, which are slow to fetch one by one.
  // "0" is the character after "/".
  const sql = `SELECT copy, '[' || group_concat('[' || json_quote(path) || ',' || calls || ']') || ']' FROM edits
    WHERE ifnull(place, path) BETWEEN ?1 AND rtrim(?1, '/') || '0'
      AND (ifnull(place, path) = ?1 OR substr(ifnull(place, path), length(rtrim(?1, '/')) + 1, 1) = '/') GROUP BY copy`;
  const byCopy = new Map(db.query(sql).values(place) as [number, string][]);
  const found: FileEdits[] = [];
  for (const row of table.withCopies(byCopy.keys())) {
    const dead = archive.abandoned(row.copy);
    for (const [path, all] of JSON.parse(byCopy.get(row.copy) as string) as [string, StoredEdit[]][]) {
      const edits = dead.length > 0 ? all.filter(([, turn]) => !dead.includes(turn)) : all;
      if (edits.length > 0) found.push({ row, path, edits });
    }
  }
  return found;
}
