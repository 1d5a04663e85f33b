import { Database } from "bun:sqlite";
import { join } from "node:path";
import { READER_VERSION, type Reading } from "../agents/read";
import { errorCode } from "../platform/errors";
import type { Host } from "../platform/host";
import { debug } from "../platform/log";
import { isCorruption, openCacheDatabase, removeDatabase } from "../platform/sqlite";
import type { Summary } from "../session/model";

const SCHEMA = "CREATE TABLE readings (key TEXT PRIMARY KEY, stamp REAL, summary TEXT, rest TEXT)";

/**
 * What listings have read, so that they need neither read it again nor wait for the index. Any failure here, from
 * damage to a read-only home, only costs the time to read the transcripts.
 */
export class ListingCache {
  private readonly path: string;
  private db: Database | undefined;

  constructor(host: Host) {
    this.path = join(host.cacheDir, "listing.db");
  }

  summary(key: string, stamp: number): Summary | undefined {
    return this.use((db) => {
      const sql = "SELECT summary FROM readings WHERE key = ? AND stamp = ?";
      const row = db.query<{ summary: string }, [string, number]>(sql).get(key, stamp);
      return row ? JSON.parse(row.summary) : undefined;
    });
  }

  /** The last reading, however old. */
  reading(key: string): Reading | undefined {
    return this.use((db) => {
      const sql = "SELECT summary, rest FROM readings WHERE key = ?";
      const row = db.query<{ summary: string; rest: string }, [string]>(sql).get(key);
      return row ? { summary: JSON.parse(row.summary), ...JSON.parse(row.rest) } : undefined;
    });
  }

  save(entries: { key: string; stamp: number; reading: Reading }[]): void {
    if (entries.length === 0) return;
    this.use((db) => {
      const insert = db.query("INSERT OR REPLACE INTO readings VALUES (?, ?, ?, ?)");
      db.transaction(() => {
        for (const { key, stamp, reading } of entries) {
          const { summary, ...rest } = reading;
          insert.run(key, stamp, JSON.stringify(summary), JSON.stringify(rest));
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
