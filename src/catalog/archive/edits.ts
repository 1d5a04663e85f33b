// The archive's `edits` table: which files each copy edited, so that no transcript is unpacked to find out.
import type { Archive } from "./archive";

/** `seq` is the call's place in its copy. `mark` is the same in every fork that holds the call. */
export type StoredEdit = [seq: number, turn: number, time: number, added: number, removed: number, mark: number];

export interface EditBatch {
  /** `place` is where the file is in its project's main checkout, worked out while its worktree may still exist. */
  files: { path: string; place: string; edits: StoredEdit[] }[];
  /** The `seq` of each edit, of this batch or an earlier one, that turned out to have failed. */
  failed: number[];
}

/** One copy's edits of one file. */
export interface FileEdits {
  copy: number;
  path: string;
  edits: StoredEdit[];
}

export interface EditedFile {
  path: string;
  edits: number;
  added: number;
  removed: number;
  /** The time of the last edit; 0 when the store records none. */
  last: number;
}

type Row = [copy: number, path: string, edits: string];

export function saveEdits({ db }: Archive, copy: number, { files, failed }: EditBatch): void {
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

/** The edits on the live branch among those that a condition selects. */
function liveEdits(archive: Archive, condition: string, value: string): FileEdits[] {
  // One JSON text for each copy: a folder can have tens of thousands of rows, which are slow to fetch one by one.
  const sql = `SELECT copy, '[' || group_concat('[' || json_quote(path) || ',' || calls || ']') || ']'
               FROM edits WHERE ${condition} GROUP BY copy`;
  const found: FileEdits[] = [];
  for (const [copy, files] of archive.db.query(sql).values(value) as [number, string][]) {
    const dead = archive.abandoned(copy);
    for (const [path, all] of JSON.parse(files) as [string, StoredEdit[]][]) {
      const edits = dead.length > 0 ? all.filter(([, turn]) => !dead.includes(turn)) : all;
      if (edits.length > 0) found.push({ copy, path, edits });
    }
  }
  return found;
}

/** The edits of the file at a place, or of the files under it, in every copy, previous ones included. */
export function editsAt(archive: Archive, place: string): FileEdits[] {
  // "0" is the character after "/".
  const under = "ifnull(place, path) BETWEEN ?1 AND rtrim(?1, '/') || '0'";
  const named = "(ifnull(place, path) = ?1 OR substr(ifnull(place, path), length(rtrim(?1, '/')) + 1, 1) = '/')";
  return liveEdits(archive, `${under} AND ${named}`, place);
}

/** The files that a session itself edited, as it named them and as of its last archiving; the latest edited first. */
export function editedFiles(archive: Archive, key: string): EditedFile[] {
  const lastSeq = ({ edits }: FileEdits): number => edits.at(-1)?.[0] ?? 0;
  return liveEdits(archive, "copy = (SELECT copy FROM sessions WHERE key = ?)", key)
    .sort((a, b) => lastSeq(b) - lastSeq(a))
    .map(({ path, edits }) => ({
      path,
      edits: edits.length,
      added: edits.reduce((sum, edit) => sum + edit[3], 0),
      removed: edits.reduce((sum, edit) => sum + edit[4], 0),
      last: edits.at(-1)?.[2] ?? 0,
    }));
}
