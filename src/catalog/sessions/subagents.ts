import type { ArchiveRow } from "../archive/archive";

const MAX_SUBAGENT_DEPTH = 8;

/** The session that a subagent's work counts for; any other session's own row. `rows` are by key. */
export function topmostRow(rows: Map<string, ArchiveRow>, own: ArchiveRow): ArchiveRow {
  let row = own;
  for (let depth = 0; row.hidden === "subagent" && depth < MAX_SUBAGENT_DEPTH; depth++) {
    row = rows.get(row.key.slice(0, -row.id.length) + row.parent) ?? row;
  }
  return row;
}
