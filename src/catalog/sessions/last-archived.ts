import { existsSync } from "node:fs";
import type { Host } from "../../platform/host";
import type { Overview, Session } from "../../session/model";
import { archivePath, openDatabase } from "../database";
import { readForgotten } from "../forgotten";
import type { Filter } from "./filter";
import { readNames } from "./labels";
import { SessionTable } from "./table";

/**
 * The newest sessions that the archive holds, as they were last read. It takes no catalog, because a hook has no time to
 * load the adapters or to look at their stores.
 */
export function lastArchived(host: Host, filter: Filter, limit: number): (Overview & Pick<Session, "tool" | "id">)[] {
  if (!existsSync(archivePath(host))) return [];
  using db = openDatabase(host);
  const table = new SessionTable(db, host);
  table.hide(readForgotten(host));
  // A store that was indexed under two names has two rows for a session.
  const seen = new Set<string>();
  const rows = table.newest(filter).filter(({ copy, tool, id }) => copy && !seen.has(tool + id) && seen.add(tool + id));
  const names = readNames(host);
  return [...rows.take(limit)].map(({ key, tool, id, overview }) => {
    const stored: Overview = JSON.parse(overview);
    return { ...stored, tool, id, title: names.get(key) ?? stored.title };
  });
}
