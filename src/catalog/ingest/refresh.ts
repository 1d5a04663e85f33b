// Brings the archive and the search index up to date with the stores. Only a refresh with work to do takes the lock.

import { allReaderVersions } from "../../agents/read";
import { describeError, isUnwritable } from "../../platform/errors";
import { statOf } from "../../platform/files";
import { debug } from "../../platform/log";
import { dataVersion } from "../../platform/sqlite";
import type { Source } from "../../session/model";
import { damageProblems, isBlockDamage, setAsideDamage } from "../archive/damage";
import type { Catalog } from "../catalog";
import { archivePath, explainArchiveError, isArchiveDamage } from "../database";
import { unarchivedIn } from "../sessions/copy-stamps";
import { withoutForgotten } from "../sessions/forgotten-runs";
import { sessionKey } from "../sessions/ids";
import { soonestDeleted } from "./expiry";
import type { Refreshed } from "./writer";

export type { Refreshed };

export interface RefreshOptions {
  /** Archives only these sessions, and leaves the index alone if it is behind. */
  sources?: Source[];
  /** Stops the wait for another cw, or the refresh between two sessions. What was read is kept. */
  signal?: AbortSignal;
  /** Fails where the archive cannot be written, rather than working on a copy in memory. */
  requireWritable?: boolean;
  /** Does nothing where another cw is writing, and fails where the archive cannot be written. */
  opportunistic?: boolean;
  /** Puts the sources that are to be read in another order than newest first. */
  reorder?(stale: Source[]): void;
  /** The error with which a reader met damage, which is cleared first. */
  damage?: unknown;
}

/** A search on a disk that cannot be written works on a copy in memory, up to this size. */
const MAX_IN_MEMORY_BYTES = 512 << 20;

/** The sources that the archive lacks as they now stand, newest first, which is what a run that is cut short should have. */
function backlog(catalog: Catalog, only: Source[] | undefined): Source[] {
  const { table, host } = catalog;
  const stale =
    only?.filter((source) => table.row(sessionKey(host, source))?.copyStamp !== source.stamp) ??
    [...catalog.stores({ subagents: true }), ...catalog.promptStores()]
      .filter(({ sources }) => sources.size > 0)
      .flatMap((store) => unarchivedIn(catalog, store));
  return stale.sort((a, b) => b.mtime - a.mtime);
}

/** After an upgrade, these sessions have yet to be brought under the new readers and redactor. */
function countUnrevised({ archive, table }: Catalog): number {
  return table.withCopies(archive.unrevised(allReaderVersions())).length;
}

interface SeenBacklog {
  stale: Source[];
  /** No other cw has written to the archive or forgotten a session since. */
  stillHolds(): boolean;
}

function seeBacklog(catalog: Catalog, only: Source[] | undefined): SeenBacklog {
  const [version, forgotten] = [dataVersion(catalog.db), catalog.hideForgotten()];
  return {
    stale: backlog(catalog, only),
    stillHolds: () => dataVersion(catalog.db) === version && catalog.hideForgotten() === forgotten,
  };
}

/** The caller holds the lock, and may know the backlog. */
async function write(
  catalog: Catalog,
  { sources, signal, reorder }: RefreshOptions,
  known?: Source[],
): Promise<Refreshed> {
  const { archive, index, observer } = catalog;
  const mustStop = (): boolean => Boolean(signal?.aborted) || (catalog.givesWay && catalog.mustGiveWay());
  if (!sources) await index.catchUp(archive, observer.progress, mustStop);
  const stale = await withoutForgotten(catalog, known ?? backlog(catalog, sources));
  if (catalog.givesWay) stale.sort(soonestDeleted());
  if (!sources && !index.isAbreastOf(archive)) return { refreshed: 0, remaining: stale.length + index.unread(archive) };
  reorder?.(stale);
  const isUpgrade = !sources && archive.unrevised(allReaderVersions()).length > 0;
  const counts =
    stale.length === 0
      ? { refreshed: 0, remaining: 0 }
      : await (await import("./writer")).archiveSources(catalog, stale, { signal });
  if (!isUpgrade) return counts;
  // Live sessions go first, because reading one again leaves nothing of it to revise.
  if (counts.remaining > 0) return { ...counts, remaining: Math.max(counts.remaining, countUnrevised(catalog)) };
  await (await import("./revise")).reviseCopies(catalog, signal);
  await index.catchUp(archive, observer.progress, mustStop);
  // The blocks that were replaced still have their words there, and those may be secrets that are now masked.
  index.eraseGone(archive);
  return { ...counts, remaining: countUnrevised(catalog) };
}

/** SQLite does not say which file is damaged. The index can be rebuilt, so it is ruled out first. */
function clearDamage(catalog: Catalog, error: unknown): void {
  debug("rebuilding the index");
  if (isBlockDamage(error)) setAsideDamage(catalog);
  catalog.discardIndex();
}

function isSettled({ index, archive }: Catalog): boolean {
  return index.isAbreastOf(archive) && archive.unrevised(allReaderVersions()).length === 0;
}

async function writeInTurn(catalog: Catalog, options: RefreshOptions): Promise<Refreshed> {
  const { sources, signal, opportunistic, requireWritable } = options;
  const left = (): Refreshed => ({
    refreshed: 0,
    remaining: catalog.snapshot(() =>
      Math.max(backlog(catalog, sources).length, sources ? 0 : countUnrevised(catalog)),
    ),
  });
  let { damage } = options;
  let seen: SeenBacklog | undefined;
  try {
    const isFresh = !damage && !requireWritable && (sources || isSettled(catalog));
    if (isFresh) seen = seeBacklog(catalog, sources);
    if (seen?.stale.length === 0) return { refreshed: 0, remaining: 0 };
  } catch (error) {
    if (!isArchiveDamage(error)) throw error;
    damage = error;
  }
  using held = catalog.inMemory ? undefined : opportunistic ? catalog.tryLock() : await catalog.lock(signal);
  if (!held && !catalog.inMemory) return left();
  if (damage) clearDamage(catalog, damage);
  const known = seen?.stillHolds() ? seen.stale : undefined;
  return await write(catalog, options, known).catch((error: unknown) => {
    if (damage || !isArchiveDamage(error)) throw error;
    clearDamage(catalog, error);
    return write(catalog, options);
  });
}

function bytesInMemory(catalog: Catalog): number {
  const originals = (): unknown => catalog.db.query("SELECT total(length(data)) FROM pieces").values()[0]?.[0];
  const bytes = statOf(archivePath(catalog.host))?.size ?? 0;
  return bytes > MAX_IN_MEMORY_BYTES ? bytes - Number(catalog.ifReadable(originals) ?? 0) : bytes;
}

/** A full or read-only disk does not stop it: the work is then done on a copy in memory. */
export async function refresh(catalog: Catalog, options: RefreshOptions): Promise<Refreshed> {
  const path = archivePath(catalog.host);
  try {
    const counts = await writeInTurn(catalog, options).catch((error: unknown) => {
      const failsInstead = options.requireWritable || options.opportunistic;
      if (failsInstead || !isUnwritable(error) || bytesInMemory(catalog) > MAX_IN_MEMORY_BYTES) throw error;
      catalog.report({ path, message: `nothing new can be archived: ${describeError(error)}` });
      catalog.moveToMemory();
      return writeInTurn(catalog, options);
    });
    if (!options.sources) for (const problem of damageProblems(catalog)) catalog.report(problem);
    return counts;
  } catch (error) {
    throw explainArchiveError(catalog.host, error);
  }
}
