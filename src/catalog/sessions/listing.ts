import { agents } from "../../agents/registry";
import type { Session, Source } from "../../session/model";
import type { Catalog } from "../catalog";
import { complete } from "./complete";
import { unarchivedIn } from "./copy-stamps";
import { type Filter, matcherFor } from "./filter";
import { placesOfKey } from "./ids";
import { currentProject } from "./project";
import { isPromptHistory } from "./prompt-stores";
import {
  currentSessions,
  isCurrent,
  locate,
  outdated,
  readTranscripts,
  type StoredSession,
  settleKeptRows,
  storedSession,
} from "./reading";
import type { Store } from "./store";
import type { SessionRow, WholeRow } from "./table";
import type { Member } from "./threads";
import { Threads } from "./threads";

export interface ListOptions extends Filter {
  limit?: number;
  /** Leaves out this many of the newest, which count toward the limit. */
  skip?: number;
  /** Stops the reading of transcripts, so that older rows may be missing. */
  signal?: AbortSignal;
}

/** What a count needs of a session. Its turns leave out those that its thread had before it. A session that the archive lacks has no copy. */
export type CountedSession = Omit<SessionRow, "stamp" | "copyStamp" | "copy"> & { copy?: number | null };

const LISTED_TOOLS = agents.filter((agent) => !agent.unlisted).map((agent) => agent.name);

export function newestFirst(a: Pick<Session, "updated" | "key">, b: Pick<Session, "updated" | "key">): number {
  return b.updated - a.updated || (a.key < b.key ? -1 : 1);
}

/** The sources that a filter does not rule out before they are read. A file's mtime is never before its last message. */
function possibleSources(stores: Store[], { hidden, since = 0 }: Filter, known: Set<Source | null>): Source[] {
  const sources: Source[] = [];
  for (const store of stores) {
    for (const source of store.sources.values())
      if (source.mtime >= since && (hidden || !source.parent) && !known.has(source)) sources.push(source);
  }
  return sources;
}

/**
 * Runs `take` on the table, and gives those of the other sources that have to be read. Both see one snapshot: a row that
 * another cw brought up to date in between would be too old for the first and too new for the second.
 */
function takeRows(catalog: Catalog, take: () => void, others: () => Source[]): Source[] {
  settleKeptRows(catalog);
  const unread = catalog.ifReadable(() => {
    take();
    return outdated(catalog, others());
  });
  return unread ?? others();
}

/** Transcripts are read in mtime order, and only until no unread one could reach the list. */
async function newest(catalog: Catalog, filter: ListOptions): Promise<StoredSession[]> {
  const { since = 0, limit = Number.POSITIVE_INFINITY, signal } = filter;
  let listed: StoredSession[] = [];
  const oldestListed = (): number => listed[limit - 1]?.updated ?? since;
  const { tools, hidden } = filter;
  const stores = (): Store[] => [
    ...catalog.stores({ tools, subagents: hidden }),
    ...(hidden ? catalog.promptStores(tools) : []),
  ];
  const unread = takeRows(
    catalog,
    () => {
      // Stores are scanned sooner together than one by one, as their rows come up.
      catalog.stores({ tools });
      const { table } = catalog;
      for (const row of Number.isFinite(limit) ? table.newest(filter) : table.wholeMatching(filter)) {
        const session = storedSession(catalog, row);
        if (session && isCurrent(row, session.source) && listed.push(session) >= limit) break;
      }
    },
    () => possibleSources(stores(), { ...filter, since: oldestListed() }, new Set(listed.map(({ source }) => source))),
  );
  unread.sort((a, b) => b.mtime - a.mtime);
  const matches = matcherFor(filter);
  for (let read = 0; (unread[read]?.mtime ?? -1) >= oldestListed() && !signal?.aborted; ) {
    // Batches grow when rows are hard to find, so that a long hunt is shared between the cores.
    const size = Math.max(limit - listed.length, Math.ceil(read / 2), 1);
    const batch = unread.slice(read, read + size).filter(({ mtime }) => mtime >= oldestListed());
    read += size;
    listed = [...listed, ...(await readTranscripts(catalog, batch)).filter(matches)].sort(newestFirst).slice(0, limit);
  }
  return listed.sort(newestFirst);
}

/** The pinned sessions with the rest of their threads, newest first. */
async function pinnedSessions(catalog: Catalog): Promise<StoredSession[]> {
  const keys = [...catalog.marks].flatMap(([key, mark]) => (mark === "pinned" ? key : []));
  if (keys.length === 0) return [];
  const threads = new Threads(catalog);
  const rows = (): WholeRow[] => {
    const others = catalog.table.withKeys(keys).flatMap((row) => (threads.has(row) ? threads.members(row) : []));
    return catalog.table.withKeys([...keys, ...others.map(({ key }) => key)]);
  };
  // The table may have lost the row of a session that was never archived.
  const known = new Set(catalog.ifReadable(() => catalog.table.withKeys(keys).map(({ key }) => key)));
  const places = keys.filter((key) => !known.has(key)).flatMap(placesOfKey);
  const sources = places.flatMap((place) => catalog.storeOf(place)?.sources.get(place.id) ?? []);
  return (await currentSessions(catalog, rows, sources)).sort(newestFirst);
}

