// The transcripts that `cw sync --pull` brings are indexed, each machine's apart. The indexes follow the mirror.
import { rmSync } from "node:fs";
import { basename, join } from "node:path";
import type { Catalog } from "../../catalog/catalog";
import { SyncedCatalog } from "../../catalog/ingest";
import { type SearchOptions, type SearchResult, search } from "../../catalog/search";
import { CwError, errorCode, unlessUnwritable } from "../../platform/errors";
import { listDir } from "../../platform/files";
import { debug } from "../../platform/log";
import { cachePath } from "../../platform/own-files";
import type { RemoteSession } from "../../session/model";
import type { ProjectPlace } from "./directories";
import { matcherOn } from "./matching";
import { type MirroredMachine, mirroredMachines, transcriptFile } from "./mirror";
import { reportSkipped } from "./sync-directory";

type Use<Result> = (synced: SyncedCatalog) => Promise<Result>;

function indexFolder({ host }: Catalog, name: string): string {
  return cachePath(host, "synced", name);
}

function removeIndex(catalog: Catalog, name: string): void {
  unlessUnwritable(() => rmSync(indexFolder(catalog, name), { recursive: true, force: true }));
}

/** Lends a machine's index, less all that the mirror has lost. It is a cache, so one that fails is made again. */
async function withIndex<Result>(catalog: Catalog, machine: MirroredMachine, use: Use<Result>): Promise<Result> {
  const { folder, sessions } = machine;
  const { has } = catalog.forgotten;
  const transcripts = sessions.flatMap((session) =>
    has(session) ? [] : { session, path: join(folder, transcriptFile(session)) },
  );
  const attempt = async (): Promise<Result> => {
    using synced = new SyncedCatalog(catalog, indexFolder(catalog, basename(folder)), folder, transcripts);
    await synced.dropOutdated();
    const damage = synced.problems.find(({ path }) => !path.startsWith(folder));
    if (damage) throw new CwError(damage.message);
    const result = await use(synced);
    for (const { path, message } of synced.problems) reportSkipped(catalog, path, message);
    return result;
  };
  return attempt().catch((error: unknown) => {
    debug("rebuilding a synced index", { code: errorCode(error) });
    removeIndex(catalog, basename(folder));
    return attempt();
  });
}

/** Erases from the indexes whatever has left the mirror or has been forgotten here. Those in `except` see to that later. */
export async function pruneSyncedIndexes(
  catalog: Catalog,
  machines: MirroredMachine[] = mirroredMachines(catalog),
  except: MirroredMachine[] = [],
): Promise<void> {
  for (const name of listDir(cachePath(catalog.host, "synced"))) {
    const machine = machines.find(({ folder }) => basename(folder) === name);
    if (!machine) removeIndex(catalog, name);
    else if (!except.includes(machine)) await withIndex(catalog, machine, async () => {});
  }
}

export async function updateSyncedIndexes(catalog: Catalog): Promise<void> {
  const machines = mirroredMachines(catalog);
  await pruneSyncedIndexes(catalog, machines, machines);
  for (const machine of machines) await withIndex(catalog, machine, (synced) => synced.refresh());
}

export async function searchSynced(
  catalog: Catalog,
  machine: MirroredMachine,
  text: string,
  options: SearchOptions,
  project: ProjectPlace | undefined,
): Promise<SearchResult> {
  const matches = await matcherOn(machine, options, project);
  return withIndex(catalog, machine, async (synced) => {
    const wanted = [...synced.transcripts].filter(([, { session }]) => matches(session as RemoteSession));
    const sessions = new Map(wanted.map(([key, { session }]) => [key, session]));
    const { limit, exact } = options;
    const result = await search(synced, text, { limit, exact, in: options.in, keys: new Set(sessions.keys()) });
    const hits = result.hits.map((hit) => ({ ...hit, session: sessions.get(hit.session.key) as RemoteSession }));
    return { ...result, hits };
  });
}
