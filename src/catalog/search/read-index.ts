// Gives a search an index and an archive that are up to date, and that agree with each other.
import { debug } from "../../platform/log";
import { areChecksShared } from "../../platform/stat-queue";
import type { Catalog } from "../catalog";
import { explainArchiveError, isArchiveDamage } from "../database";
import type { RefreshOptions } from "../ingest/refresh";

/** A read in two steps. The first gives the second, and may come before the refresh, so it must list no session. */
type Read<Result> = () => () => Result;

function inSnapshot<Result>(catalog: Catalog, read: () => Result): Result {
  return catalog.index.snapshot(() => catalog.snapshot(read));
}

/** Takes a read's first step while workers check the stores' files. It is taken again if the index has changed since. */
function withHeadStart<Result>(catalog: Catalog, begin: Read<Result>): Read<Result> {
  if (catalog.isRefreshed || catalog.watched) return begin;
  catalog.listStores();
  if (!areChecksShared()) return begin;
  try {
    const { index, archive } = catalog;
    return inSnapshot(catalog, () => {
      if (!index.isAbreastOf(archive)) return begin;
      const [finish, { revision }] = [begin(), index];
      return () => (catalog.index === index && index.revision === revision ? finish : begin());
    });
  } catch {
    // The refresh meets the same damage or read-only disk, and deals with it.
    debug("no head start");
    return begin;
  }
}

/**
 * Reads the index and the archive as they were at one moment, after bringing both up to date. Another cw commits to the
 * index just after the archive, so a moment at which the index is behind is tried again, unless time has run out.
 */
export async function readIndex<Result>(
  catalog: Catalog,
  options: RefreshOptions,
  steps: Read<Result>,
): Promise<{ result?: Result; unindexed: number }> {
  const begin = withHeadStart(catalog, steps);
  const read = (): Result => begin()();
  // A picker searches one scan again and again, and comparing it with the archive can take longer than the search.
  for (let damage: unknown, isFresh = catalog.isRefreshed; ; isFresh = false) {
    const { remaining } = isFresh ? { remaining: 0 } : await catalog.refresh({ ...options, damage });
    const { index, archive } = catalog;
    try {
      const outcome = inSnapshot(catalog, () => {
        const signedTo = index.signedTo(archive);
        if (signedTo === archive.state().lastBlock) return { result: read(), unindexed: remaining };
        if (!options.signal?.aborted) return undefined;
        return { result: signedTo < 0 ? undefined : read(), unindexed: Math.max(remaining, index.unread(archive)) };
      });
      if (outcome) return outcome;
    } catch (error) {
      if (damage || !isArchiveDamage(error)) throw explainArchiveError(catalog.host, error);
      damage = error;
    }
  }
}
