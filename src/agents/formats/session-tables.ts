// Goose, Crush and Devin each have a `sessions` table, and a table of messages that name their session.
import type { Database } from "bun:sqlite";
import { columnsOf, openForeignDatabase } from "../../platform/sqlite";
import { storedTime } from "../kit/documents";
import { type StoreScan, textStamp } from "../kit/scan";

export interface SessionTables {
  /** `updated` is the column of a session's last change. The `state` columns can change without it, or be missing. */
  updated: string;
  state: string[];
  /** This SQL expression gives the id of a subagent run's parent, in a database that has the columns. */
  parent?: { sql: string; columns: string[] };
  /** `messages` names a table, and `time` and `content` name two of its columns. */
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

/** A message's size is guessed, for progress, because measuring it would mean reading the rows. */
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
