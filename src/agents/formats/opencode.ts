// OpenCode (checked against 1.19.5 and 2.2.5) and Kilo Code use this store. One data folder can hold three generations
// of a session: JSON files under storage/, the 1.x tables, and the 2.x tables. Each upgrade copies the sessions once
// and leaves the originals.
import type { Database } from "bun:sqlite";
import { basename, join } from "node:path";
import { stampOf } from "../../platform/cursor";
import { listDir, readJson, readText } from "../../platform/files";
import { columnsOf, openForeignDatabase } from "../../platform/sqlite";
import type { Source } from "../../session/model";
import { restatesSeed } from "../../session/titles";
import type { Transcript } from "../../session/transcript";
import type { Format } from "../agent";
import { child, type StoreScan, textStamp } from "../kit/scan";
import {
  type MessageV1,
  type MessageV2,
  type Part,
  readMessageV1,
  readMessageV2,
  readUsage,
} from "./opencode-messages";

export const openCodeFormat: Format = {
  revision: 0,
  injected: {
    refusal:
      /^The user rejected permission to use this specific tool call(?: with the following feedback:(?<feedback>[\s\S]*))?/,
    launch: /^<task id="[^"]*" state="running">/,
  },
};

export type SessionTable = "session" | "session_v2";

export interface SessionRow {
  directory?: string;
  title?: string | null;
  parent_id?: string | null;
  fork_session_id?: string | null;
  time_created?: number;
  time_updated: number;
  time_archived?: number | null;
  revert?: string | null;
  permission?: string | null;
}

interface SessionFile {
  directory?: string;
  title?: string;
  parentID?: string;
  time?: { created?: number; updated?: number; archived?: number };
  revert?: unknown;
}

/** Rows are written all through a turn, and `time_updated` only now and then. */
const LAST_ROW: Record<SessionTable, string> = {
  session: "SELECT max(rowid) FROM part WHERE session_id = s.id",
  session_v2: "SELECT max(seq) FROM session_message WHERE session_id = s.id",
};

const PLACEHOLDER_TITLE = /^(?:New|Child) session - \d{4}-/;

export function sessionTables(db: Database): SessionTable[] {
  return (["session", "session_v2"] as const).filter((table) => columnsOf(db, table).size > 0);
}

/**
 * The upgrade time is when 2.x copied the 1.x sessions, or 0. A 1.x row that has not changed since then is only a
 * leftover: if its copy is gone, the session was deleted.
 */
export function upgradeTime(db: Database): number {
  if (!columnsOf(db, "kv").has("time_created")) return 0;
  const sql = "SELECT time_created AS time FROM kv WHERE key = 'migration.v1-v2' AND value LIKE '%completed%'";
  return db.query<{ time: number }, []>(sql).get()?.time ?? 0;
}

/** A session may have a row in each table. The current one comes first: the later, or 2.x's when they are level. */
export function sessionRows(db: Database, id: string): (SessionRow & { table: SessionTable })[] {
  const rows = sessionTables(db).flatMap((table) => {
    const row = db.query<SessionRow, [string]>(`SELECT * FROM ${table} WHERE id = ?`).get(id);
    return row ? [{ ...row, table }] : [];
  });
  return rows.reverse().sort((a, b) => b.time_updated - a.time_updated);
}

/** The result has every id in the database, deleted leftovers included. */
function discoverDatabase(scan: StoreScan, path: string): string[] {
  using db = openForeignDatabase(path);
  const tables = sessionTables(db);
  if (tables.length === 0) throw new Error("it has no session table");
  const counted = columnsOf(db, "event_sequence").has("seq");
  const upgraded = upgradeTime(db);
  const ids: string[] = [];
  const current = new Map<string, Omit<Source, "tool" | "root">>();
  for (const table of tables) {
    const events = counted ? "SELECT seq FROM event_sequence WHERE aggregate_id = s.id" : "NULL";
    // Renaming, archiving and undoing need not move time_updated.
    const columns = columnsOf(db, table);
    const state = ["title", "directory", "time_archived", "revert"].filter((name) => columns.has(name));
    const sql = `SELECT id, parent_id, time_updated, json_array(${state}, coalesce((${events}), (${LAST_ROW[table]})))
                 FROM ${table} AS s`;
    for (const [id, parent, mtime, text] of db.query(sql).values() as [string, string | null, number, string][]) {
      ids.push(id);
      if (mtime < (table === "session" ? upgraded : (current.get(id)?.mtime ?? 0))) continue;
      current.set(id, { id, path, stamp: mtime + textStamp(text), mtime, size: 0, parent: parent ?? undefined });
    }
  }
  // A session's own size could only be had by reading its rows.
  const size = Math.ceil((scan.stat(path)?.size ?? 0) / current.size);
  for (const source of current.values()) scan.add({ ...source, size });
  return ids;
}

function discoverFiles(scan: StoreScan, copied: Set<string>): void {
  const projects = join(scan.root, "storage", "session");
  for (const project of scan.list(projects)) {
    for (const name of scan.list(child(projects, project))) {
      const id = basename(name, ".json");
      const source = id !== name && !copied.has(id) && scan.addFile(id, join(projects, project, name));
      if (source) source.stamp += stampOf(scan.stat(join(scan.root, "storage", "message", id)));
    }
  }
}

