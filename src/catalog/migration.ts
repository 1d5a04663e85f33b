import type { Database } from "bun:sqlite";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { unlessUnwritable } from "../platform/errors";
import { expandPath, type Host } from "../platform/host";
import { corruptionError, removeDatabase, schemaVersion, writeWithin } from "../platform/sqlite";
import type { Source } from "../session/model";
import { parseIfValid } from "../session/text";
import { ARCHIVE_TABLES, KEEPING_TABLES } from "./archive/archive";
import { type Request, saveUsage, summarizeRequests, USAGE_TABLES } from "./archive/usage";
import { addForgotten, keysInOldArchive } from "./forgotten";
import { SESSION_TABLE, SessionTable } from "./sessions/table";

/** Another cw may be migrating, which takes a few seconds for each 10,000 sessions. */
const MIGRATION_WAIT_MS = 120e3;

/** Version 1 gave each request a 6-byte mark, a 4-byte time and five LEB128 numbers. */
function decodeRequests(stored: Uint8Array): Request[] {
  const bytes = Buffer.from(stored);
  const requests: number[][] = [];
  for (let at = 0; at + 10 < bytes.length; ) {
    const request = [bytes.readUIntLE(at, 6), bytes.readUInt32LE(at + 6)];
    for (at += 10; request.length < 7; ) {
      let count = 0;
      for (let scale = 1, byte = 128; byte > 127; scale *= 128) {
        byte = bytes[at++] ?? 0;
        count += (byte & 127) * scale;
      }
      request.push(count);
    }
    requests.push([...request, 0]);
  }
  return requests as Request[];
}

type OldUsage = [copy: number, model: string, requests: Uint8Array, costs: string];

export function convertUsage(db: Database, [copy, model, requests, costs]: OldUsage): void {
  const days = summarizeRequests(model, decodeRequests(requests));
  const totals = (Bun.JSONL.parseChunk(`${costs}\n`).values as [number, number, number, number][]).map(
    ([series, after, time, total]) => ({ model, series, after, time, total, since: 0 }),
  );
  saveUsage(db, copy, { days, totals });
}

/** SQLite cannot see damage inside a value, and a JSON parser's message would quote a session. */
function parseStored<Value>(json: string): Value {
  const value = parseIfValid<Value>(json);
  if (!value) throw corruptionError("the archive");
  return value;
}

/** Fills the session table from the current copies, and sums their requests by day. Blocks and edits stay as they are. */
function migrateFromVersion1(db: Database, host: Host): void {
  const current = db
    .query("SELECT copy, stamp, summary, source FROM sessions JOIN copies ON copies.id = copy")
    .values() as [number, number, string, string][];
  const usage = db.query("SELECT * FROM usage").values() as OldUsage[];
  db.run(`DROP TABLE sessions; DROP TABLE usage; DROP TABLE forgotten;
          ALTER TABLE copies RENAME COLUMN summary TO overview;
          ${SESSION_TABLE}; ${USAGE_TABLES}; ${KEEPING_TABLES}`);
  const table = new SessionTable(db, host);
  for (const [copy, stamp, overview, stored] of current) {
    const source: Source = parseStored(stored);
    table.save({ ...source, root: expandPath(host, source.root), stamp }, { overview: parseStored(overview) }, copy);
  }
  for (const row of usage) convertUsage(db, row);
}

/** cw 0.1.0 kept titles and prompts in these caches, where `cw forget` would no longer reach them. */
function removeOldCaches({ cacheDir }: Host): void {
  unlessUnwritable(() => {
    removeDatabase(join(cacheDir, "listing.db"));
    rmSync(join(cacheDir, "recent.json"), { force: true });
  });
}

/**
 * Creates or migrates a database in one transaction, so a kill leaves the earlier version whole, and of several processes
 * only one does the work. `isOwn` is false for a copy in memory and for an archive in the trash.
 */
export function upgrade(db: Database, host: Host, version: number, isOwn: boolean): void {
  if (schemaVersion(db) === 0) db.run("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL");
  writeWithin(db, MIGRATION_WAIT_MS, () => {
    const found = schemaVersion(db);
    if (isOwn && found < version) {
      addForgotten(host, keysInOldArchive(db) ?? [], { rest: found === 1 });
      removeOldCaches(host);
    }
    if (found === 0) db.run([SESSION_TABLE, ARCHIVE_TABLES, USAGE_TABLES].join(";"));
    if (found === 1) migrateFromVersion1(db, host);
    if (found < version) db.run(`PRAGMA user_version = ${version}`);
  });
}
