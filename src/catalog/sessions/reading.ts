// Gets sessions out of the table where it is current, and out of their transcripts where it is not.
import { existsSync } from "node:fs";
import { sep } from "node:path";
import type { Reading } from "../../agents/read";
import { errorCode } from "../../platform/errors";
import { statOf } from "../../platform/files";
import { expandPath, tildePath } from "../../platform/host";
import { debug } from "../../platform/log";
import { writeWithin } from "../../platform/sqlite";
import type { Overview, Problem, Session, Source } from "../../session/model";
import type { Catalog } from "../catalog";
import type { Job } from "../ingest/jobs";
import { withoutForgotten } from "./forgotten-runs";
import { type Place, sessionKey } from "./ids";
import { noteProjects } from "./project-stores";
import { isPromptHistory, storeRootOf } from "./prompt-stores";
import type { Store } from "./store";
import type { ArchivedRow, SessionRow, WholeRow } from "./table";

/** A session with its title as stored and without its children. None leaves the catalog before `complete` has had it. */
export type StoredSession = Overview & Pick<Session, "key" | "tool" | "root" | "id" | "project" | "source">;

/** The other rows of a session, which were stored under other names of its store or from its prompt history. */
export function twinRows({ host, table, storeNames }: Catalog, place: Place): SessionRow[] {
  const own = tildePath(host, place.root);
  return table
    .withId(place.tool, place.id)
    .filter(({ root }) => root !== own && storeNames.isTwinIn(storeRootOf({ tool: place.tool, root }), place));
}

function sourceIn(store: Store | undefined, { id, parent }: SessionRow): Source | undefined {
  return parent ? store?.find(id) : store?.sources.get(id);
}

/** A profile that is still on disk is out of view when this run was not asked to look at it. */
function isOutOfView(catalog: Catalog, row: SessionRow): boolean {
  return !catalog.storeOf(row) && existsSync(expandPath(catalog.host, row.root));
}

/** A session that is held twice is shown once: as it is in a store, or else by the copy that got furthest. */
function hasBetterTwin(catalog: Catalog, row: SessionRow): boolean {
  const { storeNames } = catalog;
  if (!storeNames.mayHaveTwins(row.tool)) return false;
  const isBetter = ({ updated, key }: SessionRow): boolean =>
    updated > row.updated || (updated === row.updated && key < row.key);
  return (
    catalog
      .stores({ tools: [row.tool] })
      .some((store) => storeNames.isTwinIn(store.root, row) && sourceIn(store, row)) ||
    twinRows(catalog, row).some(
      (twin) => twin.copy && !isPromptHistory(twin) && isBetter(twin) && !isOutOfView(catalog, twin),
    )
  );
}

/** The source that a row's session has now. It is null for a kept session, and undefined when the row is not in view. */
export function locate(catalog: Catalog, row: SessionRow): Source | null | undefined {
  const store = catalog.storeOf(row);
  const source = sourceIn(store, row);
  if (source) return row.root === store?.storedRoot ? source : undefined;
  if (isPromptHistory(row))
    return row.copy && store && !store.withholds(row.id) && !store.problems.length ? null : undefined;
  if (!row.copy || isOutOfView(catalog, row) || hasBetterTwin(catalog, row)) return undefined;
  if (!store?.problems.length) return null;
  const last = catalog.archive.copy(row.copy).source;
  return hasVanished(last, store) ? null : last;
}

/** In a store that was not seen whole, a session has gone only if its own place can be read and is empty. */
function hasVanished({ path }: Source, { problems }: Store): boolean {
  const isInTheWay = (problem: Problem): boolean => `${path}${sep}`.startsWith(problem.path + sep);
  try {
    return !problems.some(isInTheWay) && !statOf(path);
  } catch {
    return false;
  }
}

/**
 * Tells whether only a row's copy says what its session now holds. Turns that were listed and never archived go with the
 * transcript, and a slow listing may write its older reading over the row of one that has just been archived.
 */
function isOvertaken({ copy, stamp, copyStamp }: SessionRow, source: Source | null): boolean {
  return copy !== null && stamp !== copyStamp && (source === null || source.stamp === copyStamp);
}

/** Makes such rows agree with their copies again, since filters, order and counts go by the rows. */
export function settleKeptRows(catalog: Catalog): void {
  const overtaken = (): ArchivedRow[] =>
    catalog.table.ahead().filter((row) => {
      const source = isPromptHistory(row) ? undefined : locate(catalog, row);
      return source !== undefined && isOvertaken(row, source);
    });
  if (!catalog.ifReadable(overtaken)?.length) return;
  writeIfFree(catalog, () => {
    for (const { copy, root, copyStamp } of overtaken()) {
      const { source, overview } = catalog.archive.copy(copy);
      catalog.table.save(
        { ...source, root: expandPath(catalog.host, root), stamp: copyStamp as number },
        { overview },
        copy,
      );
    }
  });
}

