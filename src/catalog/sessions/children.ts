import type { Session } from "../../session/model";
import type { Catalog } from "../catalog";
import { type Entry, readSessions } from "./overviews";

/** A subagent that works in the background may go on after its parent's last word. */
const OUTLIVES_PARENT_MS = 86400e3;

/**
 * Adds the ids of each session's subagent runs, live or kept. Most stores show a run's parent by its place. For the
 * others, the transcripts that the archive lacks and that were written while one of these sessions lasted are read.
 */
export async function withChildren(catalog: Catalog, sessions: Session[]): Promise<Session[]> {
  if (sessions.length === 0) return sessions;
  const children = new Map(sessions.map(({ key }) => [key, new Set<string>()]));
  const add = (key: string, id: string, parent: string | null | undefined): void => {
    if (parent) children.get(key.slice(0, -id.length) + parent)?.add(id);
  };

  const archived = new Set<string>();
  const earliest = sessions.reduce((time, { started }) => Math.min(time, started), Number.POSITIVE_INFINITY);
  for (const { key, id, hidden, parent } of catalog.fromArchive((archive) => archive.rowsSince(earliest)) ?? []) {
    archived.add(key);
    if (hidden === "subagent") add(key, id, parent);
  }

  const unread: Entry[] = [];
  for (const store of catalog.stores({ tools: sessions.map(({ tool }) => tool), subagents: true })) {
    const parents = sessions.filter(({ tool, root }) => tool === store.tool && root === store.root);
    const overlaps = (time: number): boolean =>
      parents.some(
        ({ started, updated, source }) => time >= started && time <= (source?.mtime ?? updated) + OUTLIVES_PARENT_MS,
      );
    for (const [key, source] of parents.length > 0 ? store.sources : []) {
      if (source.parent) add(key, source.id, source.parent);
      else if (!archived.has(key) && !children.has(key) && overlaps(source.mtime)) unread.push([key, source]);
    }
  }
  for (const { key, id, hidden, parent } of [...sessions, ...(await readSessions(catalog, unread))]) {
    if (hidden === "subagent") add(key, id, parent);
  }
  return sessions.map((session) => ({ ...session, children: [...(children.get(session.key) ?? [])].sort() }));
}
