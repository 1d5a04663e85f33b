import { agents } from "../../agents/registry";
import type { Session } from "../../session/model";
import type { Indexed } from "../archive/refresh";
import type { Catalog } from "../catalog";
import { type Filter, matcherFor } from "./filter";
import { withTitles } from "./lineage";
import { type Entry, readSessions } from "./overviews";

export interface ListOptions extends Filter {
  limit?: number;
  /** Includes hidden sessions. */
  hidden?: boolean;
  /** Stops the reading of transcripts, so that older rows may be missing. */
  signal?: AbortSignal;
}

const LISTED_TOOLS = agents.filter((agent) => !agent.unlisted).map((agent) => agent.name);

export function newestFirst(a: Pick<Session, "updated" | "key">, b: Pick<Session, "updated" | "key">): number {
  return b.updated - a.updated || (a.key < b.key ? -1 : 1);
}

/** Sessions that only the archive can supply, newest first, down to `oldest`. */
export function archivedOnly(
  catalog: Catalog,
  options: ListOptions,
  oldest: number,
  accepts: (session: Session) => boolean,
): Session[] {
  const { tools, hidden, limit = Number.POSITIVE_INFINITY } = options;
  const stores = catalog.stores({ tools }).filter((store) => store.sources.size > 0);
  const sessions: Session[] = [];
  catalog.fromArchive((archive) => {
    for (const row of archive.rowsSince(oldest)) {
      if (sessions.length >= limit) break;
      if ((row.hidden && !hidden) || stores.some((store) => store.sources.has(row.key))) continue;
      if (tools?.every((tool) => !row.key.startsWith(`${tool}:`))) continue;
      const session = catalog.archivedSession(row.key, archive.copy(row.copy));
      if (session && accepts(session)) sessions.push(session);
    }
  });
  return sessions;
}

/**
 * Sessions, newest first. A file's mtime is never before its last message, so files are read in mtime order only until
 * no unread one could reach the list.
 */
export async function listSessions(catalog: Catalog, options: ListOptions = {}): Promise<Session[]> {
  const { tools = LISTED_TOOLS, hidden = false, since = 0, limit = Number.POSITIVE_INFINITY } = options;
  const matches = matcherFor(options);
  const accepts = (session: Session): boolean => (hidden || !session.hidden) && matches(session);

  const unread: Entry[] = [];
  for (const store of catalog.stores({ tools, subagents: hidden })) {
    for (const entry of store.sources) if (entry[1].mtime >= since && (hidden || !entry[1].parent)) unread.push(entry);
  }
  unread.sort((a, b) => b[1].mtime - a[1].mtime);

  let listed: Session[] = [];
  const oldestListed = (): number => listed[limit - 1]?.updated ?? since;
  for (let read = 0; (unread[read]?.[1].mtime ?? -1) >= oldestListed() && !options.signal?.aborted; ) {
    // Batches grow when rows are hard to find, so that a long hunt is shared between the cores.
    const size = Math.max(limit - listed.length, Math.ceil(read / 2), 1);
    const batch = unread.slice(read, read + size).filter(([, source]) => source.mtime >= oldestListed());
    read += size;
    listed = [...listed, ...(await readSessions(catalog, batch)).filter(accepts)].sort(newestFirst).slice(0, limit);
  }
  const kept = archivedOnly(catalog, { ...options, tools }, oldestListed(), accepts);
  return withTitles(catalog, [...listed, ...kept].sort(newestFirst).slice(0, limit));
}

/** Every session, hidden ones too, in no order and with titles as stored. With the index fresh, it is a single read. */
export async function allSessions(
  catalog: Catalog,
  { archive, rows }: Indexed,
  tools: string[] = LISTED_TOOLS,
): Promise<Session[]> {
  const summaries = archive.summaries();
  const sessions: Session[] = [];
  const unarchived: Entry[] = [];
  for (const { tool, root, sources } of catalog.stores({ tools, subagents: true })) {
    for (const [key, source] of sources) {
      const row = rows.get(key);
      const overview = row?.stamp === source.stamp && summaries.get(row.copy);
      if (overview) sessions.push(Object.assign(overview, { key, tool, root, id: source.id, source }));
      else unarchived.push([key, source]);
    }
  }
  const kept = sessions.length < rows.size ? archivedOnly(catalog, { tools, hidden: true }, 0, () => true) : [];
  return sessions.concat(kept, await readSessions(catalog, unarchived));
}
