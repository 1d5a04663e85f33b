// Reading every row of a large store takes longer than a search, so a process reads them once and then keeps up.
import type { Source } from "../../session/model";
import type { Catalog } from "../catalog";
import type { Place } from "./ids";
import type { Store } from "./store";
import { checksumOf } from "./table";

type Stamps = Map<string, number | null>;

const remembered = new Map<string, Stamps>();

/** For each id in a store, the stamp that its copy in the archive was made from. */
export function copyStamps(catalog: Catalog, store: Omit<Place, "id">): ReadonlyMap<string, number | null> {
  const [{ table }, { tool, root }] = [catalog, store];
  const known = remembered.get(tool + root);
  if (known) {
    const changed: string[] = [];
    for (const { id, stamp } of catalog.storeOf(store)?.sources.values() ?? [])
      if (known.get(id) !== stamp) changed.push(id);
    for (const [id, stamp] of table.stamps("copy_stamp", tool, root, changed)) known.set(id, stamp);
    // Any other change, such as a copy that was found damaged or removed, shows in the sum.
    if (checksumOf(known.values()) === table.copyStampChecksum(tool, root)) return known;
  }
  const stamps = table.stamps("copy_stamp", tool, root);
  remembered.set(tool + root, stamps);
  return stamps;
}

/** For each store that the archive was last found to hold whole, the state of both at that time. */
const settled = new WeakMap<Store, { revision: number; checksum: number }>();

/** The sources of a store that the archive lacks as they now stand. */
export function unarchivedIn(catalog: Catalog, store: Store): Source[] {
  const [known, { tool, root, revision }] = [settled.get(store), store];
  if (known?.revision === revision && known.checksum === catalog.table.copyStampChecksum(tool, root)) return [];
  const stamps = copyStamps(catalog, store);
  const stale: Source[] = [];
  for (const source of store.sources.values()) if (stamps.get(source.id) !== source.stamp) stale.push(source);
  if (stale.length === 0) settled.set(store, { revision, checksum: checksumOf(stamps.values()) });
  return stale;
}
