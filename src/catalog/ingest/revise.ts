// A new reader or redactor reaches the copies that no live session renews: from their originals, or by masking again.
import { allReaderVersions, readerVersion } from "../../agents/read";
import { findAgent } from "../../agents/registry";
import { maskCopy } from "../archive/masking";
import { Stage, stageCopy, usableOriginal } from "../archive/staging";
import type { Catalog } from "../catalog";
import { archiveSources } from "./writer";

/** A timer can abort a signal only while this thread waits, which it does this often. */
const YIELD_MS = 50;

/** Gives true if the copy has been replaced by a new reading. */
async function rereadOriginal(catalog: Catalog, copy: number): Promise<boolean> {
  const { archive, host } = catalog;
  const { source } = archive.copy(copy);
  const { reader = 1, rebuilt } = archive.progress(copy);
  const isDue = findAgent(source.tool) && reader !== readerVersion(source.tool) && !rebuilt;
  if (!isDue || catalog.inMemory || !usableOriginal(catalog, copy)) return false;
  using stage = new Stage(host);
  // The reader of a run may look at its parent's files.
  const parent = source.parent && catalog.table.copyOf({ ...source, id: source.parent });
  if (parent) stageCopy(catalog, stage, parent);
  const original = stageCopy(catalog, stage, copy)?.source;
  return original !== undefined && (await archiveSources(catalog, [source], { original })).refreshed > 0;
}

/** It stops between two copies when `signal` aborts, or when another cw wants the lock, which the caller holds. */
export async function reviseCopies(catalog: Catalog, signal: AbortSignal | undefined): Promise<void> {
  const { db, archive, table, observer } = catalog;
  const readers = allReaderVersions();
  const due = archive.unrevised(readers).sort((a, b) => a - b);
  const current = new Set(table.copies());
  const markRevised = (copy: number): unknown => db.run("UPDATE copies SET readers = ? WHERE id = ?", [readers, copy]);
  let yielded = performance.now();
  for (const [done, copy] of due.entries()) {
    if (performance.now() - yielded > YIELD_MS) {
      observer.progress?.(done, due.length);
      await Bun.sleep(0);
      yielded = performance.now();
    }
    const isReplaced = current.has(copy) && (await rereadOriginal(catalog, copy));
    if (signal?.aborted || catalog.mustGiveWay()) return;
    // A copy that was replaced may have been kept as a previous one.
    if (isReplaced && !db.query("SELECT 1 FROM copies WHERE id = ?").get(copy)) continue;
    db.transaction(() => {
      markRevised(copy);
      if (!archive.needsMasking(copy)) return;
      maskCopy(db, archive, copy);
      if (current.has(copy) && !isReplaced) archive.renew(copy);
    }).immediate();
  }
  archive.scrub();
}
