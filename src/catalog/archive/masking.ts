// What an earlier redactor masked is masked again: overviews as soon as the archive is opened, and messages by a refresh.
import type { Database } from "bun:sqlite";
import { writeWithin } from "../../platform/sqlite";
import type { Overview } from "../../session/model";
import { REDACTOR_VERSION } from "../../session/redact";
import { maskOverview, sanitize, sanitizeMessage } from "../../session/text";
import type { Archive } from "./archive";
import { DIALOGUE, decodeBlock, encodeBlock, SET_ASIDE, TOOLS } from "./blocks";

/** Another cw may be doing the same, which takes a second for each 10,000 sessions. */
const WAIT_MS = 120e3;

/** A damaged overview is left for whoever reads it to report. */
function maskedOverviews(db: Database, table: "sessions" | "copies"): [id: number, overview: Overview][] {
  const rows = db.query(`SELECT rowid, overview FROM ${table} WHERE json_valid(overview)`).values() as [
    number,
    string,
  ][];
  return rows.map(([id, json]) => [id, maskOverview(JSON.parse(json))]);
}

/** A listing shows overviews without a refresh. The new token has the index start afresh, without the old words. */
export function maskOverviews(db: Database): void {
  writeWithin(db, WAIT_MS, () => {
    const renew = `UPDATE identity SET token = hex(randomblob(16)), redactor = ?1 WHERE redactor < ?1`;
    if (db.run(renew, [REDACTOR_VERSION]).changes === 0) return;
    const saveRow = db.query(
      "UPDATE sessions SET title = ?, branch = ?, overview = ?, checkpoint = NULL WHERE rowid = ?",
    );
    for (const [id, overview] of maskedOverviews(db, "sessions"))
      saveRow.run(overview.title, overview.branch, JSON.stringify(overview), id);
    const saveCopy = db.query("UPDATE copies SET overview = ? WHERE id = ?");
    for (const [id, overview] of maskedOverviews(db, "copies")) saveCopy.run(JSON.stringify(overview), id);
  });
}

/** Overwrites a copy's text. Its blocks keep their ids, which is sound only because the index has none of them. */
export function maskCopy(db: Database, archive: Archive, copy: number): void {
  for (const id of [...archive.blockIds(copy, DIALOGUE), ...archive.blockIds(copy, TOOLS)]) {
    const messages = decodeBlock(archive.blockData(id) as Uint8Array);
    const masked = messages.map((message) => ({ ...message, ...sanitizeMessage(message) }));
    if (!Bun.deepEquals(masked, messages)) db.run("UPDATE blocks SET data = ? WHERE id = ?", [encodeBlock(masked), id]);
  }
  // A damaged block cannot be masked, and its row is all that is needed to report it.
  db.run(`UPDATE blocks SET data = x'' WHERE copy = ? AND lane = ${SET_ASIDE}`, [copy]);
  for (const path of db.query("SELECT path FROM edits WHERE copy = ?").values(copy).flat() as string[]) {
    const rename = db.query("UPDATE OR REPLACE edits SET path = ?, place = NULL WHERE copy = ? AND path = ?");
    if (sanitize(path) !== path) rename.run(sanitize(path), copy, path);
  }
  // The checkpoint quotes prompts, and no reader would carry on from one of another version.
  archive.saveProgress(copy, { ...archive.progress(copy), checkpoint: null });
  const overview = JSON.stringify(maskOverview(archive.copy(copy).overview));
  db.run("UPDATE copies SET overview = ?, redactor = ? WHERE id = ?", [overview, REDACTOR_VERSION, copy]);
}