/** The session that a row stands for, however old the row is. */
export function storedSession(catalog: Catalog, row: WholeRow): StoredSession | undefined {
  const source = locate(catalog, row);
  if (source === undefined) return undefined;
  const { key, tool, id, project, copy } = row;
  const overview: Overview =
    copy && isOvertaken(row, source) ? catalog.archive.copy(copy).overview : JSON.parse(row.overview);
  return Object.assign(overview, {
    key,
    tool,
    root: source?.root ?? expandPath(catalog.host, row.root),
    id,
    project,
    source,
  });
}

/** Those of some sources whose rows are missing or out of date. */
export function outdated(catalog: Catalog, sources: Source[]): Source[] {
  return [...Map.groupBy(sources, ({ tool, root }) => catalog.storeOf({ tool, root })).values()].flatMap((group) => {
    const { tool, root } = group[0] as Source;
    const ids = group.map(({ id }) => id);
    const stamps = catalog.ifReadable(() => catalog.table.stamps("stamp", tool, root, ids));
    return group.filter(({ id, stamp }) => stamps?.get(id) !== stamp);
  });
}

/** The checkpoint that got furthest, from which only appended bytes need be read. */
function lastCheckpoint(catalog: Catalog, key: string): Reading["checkpoint"] | undefined {
  return catalog.ifReadable(() => {
    const copy = catalog.table.row(key)?.copy;
    return catalog.table.checkpoint(key) ?? (copy ? catalog.archive.progress(copy).checkpoint : null);
  });
}

/** A reader never waits to write. Whatever stops it, from another writer to a full disk, costs only a later reading. */
function writeIfFree(catalog: Catalog, write: () => void): void {
  try {
    writeWithin(catalog.db, 0, write);
  } catch (error) {
    debug("rows not saved", { code: errorCode(error) });
  }
}

function saveReadings(catalog: Catalog, readings: Map<Source, Reading>): void {
  writeIfFree(catalog, () => {
    // cw forget writes its list before it removes rows, so a row that is written now is either refused or removed.
    const { has } = catalog.forgotten;
    for (const [source, reading] of readings)
      if (!has({ ...source, parent: reading.overview.parent })) catalog.table.save(source, reading);
  });
}

/** Reads transcripts, and gives their sessions in no order. One that cannot be read is reported and left out. */
export async function readTranscripts(catalog: Catalog, wanted: Source[]): Promise<StoredSession[]> {
  const sources = catalog.includesForgotten ? wanted : await withoutForgotten(catalog, wanted);
  if (sources.length === 0) return [];
  const { host, observer } = catalog;
  const readings = new Map<Source, Reading>();
  let [done, total] = [0, 0];
  const jobs = sources.map((source): Job<"overview"> => {
    const checkpoint = lastCheckpoint(catalog, sessionKey(host, source));
    const bytes = Math.max(1, source.size - (checkpoint?.cursor.offset ?? 0));
    total += bytes;
    return {
      bytes,
      input: () => ({ source, checkpoint }),
      onDone(outcome) {
        if ("result" in outcome) readings.set(source, outcome.result);
        else if (outcome.failure) catalog.report({ tool: source.tool, path: source.path, message: outcome.failure });
        done += bytes;
        observer.progress?.(done, total);
      },
    };
  });
  await (await import("../ingest/jobs")).runJobs("overview", jobs);
  if (readings.size > 0) saveReadings(catalog, readings);
  const sessions = [...readings].map(([source, { overview }]) => {
    const { tool, root, id } = source;
    const key = sessionKey(host, source);
    const project = catalog.ifReadable(() => catalog.table.row(key)?.project) ?? catalog.projectAt(overview.cwd).root;
    return { ...overview, key, tool, root, id, project, source };
  });
  noteProjects(
    host,
    sessions.map(({ cwd }) => cwd),
  );
  const { has } = catalog.hideForgotten();
  return sessions.filter((session) => !has(session));
}

/** Whether a row tells of its session as it is now. */
export function isCurrent(row: SessionRow, source: Source | null): boolean {
  return !source || source.stamp === row.stamp || source.stamp === row.copyStamp;
}

/** The sessions of some rows and of some sources, each once and as it now stands, in no order. */
export async function currentSessions(
  catalog: Catalog,
  findRows: () => WholeRow[],
  sources: Source[] = [],
): Promise<StoredSession[]> {
  const unread = new Set(sources);
  const sessions: StoredSession[] = [];
  catalog.ifReadable(() => {
    for (const row of findRows()) {
      const session = storedSession(catalog, row);
      if (session && isCurrent(row, session.source)) sessions.push(session);
      else if (session?.source) unread.add(session.source);
    }
  });
  for (const { source } of sessions) if (source) unread.delete(source);
  return sessions.concat(await readTranscripts(catalog, [...unread]));
}

/** Gives the one session at a place, live or kept, or none. */
export function storedAt(catalog: Catalog, place: Place): Promise<StoredSession[]> {
  const source = catalog.storeOf(place)?.find(place.id);
  return currentSessions(catalog, () => catalog.table.withKeys(catalog.storeNames.keysOf(place)), source && [source]);
}

/** Whether a row's session is live or kept, as far as this run looks. */
export function isInView(catalog: Catalog, row: SessionRow): boolean {
  return locate(catalog, row) !== undefined;
}
