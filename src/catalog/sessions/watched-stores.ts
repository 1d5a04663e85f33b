import { catchUpWithEvents, FolderWatch } from "../../platform/folder-watch";
import type { Host } from "../../platform/host";
import { cachePath } from "../../platform/own-files";
import type { Catalog } from "../catalog";
import type { Forgotten } from "../forgotten";
import type { Place } from "./ids";
import type { Store } from "./store";

/** A smaller store is scanned in a few milliseconds, and is not worth the system's watches. */
const MIN_SESSIONS = 1000;

/** The scans of large stores that a program keeps from one request to the next. */
export class WatchedStores {
  private readonly kept = new Map<string, { store: Store; watch: FolderWatch }>();

  /** Once this is done, `store` reflects every change that was made before the call. */
  async catchUp(host: Host): Promise<void> {
    const watches = [...this.kept.values()].map(({ watch }) => watch).filter(({ isOpen }) => isOpen);
    if (watches.length === 0 || (await catchUpWithEvents(cachePath(host, "scans")))) return;
    for (const watch of watches) watch.close();
  }

  store(
    catalog: Catalog,
    { tool, root }: Omit<Place, "id">,
    hidden: Forgotten,
    scan: (watch?: FolderWatch) => Store,
  ): Store {
    const known = this.kept.get(tool + root);
    if (known?.store.update(catalog.report, hidden)) return known.store;
    known?.watch.close();
    this.kept.delete(tool + root);
    const watch = new FolderWatch();
    if (!watch.isOpen || (catalog.ifReadable(() => catalog.table.count(tool, root)) ?? 0) < MIN_SESSIONS) return scan();
    return this.kept.getOrInsert(tool + root, { store: scan(watch), watch }).store;
  }
}
