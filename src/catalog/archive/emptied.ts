// A transcript that was emptied before it was deleted leaves a kept session with nothing in it, beside a full copy.
import type { Catalog } from "../catalog";
import { locate } from "../sessions/reading";
import type { ArchivedRow } from "../sessions/table";
import type { Copy } from "./archive";
import { pruneCopies } from "./history";

function latestWithMessages({ db }: Catalog, key: string): number | undefined {
  const sql = "SELECT max(id) FROM copies WHERE key = ? AND messages > 0";
  return (db.query(sql).values(key)[0]?.[0] as number | null) ?? undefined;
}

/** Gives the copy that stands for a kept session, which is its latest with any message. */
export function keptCopy(catalog: Catalog, key: string): Copy | undefined {
  return catalog.ifReadable(() => {
    const copy = latestWithMessages(catalog, key);
    return copy ? catalog.archive.copy(copy) : undefined;
  });
}

/** Makes that copy the current one, and gives its new id. The caller holds the lock. */
export function reinstate(catalog: Catalog, key: string): number | undefined {
  const { archive, db, table } = catalog;
  const copy = latestWithMessages(catalog, key);
  if (!copy || copy === table.row(key)?.copy) return copy;
  return db
    .transaction(() => {
      archive.saveProgress(copy, { ...archive.progress(copy), superseded: undefined });
      const current = archive.renew(copy);
      pruneCopies(archive, key);
      return current;
    })
    .immediate();
}

/** Has every such session listed and searched as it was before. */
export async function reinstateEmptied(catalog: Catalog): Promise<void> {
  const { archive, table } = catalog;
  const isEmptied = (row: ArchivedRow): boolean =>
    (latestWithMessages(catalog, row.key) ?? row.copy) !== row.copy && locate(catalog, row) === null;
  for (const { key, copy } of (table.withKeys(archive.rewrittenKeys()) as ArchivedRow[]).filter(isEmptied)) {
    using _ = await catalog.lock();
    if (table.row(key)?.copy === copy) reinstate(catalog, key);
  }
}
