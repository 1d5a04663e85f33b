import { CwError } from "../../platform/errors";
import type { Session, Source } from "../../session/model";
import type { Catalog } from "../catalog";
import { complete } from "./complete";
import { MAX_SUBAGENT_DEPTH } from "./forgotten-runs";
import { bareId, idMatches, sessionKey } from "./ids";
import { newestFirst } from "./listing";
import { historyIn, isPromptHistory } from "./prompt-stores";
import { currentSessions, type StoredSession, storedAt, storedSession } from "./reading";
import type { Store } from "./store";
import type { SessionRow } from "./table";
import { Threads } from "./threads";

async function sessionsWhere(
  catalog: Catalog,
  prefixes: string[],
  test: (session: Pick<Source, "tool" | "id">) => boolean,
  tool: string | undefined,
  isEnough: (found: StoredSession[]) => boolean,
): Promise<Session[]> {
  const tools = tool ? [tool] : undefined;
  const among = (stores: Store[], inHistories: boolean): Promise<StoredSession[]> =>
    currentSessions(
      catalog,
      () => catalog.table.withIdPrefixes(prefixes).filter((row) => test(row) && isPromptHistory(row) === inHistories),
      stores.flatMap((store) => store.sources.values().filter(test).toArray()),
    );
  const found = await among(catalog.stores({ tools, subagents: true }), false);
  if (!isEnough(found)) found.push(...(await among(catalog.promptStores(tools), true)));
  return complete(catalog, found.sort(newestFirst));
}

/** Every session, live or kept, whose id starts with a prefix, newest first. */
export function sessionsWithPrefix(catalog: Catalog, prefix: string, tool?: string): Promise<Session[]> {
  // The prefix may end inside the part that all of an agent's ids share, which the table's index leaves out.
  const bare = "session_".startsWith(prefix) || "sess_".startsWith(prefix) ? "" : bareId(prefix);
  return sessionsWhere(
    catalog,
    [bare],
    (one) => idMatches(one.id, prefix) && one.tool === (tool ?? one.tool),
    tool,
    (found) => found.length > 0,
  );
}

/** Every session, live or kept, that has one of some ids, newest first. */
export function sessionsWithIds(catalog: Catalog, ids: Iterable<string>, tool?: string): Promise<Session[]> {
  const wanted = new Set(ids);
  const test = (one: Pick<Source, "tool" | "id">): boolean => wanted.has(one.id) && one.tool === (tool ?? one.tool);
  return sessionsWhere(catalog, [...wanted].map(bareId), test, tool, (found) => found.length >= wanted.size);
}

function storedOfSources(catalog: Catalog, sources: Source[]): Promise<StoredSession[]> {
  const keys = sources.map((source) => sessionKey(catalog.host, source));
  return currentSessions(catalog, () => catalog.table.withKeys(keys), sources);
}

/** The sessions of some sources, in no order. One that cannot be read is reported and left out. */
export async function sessionsOfSources(catalog: Catalog, sources: Source[]): Promise<Session[]> {
  return complete(catalog, await storedOfSources(catalog, sources));
}

/** This is how the reading of a transcript went. */
export type ReadOutcome = Pick<Session, "source" | "cwd" | "hidden" | "skipped" | "unknownKinds">;

/** Works like `sessionsOfSources`, and spares the time of completing each session. */
export const outcomesOfSources: (catalog: Catalog, sources: Source[]) => Promise<ReadOutcome[]> = storedOfSources;

/** One session, live or kept. */
export async function sessionAt(
  catalog: Catalog,
  place: Pick<Source, "tool" | "root" | "id">,
): Promise<Session | undefined> {
  const [stored] = await storedAt(catalog, place);
  const history = stored ? undefined : historyIn(place);
  const found = history ? await storedAt(catalog, { ...place, root: history }) : stored ? [stored] : [];
  return (await complete(catalog, found))[0];
}

/** The session that holds a hit: the one that is listed, or the subagent's run under it that the hit's place names. */
export async function sessionOrRun(
  catalog: Catalog,
  listed: Session,
  run: string | null | undefined,
): Promise<Session> {
  const found = run ? await sessionAt(catalog, { tool: listed.tool, root: listed.root, id: run }) : listed;
  if (!found) throw new CwError(`the subagent's run ${run} is no longer there`, "search again");
  return found;
}

/** The sessions that the table has for some keys, by key. No transcript is read, so the caller has refreshed. */
export async function sessionsWithKeys(catalog: Catalog, keys: Iterable<string>): Promise<Map<string, Session>> {
  const stored =
    catalog.ifReadable(() => catalog.table.withKeys(keys).flatMap((row) => storedSession(catalog, row) ?? [])) ?? [];
  return new Map((await complete(catalog, stored)).map((session) => [session.key, session]));
}

/** The session that a subagent's work counts for, or any other session's own row. */
export function topmostRow<Row extends Pick<SessionRow, "tool" | "root" | "hidden" | "parent">>(
  catalog: Catalog,
  own: Row,
): Row | SessionRow {
  let row: Row | SessionRow = own;
  for (let depth = 0; row.hidden === "subagent" && row.parent && depth < MAX_SUBAGENT_DEPTH; depth++) {
    const parent = catalog.table.row(sessionKey(catalog.host, { ...row, id: row.parent }));
    if (!parent?.copy) break;
    row = parent;
  }
  return row;
}

/** The live and kept sessions of a session's thread, with the one that was used last at the end. */
export async function threadOf(catalog: Catalog, session: Session): Promise<Session[]> {
  const threads = new Threads(catalog, [session]);
  if (session.machine || !threads.has(session)) return [session];
  const keys = threads.members(session).map(({ key }) => key);
  const current = await currentSessions(catalog, () => catalog.table.withKeys(keys));
  const order = new Threads(catalog, current).members(session).map(({ key }) => key);
  const others = await complete(
    catalog,
    current.filter(({ key }) => key !== session.key),
  );
  return [...others, session].sort((a, b) => order.indexOf(a.key) - order.indexOf(b.key));
}

/** The sessions that were started in a folder which is gone count from now on for the project in its new place. */
export async function moveProject(catalog: Catalog, from: string, to: string): Promise<void> {
  using _ = await catalog.lock();
  catalog.table.moveProject(from, to);
}
