import type { Database } from "bun:sqlite";
import { columnsOf, openForeignDatabase } from "../../../platform/sqlite";
import type { Source } from "../../../session/model";
import type { Transcript } from "../../../session/transcript";
import type { Part as OpenCodePart } from "../../formats/opencode-messages";
import { sessionRow } from "../../formats/session-tables";
import { type StoreScan, textStamp } from "../../kit/scan";
import { readUsage } from "./usage";

interface SessionRow {
  id: string;
  directory: string;
  title: string;
  title_source?: string;
  time_created: number;
  time_updated: number | null;
  time_archived?: number | null;
  parent_id?: string | null;
  task_type?: string;
  revert?: string | null;
}

interface MessageData {
  role?: string;
  time?: { created?: number };
  synthetic?: boolean;
  visibility?: string;
  summary?: unknown;
  semantics?: { origin?: string; kind?: string };
  modelId?: string;
  modelID?: string;
}

type Part = OpenCodePart & { blockIndex?: number };

/** A session's size is guessed, for progress, because measuring it would mean reading its rows. */
const NOMINAL_BYTES = 200_000;

/** parent_id is set on the user's own forks too, which only task_type tells apart. */
function isSubagent({ task_type, parent_id }: SessionRow): boolean {
  return task_type ? String(task_type).endsWith("_child") : Boolean(parent_id);
}

export function discoverZcode(scan: StoreScan): void {
  using db = openForeignDatabase(scan.root);
  const columns = columnsOf(db, "session");
  if (columns.size === 0) throw new Error("it has no session table");
  // Columns arrived by migration. Renaming, archiving and rewinding need not move time_updated.
  const state = ["title", "title_source", "directory", "time_archived", "revert"].filter((name) => columns.has(name));
  const identity = ["id", "parent_id", "task_type"].filter((name) => columns.has(name));
  const sql = `SELECT ${identity}, coalesce(time_updated, time_created) AS mtime, json_array(${state}) AS state
    FROM session ${columns.has("time_deleted") ? "WHERE time_deleted IS NULL" : ""}`;
  for (const row of db.query<SessionRow & { mtime: number; state: string }, []>(sql).all()) {
    const { id, mtime } = row;
    const hints = row.parent_id && isSubagent(row) ? { parent: row.parent_id } : undefined;
    scan.add({ id, path: scan.root, stamp: mtime + textStamp(row.state), mtime, size: NOMINAL_BYTES, hints });
  }
}

function rowOrder(db: Database, table: string): string {
  return `ORDER BY ${columnsOf(db, table).has("sequence") ? "sequence NULLS LAST, " : ""}time_created, rowid`;
}

/** Rewound messages stay in the table. The live ones are those kept, and those after the cut. */
function liveMessages<Row extends { id: string }>(rows: Row[], revert: string | null | undefined): Row[] {
  const { keptMessageIDs, branchCutAfterMessageID } = JSON.parse(revert || "{}") ?? {};
  if (!Array.isArray(keptMessageIDs)) return rows;
  const kept = new Set(keptMessageIDs);
  const cut = rows.findIndex((row) => row.id === branchCutAfterMessageID);
  return rows.filter((row, index) => kept.has(row.id) || (cut >= 0 && index > cut));
}

function readMessage(out: Transcript, message: MessageData, parts: Part[], time: number): void {
  const texts = parts.filter((part) => part.type === "text" && !part.synthetic);
  const origin = message.semantics?.origin;
  const typed = origin ? origin === "real_user" : !message.synthetic && message.visibility !== "model-only";
  const isSubagentTask = out.facts.hidden && !out.branches.current.topic;
  if (message.summary === true || message.semantics?.kind === "compact_summary") out.recap(texts, time);
  else if (message.role === "assistant") readReply(out, message, parts, time);
  else if (typed || isSubagentTask) out.prompt(texts, time);
}

function readReply(out: Transcript, message: MessageData, parts: Part[], time: number): void {
  out.facts.model = message.modelId ?? message.modelID ?? out.facts.model;
  if (parts.every((part) => part.blockIndex !== undefined))
    parts.sort((a, b) => (a.blockIndex ?? 0) - (b.blockIndex ?? 0));
  for (const { type, text, synthetic, tool, callID, state = {} } of parts) {
    if (type === "text" && !synthetic) out.reply(text, time);
    if (type !== "tool") continue;
    out.call(tool, state.input, time, callID);
    const failed = state.status === "error";
    if (failed || state.status === "completed")
      out.result(state.output ?? state.error, time, { callId: callID, failed });
  }
}

export async function readZcode(source: Source, out: Transcript): Promise<void> {
  using db = openForeignDatabase(source.path);
  const session = sessionRow<SessionRow>(db, source.id, "session");
  if (isSubagent(session)) out.subagentOf(session.parent_id);
  Object.assign(out.facts, {
    cwd: session.directory,
    started: session.time_created,
    archived: Boolean(session.time_archived),
    [session.title_source === "custom" ? "name" : "autoTitle"]: session.title_source === "default" ? "" : session.title,
  });

  const messages = db.query<{ id: string; time_created: number; data: string }, [string]>(
    `SELECT id, time_created, data FROM message WHERE session_id = ? ${rowOrder(db, "message")}`,
  );
  const parts = db.query<{ data: string }, [string]>(
    `SELECT data FROM part WHERE message_id = ? ${rowOrder(db, "part")}`,
  );
  const rows = messages.all(source.id);
  readUsage(out, db, source.id, rows);
  for (const row of liveMessages(rows, session.revert)) {
    const parsed = parts.all(row.id).flatMap((part) => out.parseRow<Part>(part.data) ?? []);
    const message = out.parseRow<MessageData>(row.data);
    if (message) readMessage(out, message, parsed, message.time?.created ?? row.time_created);
  }
}
