import { archivedCount } from "../../catalog/archive";
import type { Catalog } from "../../catalog/catalog";
import { finishKeeping, keepingBacklog, refreshWhole } from "../../catalog/ingest";
import { mayDetach, startUpkeep } from "./background";
import { beginRun } from "./schedule";

/** The originals of this many bytes are kept in about half a second. */
const SMALL_BACKLOG_BYTES = 48 << 20;

export interface Indexed {
  sessions: number;
  refreshed: number;
  /** So many sessions are searchable, but their originals have yet to be kept. */
  awaitingOriginals: number;
  /** The background process has been started to keep those. */
  inBackground: boolean;
}

/**
 * Makes every session searchable. A large backlog of originals is then left to the background process. Without that, it
 * is left only by a run that has read most sessions, and the next run keeps them.
 */
export async function indexEverything(catalog: Catalog, { wait = false }): Promise<Indexed> {
  const { host } = catalog;
  let refreshed = await refreshWhole(catalog);
  const sessions = archivedCount(catalog);
  const { originals, bytes } = keepingBacklog(catalog);
  if (!wait && bytes > SMALL_BACKLOG_BYTES && (mayDetach(host) || refreshed > sessions / 2))
    return { sessions, refreshed, awaitingOriginals: originals, inBackground: startUpkeep(host, "keep") };
  refreshed += await finishKeeping(catalog);
  // The background process now has nothing to do.
  beginRun(host, catalog.stores())();
  return { sessions, refreshed, awaitingOriginals: 0, inBackground: false };
}
