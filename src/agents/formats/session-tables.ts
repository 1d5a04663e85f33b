// The layout that Goose, Crush and Devin share: a `sessions` table, and a table of messages that name their session.
import type { Database } from "bun:sqlite";
import { columnsOf, openForeignDatabase } from "../../platform/sqlite";
import { storedTime } from "../kit/documents";
import { type StoreScan, textStamp } from "../kit/scan";

export interface SessionTables {
  /** The session's column for its last change, and those that can change without it. Missing ones are passed over. */
  updated: string;
  state: string[];
  /** An SQL expression for the id of a subagent run's parent, and the columns that it needs, which came late. */
  parent?: { sql: string; columns: string[] };
  /** The table of messages, with its columns for a message's time and content. */
  messages: string;
  time: string;
  content: string;
}

interface SessionState {
  id: string;
  state: string;
  parent: string | null;
  updated: unknown;
  lastTime: unknown;
  count: number | null;
}

/** A guess, for progress; the real size would mean reading the rows. */
const NOMINAL_MESSAGE_BYTES = 2000;

export function discoverSessionTables(scan: StoreScan, path: string, tables: SessionTables): void {
  scan.addShared(path, () => {
    using db = openForeignDatabase(path);
    const columns = columnsOf(db, "sessions");
    const state = tables.state.filter((name) => columns.has(name)).map((name) => `s.${name}`);
    const parentId = tables.parent?.columns.every((name) => columns.has(name)) ? tables.parent.sql : "NULL";
    // Times are whole seconds, and the last message grows in place while it streams, so its length is in the stamp.
    const sql = `
      SELECT s.id, s.${tables.updated} AS updated, m.${tables.time} AS lastTime, count, ${parentId} AS parent,
        json_array(${[...state, "count", "last", `length(m.${tables.content})`]}) AS state
      FROM sessions s
      LEFT JOIN (SELECT session_id, count(*) AS count, max(rowid) AS last FROM ${tables.messages} GROUP BY 1) totals
        ON totals.session_id = s.id
      LEFT JOIN ${tables.messages} m ON m.rowid = last`;
    return db
      .query<SessionState, []>(sql)
      .all()
      .map(({ id, state, updated, lastTime, count, parent }) => {
        const mtime = Math.max(storedTime(updated), storedTime(lastTime));
        const size = (count ?? 0) * NOMINAL_MESSAGE_BYTES;
        return { id: String(id), stamp: mtime + textStamp(state), mtime, size, hints: parent ? { parent } : undefined };
      });
  });
}

export function sessionRow<Row>(db: Database, id: string, table = "sessions"): Row {
  const row = db.query<Row, [string]>(`SELECT * FROM ${table} WHERE id = ?`).get(id);
  if (!row) throw new Error(`session ${id} is no longer in it`);
  return row;
}
