// archive.db, which holds the session table and the archive. docs/dev/formats.md describes its tables.
import type { Database } from "bun:sqlite";
import { join } from "node:path";
import { CwError, errorCode, isUnwritable } from "../platform/errors";
import { listDir, statOf } from "../platform/files";
import type { Host } from "../platform/host";
import { dataPath } from "../platform/own-files";
import {
  copyInMemory,
  isCorruption,
  openOwnDatabase,
  openUnwritable,
  SMALL_CACHE,
  schemaVersion,
} from "../platform/sqlite";
import { REDACTOR_VERSION } from "../session/redact";

/** This is the user's data, so a change to any table needs a new version and a migration. */
const VERSION = 2;

export function archivePath(host: Host): string {
  return dataPath(host, "archive.db");
}

/** The damaged archives that a salvage has set aside, oldest first. */
export function damagedArchives({ dataDir }: Host): string[] {
  const names = listDir(dataDir).filter((name) => /^archive\.db\.damaged-\d+$/.test(name));
  return names.sort().map((name) => join(dataDir, name));
}

export function isArchiveDamage(error: unknown): boolean {
  return isCorruption(error) || errorCode(error) === "ERR_ZSTD";
}

/** The archive may hold the only copy of a session, so damage is reported and never repaired by starting over. */
export function explainArchiveError(host: Host, error: unknown): unknown {
  if (!isArchiveDamage(error)) return error;
  return new CwError(
    `the archive ${archivePath(host)} is damaged and has been left as it is`,
    "put back a backup, or run cw index --salvage, which sets it aside and takes from it what is still whole",
  );
}

function prepare(db: Database, host: Host, path: string): Database {
  try {
    db.run(`PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; ${SMALL_CACHE}`);
    // Nearly every run finds the current versions, and starts sooner without the code for the others.
    if (schemaVersion(db) !== VERSION) {
      const { upgrade }: typeof import("./migration") = require("./migration");
      if (schemaVersion(db) < VERSION) upgrade(db, host, VERSION, db.filename === archivePath(host));
      if (schemaVersion(db) > VERSION) throw new CwError(`${path} is from a newer cw`, "run cw update");
    }
    if (db.query(`SELECT 1 FROM identity WHERE redactor < ${REDACTOR_VERSION}`).get()) {
      const { maskOverviews }: typeof import("./archive/masking") = require("./archive/masking");
      maskOverviews(db);
    }
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

/** Gives a copy that can be written, and whose changes do not last. It lacks the originals, which no search needs. */
export function openInMemory(host: Host, path: string = archivePath(host)): Database {
  return prepare(copyInMemory(path, ["originals", "pieces"]), host, path);
}

/** Opens the database, creating or migrating it first. On a disk that cannot be written, it is opened for reading. */
export function openDatabase(host: Host, path: string = archivePath(host)): Database {
  try {
    return prepare(openOwnDatabase(path), host, path);
  } catch (error) {
    if (!isUnwritable(error) || !statOf(path)?.size) throw error;
  }
  try {
    return prepare(openUnwritable(path), host, path);
  } catch (error) {
    if (!isUnwritable(error)) throw error;
    return openInMemory(host, path);
  }
}
