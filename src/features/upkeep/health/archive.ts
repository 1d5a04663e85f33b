import {
  archivePath,
  damagedCopies,
  damageProblem,
  explainArchiveError,
  lockArchive,
  setAsideDamage,
} from "../../../catalog/archive";
import type { Catalog } from "../../../catalog/catalog";
import { describeError, isUnwritable } from "../../../platform/errors";
import { statOf } from "../../../platform/files";

export interface ArchiveHealth {
  path: string;
  status: "ok" | "absent" | "broken";
  sessions: number;
  bytes: number;
  faults: string[];
}

/** Where the archive cannot be written, damage is set aside in a copy, only to be named. */
async function blockFaults(catalog: Catalog): Promise<string[]> {
  try {
    using _ = await lockArchive(catalog);
    setAsideDamage(catalog.archive);
  } catch (error) {
    if (!isUnwritable(error)) throw error;
    catalog.detachArchive();
    setAsideDamage(catalog.archive);
  }
  return damagedCopies(catalog.archive).map((copy) => damageProblem(catalog, copy).message);
}

export async function checkArchive(catalog: Catalog): Promise<ArchiveHealth> {
  const path = archivePath(catalog.host);
  const bytes = statOf(path)?.size;
  if (bytes === undefined) return { path, status: "absent", sessions: 0, bytes: 0, faults: [] };
  try {
    catalog.archive.verify();
    const faults = await blockFaults(catalog);
    return { path, status: faults.length > 0 ? "broken" : "ok", sessions: catalog.archive.count(), bytes, faults };
  } catch (error) {
    return {
      path,
      status: "broken",
      sessions: 0,
      bytes,
      faults: [describeError(explainArchiveError(catalog.host, error))],
    };
  }
}
