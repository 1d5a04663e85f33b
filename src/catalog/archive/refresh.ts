import { describeError, isUnwritable } from "../../platform/errors";
import { statOf } from "../../platform/files";
import { lock, tryLock } from "../../platform/lock";
import { debug } from "../../platform/log";
import { dataPath } from "../../platform/own-files";
import { removeDatabase } from "../../platform/sqlite";
import type { Source } from "../../session/model";
import type { Catalog } from "../catalog";
import { indexPath, SearchIndex } from "../search/search-index";
import { noteProjects } from "../sessions/project-stores";
import { type Archive, type ArchiveRow, archivePath, explainArchiveError, isArchiveDamage } from "./archive";
import { damagedCopies, damageProblem, isBlockDamage, setAsideDamage } from "./damage";

export interface Indexed {
  archive: Archive;
  index: SearchIndex;
  /** Every archived session, by key. */
  rows: Map<string, ArchiveRow>;
  /** How many sessions were read just now. */
  refreshed: number;
  /** How many are still out of date, because the refresh was cut short. */
  remaining: number;
}

export interface RefreshOptions {
  /** The sessions to bring up to date, by key; all by default. */
  sources?: Iterable<[string, Source]>;
  /** Stops the refresh between two sessions. What was read is kept. */
  signal?: AbortSignal;
  /** Fails where the archive cannot be written, rather than working on a copy in memory. */
  mustLast?: boolean;
}

/** SQLite holds at most 1 GB in memory, and the copy has to grow. */
const MAX_DETACHED_BYTES = 512 << 20;

function lockPath(catalog: Catalog): string {
  return dataPath(catalog.host, "archive.lock");
}

/** Whoever writes the archive or uses the index holds this. */
export function lockArchive(catalog: Catalog): Promise<Disposable> {
  return lock(lockPath(catalog), catalog.observer.waiting);
}

export function tryLockArchive(catalog: Catalog): Disposable | undefined {
  return tryLock(lockPath(catalog));
}

async function refresh(catalog: Catalog, index: SearchIndex, options: RefreshOptions): Promise<Indexed> {
  const { archive, observer } = catalog;
  index.catchUp(archive, observer.progress);
  const rows = new Map<string, ArchiveRow>();
  for (const row of archive.rows()) rows.set(row.key, row);

  let stale: [string, Source][] = [];
  const groups = options.sources
    ? [options.sources]
    : catalog.stores({ subagents: true }).map((store) => store.sources);
  for (const sources of groups)
    for (const entry of sources) if (rows.get(entry[0])?.stamp !== entry[1].stamp) stale.push(entry);
  const forgotten = stale.length > 0 ? archive.forgottenKeys() : undefined;
  // Newest first: they are what a run that is cut short should have.
  stale = stale.filter(([key]) => !forgotten?.has(key)).sort(([, a], [, b]) => b.mtime - a.mtime);
  debug("refresh", { archived: rows.size, stale: stale.length });
  const indexed = { archive, index, rows, refreshed: 0, remaining: stale.length };
  if (stale.length === 0) return indexed;

  const [{ ArchiveWriter }, { runJobs }] = await Promise.all([import("./archive-writer"), import("../jobs")]);
  using writer = new ArchiveWriter(archive, index);
  const total = stale.reduce((sum, [, source]) => sum + source.size, 0);
  let done = 0;
  const directories: string[] = [];
  await runJobs(
    "pack",
    stale.map(([key, source]) => {
      const row = rows.get(key);
      return {
        bytes: source.size - (row ? archive.copy(row.copy).source.size : 0),
        input: () => writer.job(source, row),
        onBatch: (batch) => writer.write(key, row, batch),
        onDone(outcome) {
          if ("result" in outcome) {
            writer.finish(key, row, source, outcome.result);
            rows.set(key, archive.row(key) as ArchiveRow);
            directories.push(outcome.result.reading.overview.cwd);
            indexed.refreshed++;
          } else {
            writer.discard(key);
            if (outcome.failure) catalog.report({ tool: source.tool, path: source.path, message: outcome.failure });
          }
          indexed.remaining--;
          done += source.size;
          observer.progress?.(done, total);
        },
      };
    }),
    options.signal,
  );
  writer.commit();
  noteProjects(catalog.host, directories);
  debug("refreshed", { sessions: indexed.refreshed });
  return indexed;
}

/** A session with a block set aside has no stamp, so nearly always there is nothing to look up. */
function reportDamage(catalog: Catalog, { archive, rows }: Indexed): void {
  if (rows.values().every((row) => row.stamp !== 0)) return;
  for (const copy of damagedCopies(archive)) catalog.report(damageProblem(catalog, copy));
}

/** Brings the archive and the index up to date and lends them to `use`. The caller holds the archive lock. */
export async function useIndex<Result>(
  catalog: Catalog,
  options: RefreshOptions,
  use: (indexed: Indexed) => Result,
): Promise<Result> {
  const attempt = async (): Promise<Result> => {
    const index = new SearchIndex(catalog.host, catalog.detached);
    try {
      const indexed = await refresh(catalog, index, options);
      if (!options.sources) reportDamage(catalog, indexed);
      return use(indexed);
    } finally {
      index.close();
    }
  };
  try {
    return await attempt().catch((error: unknown) => {
      // SQLite does not say which file is damaged. The index can be rebuilt, so it is ruled out first.
      if (!isArchiveDamage(error) && !(error instanceof TypeError)) throw error;
      debug("rebuilding the index");
      if (isBlockDamage(error)) setAsideDamage(catalog.archive);
      if (!catalog.detached) removeDatabase(indexPath(catalog.host));
      return attempt();
    });
  } catch (error) {
    throw explainArchiveError(catalog.host, error);
  }
}

/** As `useIndex`, after waiting for any other cw that is using it. A full or read-only disk does not stop it. */
export async function withIndex<Result>(
  catalog: Catalog,
  options: RefreshOptions,
  use: (indexed: Indexed) => Result,
): Promise<Result> {
  if (catalog.detached) return useIndex(catalog, options, use);
  try {
    using _ = await lockArchive(catalog);
    return await useIndex(catalog, options, use);
  } catch (error) {
    const path = archivePath(catalog.host);
    if (options.mustLast || !isUnwritable(error) || (statOf(path)?.size ?? 0) > MAX_DETACHED_BYTES) throw error;
    catalog.report({ path, message: `nothing new can be archived: ${describeError(error)}` });
    catalog.detachArchive();
    return useIndex(catalog, options, use);
  }
}
