import type { Host } from "../platform/host";
import { Catalog, type Observer } from "./catalog";
import { WatchedStores } from "./sessions/watched-stores";

const watched = new WatchedStores();

/** Opens a catalog for one request to a program that keeps running. It checks only the files that may have changed. */
export async function watchingCatalog(host: Host, observer?: Observer): Promise<Catalog> {
  const catalog = new Catalog(host, observer);
  await watched.catchUp(host);
  catalog.watched = watched;
  return catalog;
}
