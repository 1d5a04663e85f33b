// Brings the archive and the search index up to date with the stores. Only a refresh with work to do takes the lock.
import { describeError, isUnwritable } from "../../platform/errors";
import { statOf } from "../../platform/files";
import { debug } from "../../platform/log";
import type { Source } from "../../session/model";
import { damageProblems, isBlockDamage, setAsideDamage } from "../archive/damage";
import type { Catalog } from "../catalog";
import { archivePath, explainArchiveError, isArchiveDamage } from "../database";
import type { SearchIndex } from "../search/search-index";
import { withoutForgotten } from "../sessions/forgotten-runs";
import { sessionKey } from "../sessions/ids";
import { noteProjects } from "../sessions/project-stores";
import { soonestDeleted } from "./expiry";

export interface Refreshed {
  /** How many sessions were read just now. */
  refreshed: number;
  /** How many are still out of date, because the refresh was cut short. */
  remaining: number;
}

export interface RefreshOptions {
  /** Archives only these sessions, and leaves the index alone if it is behind. */
  sources?: Source[];
  /** Stops the wait for another cw, or the refresh between two sessions. What was read is kept. */
  signal?: AbortSignal;
  /** Fails where the archive cannot be written, rather than working on a copy in memory. */
  requireWritable?: boolean;
  /** Does nothing where another cw is writing, and fails where the archive cannot be written. */
  opportunistic?: boolean;
  /** The error with which a reader met damage, which is cleared first. */
  damage?: unknown;
}

/** SQLite holds at most 1 GB in memory, and the copy has to grow. */
const MAX_IN_MEMORY_BYTES = 512 << 20;

/** The sources that the archive lacks as they now stand, newest first, which is what a run that is cut short should have. */
function backlog(catalog: Catalog, only: Source[] | undefined): Source[] {
  const { table, host } = catalog;
  const stale = only?.filter((source) => table.row(sessionKey(host, source))?.copyStamp !== source.stamp) ?? [];
  for (const { tool, root, sources } of only
    ? []
    : [...catalog.stores({ subagents: true }), ...catalog.promptStores()]) {
    if (sources.size === 0) continue;
    const stamps = table.stamps("copy_stamp", tool, root);
    for (const source of sources.values()) if (stamps.get(source.id) !== source.stamp) stale.push(source);
  }
  return stale.sort((a, b) => b.mtime - a.mtime);
}

async function archiveSources(
  catalog: Catalog,
  index: SearchIndex | undefined,
  stale: Source[],
  signal: AbortSignal | undefined,
): Promise<Refreshed> {
  const counts = { refreshed: 0, remaining: stale.length };
  const [{ ArchiveWriter }, { runJobs }] = await Promise.all([import("./writer"), import("./jobs")]);
  using writer = new ArchiveWriter(catalog, index);
  const total = stale.reduce((sum, { size }) => sum + size, 0);
  let done = 0;
  const directories: string[] = [];
  await runJobs(
    "pack",
    stale.map((source) => {
      const key = sessionKey(catalog.host, source);
      const held = catalog.table.row(key)?.copy ?? undefined;
      return {
        bytes: source.size - (held ? catalog.archive.copy(held).source.size : 0),
        input: () => writer.job(source, held),
        onBatch: (batch) => writer.write(key, held, batch),
        onDone(outcome) {
          if ("result" in outcome) {
            writer.finish(key, held, source, outcome.result);
            directories.push(outcome.result.reading.overview.cwd);
            counts.refreshed++;
          } else {
            writer.discard(key);
            if (outcome.failure) catalog.report({ tool: source.tool, path: source.path, message: outcome.failure });
          }
          counts.remaining--;
          done += source.size;
          catalog.observer.progress?.(done, total);
        },
      };
    }),
    { signal, mustDrop: catalog.givesWay ? () => catalog.mustGiveWay() : undefined },
  );
  writer.discardAll();
  writer.commit();
  noteProjects(catalog.host, directories);
  debug("refreshed", counts);
  return counts;
}

/** The caller holds the lock. */
async function write(catalog: Catalog, { sources, signal }: RefreshOptions): Promise<Refreshed> {
  const { archive, index, observer } = catalog;
  if (!sources) index.catchUp(archive, observer.progress);
  const stale = await withoutForgotten(catalog, backlog(catalog, sources));
  if (catalog.givesWay) stale.sort(soonestDeleted());
  if (stale.length === 0) return { refreshed: 0, remaining: 0 };
  return archiveSources(catalog, index.isAbreastOf(archive) ? index : undefined, stale, signal);
}

/** SQLite does not say which file is damaged. The index can be rebuilt, so it is ruled out first. */
function clearDamage(catalog: Catalog, error: unknown): void {
  debug("rebuilding the index");
  if (isBlockDamage(error)) setAsideDamage(catalog);
  catalog.discardIndex();
}

async function writeInTurn(catalog: Catalog, options: RefreshOptions): Promise<Refreshed> {
  const { sources, signal, opportunistic, requireWritable } = options;
  const left = (): Refreshed => ({ refreshed: 0, remaining: catalog.snapshot(() => backlog(catalog, sources).length) });
  let { damage } = options;
  try {
    const isFresh = !damage && !requireWritable && (sources || catalog.index.isAbreastOf(catalog.archive));
    if (isFresh && backlog(catalog, sources).length === 0) return { refreshed: 0, remaining: 0 };
  } catch (error) {
    if (!isArchiveDamage(error)) throw error;
    damage = error;
  }
  using held = catalog.inMemory ? undefined : opportunistic ? catalog.tryLock() : await catalog.lock(signal);
  if (!held && !catalog.inMemory) return left();
  if (damage) clearDamage(catalog, damage);
  return await write(catalog, options).catch((error: unknown) => {
    if (damage || !isArchiveDamage(error)) throw error;
    clearDamage(catalog, error);
    return write(catalog, options);
  });
}

/** A full or read-only disk does not stop it: the work is then done on a copy in memory. */
export async function refresh(catalog: Catalog, options: RefreshOptions): Promise<Refreshed> {
  const path = archivePath(catalog.host);
  try {
    const counts = await writeInTurn(catalog, options).catch((error: unknown) => {
      const failsInstead = options.requireWritable || options.opportunistic;
      if (failsInstead || !isUnwritable(error) || (statOf(path)?.size ?? 0) > MAX_IN_MEMORY_BYTES) throw error;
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
