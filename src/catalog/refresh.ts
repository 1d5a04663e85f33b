import { join } from "node:path";
import { lock, tryLock } from "../platform/lock";
import { debug } from "../platform/log";
import { removeDatabase } from "../platform/sqlite";
import type { Source } from "../session/model";
import { type Archive, type ArchiveRow, explainArchiveError, isArchiveDamage } from "./archive";
import type { Catalog } from "./catalog";
import { noteProjects } from "./project-stores";
import { indexPath, SearchIndex } from "./search-index";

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
}

function lockPath(catalog: Catalog): string {
  return join(catalog.host.dataDir, "archive.lock");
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

  const [{ ArchiveWriter }, { runJobs }] = await Promise.all([import("./archive-writer"), import("./jobs")]);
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
            directories.push(outcome.result.reading.summary.cwd);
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

/** Brings the archive and the index up to date and lends them to `use`. The caller holds the archive lock. */
export async function useIndex<Result>(
  catalog: Catalog,
  options: RefreshOptions,
  use: (indexed: Indexed) => Result,
): Promise<Result> {
  const attempt = async (): Promise<Result> => {
    const index = new SearchIndex(catalog.host);
    try {
      return use(await refresh(catalog, index, options));
    } finally {
      index.close();
    }
  };
  try {
    return await attempt().catch((error: unknown) => {
      // SQLite does not say which file is damaged. The index can be rebuilt, so it is ruled out first.
      if (!isArchiveDamage(error) && !(error instanceof TypeError)) throw error;
      debug("rebuilding the index");
      removeDatabase(indexPath(catalog.host));
      return attempt();
    });
  } catch (error) {
    throw explainArchiveError(catalog.host, error);
  }
}

/** As `useIndex`, after waiting for any other cw that is using it. */
export async function withIndex<Result>(
  catalog: Catalog,
  options: RefreshOptions,
  use: (indexed: Indexed) => Result,
): Promise<Result> {
  using _ = await lockArchive(catalog);
  return await useIndex(catalog, options, use);
}