/** The root is a data folder, with a database for each release channel, or else one database. */
export function discoverOpenCode(scan: StoreScan): void {
  const databases = scan.stat(scan.root)?.isFile()
    ? [scan.root]
    : scan.list(scan.root).flatMap((name) => (name.endsWith(".db") ? child(scan.root, name) : []));
  const copied = databases.flatMap((path) => scan.attempt(path, () => discoverDatabase(scan, path)) ?? []);
  discoverFiles(scan, new Set(copied));
}

export function isInDatabase(source: Source): boolean {
  return !source.path.endsWith(".json");
}

/** A run in a database has its parent from the scan. One in the JSON layout names it in its own file. */
export async function openCodeParent(source: Source): Promise<string | undefined> {
  return isInDatabase(source) ? undefined : readJson<SessionFile>(source.path)?.parentID;
}

/** The result is the id of the first message that an undo has hidden. The rows stay until the next prompt. */
function readSession(out: Transcript, row: SessionRow): string | undefined {
  const { facts } = out;
  Object.assign(facts, { cwd: row.directory, started: row.time_created, archived: Boolean(row.time_archived) });
  // A title that the user gave looks like one that a model did.
  if (!PLACEHOLDER_TITLE.test(row.title ?? "")) facts.name = row.title ?? undefined;
  if (row.parent_id) out.subagentOf(row.parent_id);
  // `opencode run` has nobody to ask, and denies its sessions the tool for that.
  else out.sentByScript(/"permission":"question"[^}]*"deny"/.test(row.permission ?? ""));
  return row.revert ? out.parseRow<{ messageID?: string }>(row.revert)?.messageID : undefined;
}

function readTablesV1(db: Database, id: string, out: Transcript, undone: string | undefined): void {
  const messages = db.query<{ id: string; data: string }, [string]>(
    "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id",
  );
  const parts = db.query<{ data: string }, [string]>("SELECT data FROM part WHERE message_id = ? ORDER BY id");
  let hidden = false;
  for (const row of messages.iterate(id)) {
    const info = out.parseRow<MessageV1>(row.data) ?? {};
    readUsage(out, info, info.modelID);
    hidden ||= row.id === undone;
    if (hidden) continue;
    const parsed = parts.all(row.id).flatMap((part) => out.parseRow<Part>(part.data) ?? []);
    readMessageV1(out, info, parsed);
  }
}

function readTablesV2(db: Database, id: string, out: Transcript, undone: string | undefined): void {
  const messages = db.query<{ id: string; type: string; data: string }, [string]>(
    "SELECT id, type, data FROM session_message WHERE session_id = ? ORDER BY seq",
  );
  let hidden = false;
  for (const row of messages.iterate(id)) {
    const message = out.parseRow<MessageV2>(row.data) ?? {};
    readUsage(out, message, message.model?.id);
    hidden ||= row.id === undone;
    if (!hidden) readMessageV2(out, row.type, message);
  }
}

/** The upgrade to 2.x copies a compaction without its tokens. */
function readUsageBeforeUpgrade(db: Database, id: string, out: Transcript): void {
  const messages = db.query<{ data: string }, [string]>("SELECT data FROM message WHERE session_id = ?");
  for (const { data } of messages.all(id)) {
    const info = out.parseRow<MessageV1>(data) ?? {};
    readUsage(out, info, info.modelID);
  }
}

function readDatabase({ path, id }: Source, out: Transcript): void {
  using db = openForeignDatabase(path);
  const [row, older] = sessionRows(db, id);
  if (!row) throw new Error(`session ${id} is no longer in it`);
  if (older?.table === "session") readUsageBeforeUpgrade(db, id, out);
  (row.table === "session" ? readTablesV1 : readTablesV2)(db, id, out, readSession(out, row));
  if (row.fork_session_id) out.facts.origin = { kind: "fork", id: row.fork_session_id };
}

/** The names in one of storage/'s folders sort in the order written. */
export function storedFiles(root: string, kind: "message" | "part", owner: string): string[] {
  const folder = join(root, "storage", kind, owner);
  return listDir(folder)
    .filter((name) => name.endsWith(".json"))
    .sort()
    .map((name) => child(folder, name));
}

function readFiles({ root, path, id }: Source, out: Transcript): void {
  const { directory, title, parentID, time = {}, revert } = readJson<SessionFile>(path) ?? {};
  const times = { time_created: time.created, time_updated: time.updated ?? 0, time_archived: time.archived };
  const undone = readSession(out, { directory, title, parent_id: parentID, revert: JSON.stringify(revert), ...times });
  const parse = <Shape>(file: string): Shape | undefined => out.parseRow<Shape>(readText(file) ?? "");
  let hidden = false;
  for (const file of storedFiles(root, "message", id)) {
    const messageId = basename(file, ".json");
    const info = parse<MessageV1>(file) ?? {};
    readUsage(out, info, info.modelID);
    hidden ||= messageId === undone;
    if (hidden) continue;
    const parts = storedFiles(root, "part", messageId).flatMap((part) => parse<Part>(part) ?? []);
    readMessageV1(out, info, parts);
  }
}

export async function readOpenCode(source: Source, out: Transcript): Promise<void> {
  (isInDatabase(source) ? readDatabase : readFiles)(source, out);
  // A handoff usually takes its source's title. This title may be the user's, so it is kept and marked instead.
  const { seeded, name } = out.facts;
  if (seeded && name && !restatesSeed(name)) out.facts.name = `(handoff) ${name.replace(/^\(handoff\) /, "")}`;
}