async function tableRows(catalog: Catalog, filter: ListOptions): Promise<StoredSession[]> {
  const { limit = Number.POSITIVE_INFINITY, hidden, signal } = filter;
  const matches = matcherFor(filter);
  const isShown = (session: Member): boolean => matches(session) && catalog.marks.get(session.key) !== "hidden";
  const pinned = (await pinnedSessions(catalog)).filter(matches);
  for (let wanted = limit; ; wanted *= 2) {
    const recent = await newest(catalog, { ...filter, limit: wanted });
    const all = [...new Map([...pinned, ...recent].map((session) => [session.key, session])).values()];
    const threads = new Threads(catalog, all);
    const rows = hidden ? all : all.filter((session) => isShown(session) && !threads.isFolded(session, isShown));
    if (rows.length >= limit || recent.length < wanted || signal?.aborted) return rows.slice(0, limit);
  }
}

/** Gives sessions newest first. */
export async function listSessions(catalog: Catalog, options: ListOptions = {}): Promise<Session[]> {
  const filter = { ...options, tools: options.tools ?? LISTED_TOOLS };
  return complete(catalog, (await (filter.forTable ? tableRows : newest)(catalog, filter)).slice(options.skip));
}

/** Gives each thread once, as a table does, but newest first whatever is pinned. */
export async function newestThreads(catalog: Catalog, options: ListOptions & { limit: number }): Promise<Session[]> {
  const pins = [...catalog.marks.values()].filter((mark) => mark === "pinned").length;
  const rows = await listSessions(catalog, { ...options, forTable: true, limit: options.limit + pins });
  return rows.sort(newestFirst).slice(0, options.limit);
}

/** Every session that passes a filter, in no order and without its words, which makes this much quicker than a list. */
export async function sessionsToCount(catalog: Catalog, given: Filter): Promise<CountedSession[]> {
  const filter = { ...given, tools: given.tools ?? LISTED_TOOLS };
  const known = new Set<Source | null>();
  const counted: CountedSession[] = [];
  const take = (): void => {
    catalog.stores({ tools: filter.tools });
    for (const row of catalog.table.matching(filter)) {
      const source = isPromptHistory(row) ? undefined : locate(catalog, row);
      if (source === undefined || !isCurrent(row, source)) continue;
      known.add(source);
      counted.push(row);
    }
  };
  const read = await readTranscripts(
    catalog,
    takeRows(catalog, take, () =>
      possibleSources(catalog.stores({ tools: filter.tools, subagents: filter.hidden }), filter, known),
    ),
  );
  const sessions = counted.concat(read.filter(matcherFor(filter)));
  const threads = new Threads(catalog, read);
  for (const session of sessions) {
    session.project = currentProject(session, catalog.projectAt);
    session.turns = threads.ownTurns(session);
  }
  return sessions;
}

export async function hasSessions(catalog: Catalog, filter: Filter): Promise<boolean> {
  return (await newest(catalog, { tools: LISTED_TOOLS, ...filter, limit: 1 })).length > 0;
}

/** The root of every project that has a session, and of some that have only hidden or vanished ones. */
export async function possibleProjects(catalog: Catalog): Promise<Set<string>> {
  const stores = catalog.stores({ tools: LISTED_TOOLS });
  let places: Pick<Session, "cwd" | "project">[] = [];
  const unarchived = (store: Store): Source[] =>
    catalog.ifReadable(() => unarchivedIn(catalog, store)) ?? [...store.sources.values()];
  const unread = takeRows(
    catalog,
    () => {
      places = catalog.table.places();
    },
    () => stores.flatMap(unarchived).filter(({ parent }) => !parent),
  );
  const read = await readTranscripts(catalog, unread);
  return new Set([...places, ...read].map((place) => currentProject(place, catalog.projectAt)));
}

/** The sessions that their agents have deleted and the archive still holds, hidden ones too, newest first. */
export function keptSessions(catalog: Catalog): Promise<Session[]> {
  const kept = catalog.ifReadable(() => {
    const rows = catalog.table
      .matching({ hidden: true })
      .filter((row) => !isPromptHistory(row) && locate(catalog, row) === null);
    return catalog.table.withKeys(rows.map(({ key }) => key)).flatMap((row) => storedSession(catalog, row) ?? []);
  });
  return complete(catalog, kept?.sort(newestFirst) ?? []);
}
