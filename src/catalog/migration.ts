import type { Database } from "bun:sqlite";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { unlessUnwritable } from "../platform/errors";
import { expandPath, type Host } from "../platform/host";
import { removeDatabase } from "../platform/sqlite";
import type { Source } from "../session/model";
import { type Request, saveUsage, summarizeRequests, USAGE_TABLES } from "./archive/usage";
import { SESSION_TABLE, SessionTable } from "./sessions/table";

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
    requests.push(request);
  }
  return requests as Request[];
}

/** Fills the session table from the current copies, and sums their requests by day. Blocks and edits stay as they are. */
export function migrateFromVersion1(db: Database, host: Host): void {
  const current = db
    .query("SELECT copy, stamp, summary, source FROM sessions JOIN copies ON copies.id = copy")
    .values() as [number, number, string, string][];
  const usage = db.query("SELECT * FROM usage").values() as [number, string, Uint8Array, string][];
  db.run(`DROP TABLE sessions; DROP TABLE usage; DROP TABLE forgotten;
          ALTER TABLE copies RENAME COLUMN summary TO overview;
          ${SESSION_TABLE}; ${USAGE_TABLES}`);
  const table = new SessionTable(db, host);
  for (const [copy, stamp, overview, stored] of current) {
    const source: Source = JSON.parse(stored);
    table.save({ ...source, root: expandPath(host, source.root), stamp }, { overview: JSON.parse(overview) }, copy);
  }
  for (const [copy, model, requests, costs] of usage) {
    const days = summarizeRequests(model, decodeRequests(requests));
    const totals = (Bun.JSONL.parse(costs) as [number, number, number, number][]).map(
      ([series, after, time, total]) => ({ model, series, after, time, total }),
    );
    saveUsage(db, copy, { days, totals });
  }
}

/** cw 0.1.0 kept titles and prompts in these caches, where `cw forget` would no longer reach them. */
export function removeOldCaches({ cacheDir }: Host): void {
  unlessUnwritable(() => {
    removeDatabase(join(cacheDir, "listing.db"));
    rmSync(join(cacheDir, "recent.json"), { force: true });
  });
}
