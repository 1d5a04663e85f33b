// archive.db, which holds the session table and the archive. docs/dev/formats.md describes its tables.
import type { Database } from "bun:sqlite";
import { CwError, errorCode, isUnwritable } from "../platform/errors";
import { statOf } from "../platform/files";
import type { Host } from "../platform/host";
import { dataPath } from "../platform/own-files";
import {
  copyInMemory,
  isCorruption,
  openOwnDatabase,
  openUnwritable,
  schemaVersion,
  writeWithin,
} from "../platform/sqlite";
import { ARCHIVE_TABLES } from "./archive/archive";
import { USAGE_TABLES } from "./archive/usage";
import { addForgotten, keysInOldArchive } from "./forgotten";
import { migrateFromVersion1, removeOldCaches } from "./migration";
import { SESSION_TABLE } from "./sessions/table";

/** This is the user's data, so a change to any table needs a new version and a migration. */
const VERSION = 2;
/** Another cw may be migrating, which takes a few seconds for each 10,000 sessions. */
const MIGRATION_WAIT_MS = 120e3;

export function archivePath(host: Host): string {
  return dataPath(host, "archive.db");
}

export function isArchiveDamage(error: unknown): boolean {
  return isCorruption(error) || errorCode(error) === "ERR_ZSTD";
}

/** The archive may hold the only copy of a session, so damage is reported and never repaired by starting over. */
export function explainArchiveError(host: Host, error: unknown): unknown {
  if (!isArchiveDamage(error)) return error;
  return new CwError(
    `the archive ${archivePath(host)} is damaged and has been left as it is`,
    "put back a backup, or move it away (it may hold sessions that their agents have deleted) and run cw index",
  );
}

/** One transaction does it all, so a kill leaves the earlier version whole, and of several processes only one works. */
function upgrade(db: Database, host: Host): void {
  // A copy in memory and the part of an archive that is in the trash say nothing of cw's other files.
  const isOwn = db.filename === archivePath(host);
  if (schemaVersion(db) === 0) db.run("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL");
  writeWithin(db, MIGRATION_WAIT_MS, () => {
    const found = schemaVersion(db);
    if (isOwn && found < VERSION) {
      addForgotten(host, keysInOldArchive(db) ?? [], { rest: found === 1 });
      removeOldCaches(host);
    }
    if (found === 0) db.run([SESSION_TABLE, ARCHIVE_TABLES, USAGE_TABLES].join(";"));
    if (found === 1) migrateFromVersion1(db, host);
    if (found < VERSION) db.run(`PRAGMA user_version = ${VERSION}`);
  });
}

function prepare(db: Database, host: Host, path: string): Database {
  try {
    db.run("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON");
    if (schemaVersion(db) < VERSION) upgrade(db, host);
    if (schemaVersion(db) > VERSION) throw new CwError(`${path} is from a newer cw`, "run cw update");
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

/** Gives a copy that can be written, and whose changes do not last. */
export function openInMemory(host: Host, path: string = archivePath(host)): Database {
  return prepare(copyInMemory(path), host, path);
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
