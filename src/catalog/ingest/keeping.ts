// What is left to do once every session is searchable, and nobody needs to wait for.
import { REDACTOR_VERSION } from "../../session/redact";
import { reinstateEmptied } from "../archive/emptied";
import type { Catalog } from "../catalog";
import { audit, sourcesToAudit } from "./audit";
import { keepOriginals, maskOriginals, sourcesToKeep } from "./keep-originals";

/** An original takes about a fifth of the room of its files. */
const BYTES_PER_STORED_BYTE = 5;

/** A catalog that gives way stops part way, and so may need several turns with the lock. */
export async function refreshWhole(catalog: Catalog): Promise<number> {
  for (let refreshed = 0; ; ) {
    const counts = await catalog.refresh({ requireWritable: true });
    refreshed += counts.refreshed;
    if (counts.remaining === 0 || !catalog.givesWay) return refreshed;
  }
}

/** Says how many sessions await their originals, and about how many bytes `finishKeeping` would read in all. */
export function keepingBacklog(catalog: Catalog): { originals: number; bytes: number } {
  const originals = sourcesToKeep(catalog);
  const sql = `SELECT total(length(data)) FROM originals JOIN pieces USING (copy) WHERE redactor < ${REDACTOR_VERSION}`;
  const unmasked = catalog.db.query(sql).values()[0]?.[0] as number;
  const bytes = [...new Set([...originals, ...sourcesToAudit(catalog)])].reduce((sum, { size }) => sum + size, 0);
  return { originals: originals.length, bytes: bytes + unmasked * BYTES_PER_STORED_BYTE };
}

/** It follows a refresh. `runAudit` is given the audit, to time it or to put it off. */
export async function finishKeeping(
  catalog: Catalog,
  runAudit: (audit: () => Promise<void>) => Promise<void> = (now) => now(),
): Promise<number> {
  await reinstateEmptied(catalog);
  await runAudit(() => audit(catalog));
  let refreshed = await refreshWhole(catalog);
  if (await keepOriginals(catalog)) {
    refreshed += await refreshWhole(catalog);
    await keepOriginals(catalog);
  }
  await maskOriginals(catalog);
  return refreshed;
}
