import { Database } from "bun:sqlite";
import { READER_VERSION, type Reading } from "../../agents/read";
import { errorCode } from "../../platform/errors";
import type { Host } from "../../platform/host";
import { debug } from "../../platform/log";
import { cachePath } from "../../platform/own-files";
import { isCorruption, openCacheDatabase, removeDatabase } from "../../platform/sqlite";
import type { Overview } from "../../session/model";

const SCHEMA = "CREATE TABLE readings (key TEXT PRIMARY KEY, stamp REAL, summary TEXT, rest TEXT)";

export type StampedSummary = [key: string, stamp: number, overview: Overview];

/** One statement for all of the keys: a statement for each would spend most of its time taking file locks. */
export function stampedSummaries(db: Database, sql: string, keys: string[]): StampedSummary[] {
  const rows = db.query(sql).values(JSON.stringify(keys)) as [string, number, string][];
  return rows.map(([key, stamp, overview]) => [key, stamp, JSON.parse(overview)]);
}

/**
 * What listings have read, so that they need neither read it again nor wait for the index. Any failure here, from
 * damage to a read-only home, only costs the time to read the transcripts.
 */
export class ListingCache {
  private readonly path: string;
  private db: Database | undefined;

  constructor(host: Host) {
    this.path = cachePath(host, "listing.db");
  }

  summaries(keys: string[]): StampedSummary[] {
    const sql = "SELECT readings.key, stamp, summary FROM json_each(?) JOIN readings ON readings.key = value";
    return this.use((db) => stampedSummaries(db, sql, keys)) ?? [];
  }

  /** The last reading, however old. */
  reading(key: string): Reading | undefined {
    return this.use((db) => {
      const sql = "SELECT summary AS overview, rest FROM readings WHERE key = ?";
      const row = db.query<{ overview: string; rest: string }, [string]>(sql).get(key);
      return row ? { overview: JSON.parse(row.overview), ...JSON.parse(row.rest) } : undefined;
    });
  }

  save(entries: { key: string; stamp: number; reading: Reading }[]): void {
    if (entries.length === 0) return;
    this.use((db) => {
      const insert = db.query("INSERT OR REPLACE INTO readings VALUES (?, ?, ?, ?)");
      db.transaction(() => {
        for (const { key, stamp, reading } of entries) {
          const { overview, ...rest } = reading;
          insert.run(key, stamp, JSON.stringify(overview), JSON.stringify(rest));
        }
      }).immediate();
    });
  }

  clear(): void {
    this.use((db) => db.run("DELETE FROM readings"));
  }

  close(): void {
    this.db?.close();
  }

  private use<Result>(work: (db: Database) => Result): Result | undefined {
    try {
      this.db ??= openCacheDatabase(this.path, READER_VERSION, SCHEMA);
      return work(this.db);
    } catch (error) {
      debug("listing cache failed", { code: errorCode(error) });
      this.close();
      if (isCorruption(error) || error instanceof SyntaxError) removeDatabase(this.path);
      this.db = new Database(":memory:");
      this.db.run(SCHEMA);
      return undefined;
    }
  }
}
