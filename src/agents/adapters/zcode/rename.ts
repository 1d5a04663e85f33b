import { Database } from "bun:sqlite";
import { columnsOf } from "../../../platform/sqlite";
import type { Source } from "../../../session/model";

/** `custom` stops the app's titler, in databases new enough to have the column. time_updated stays as it is. */
export function renameZcode(source: Source, title: string): void {
  using db = new Database(source.path, { readwrite: true });
  db.run("PRAGMA busy_timeout = 10000");
  const columns = columnsOf(db, "session");
  const changes = Object.entries({ title, title_source: "custom", time_title_updated: Date.now() }).filter(([name]) =>
    columns.has(name),
  );
  const sql = `UPDATE session SET ${changes.map(([name]) => `${name} = ?`)} WHERE id = ?`;
  db.run(sql, [...changes.map(([, value]) => value), source.id]);
}
