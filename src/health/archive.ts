import { archivePath, explainArchiveError } from "../catalog/archive";
import type { Catalog } from "../catalog/catalog";
import { describeError } from "../platform/errors";
import { statOf } from "../platform/files";

export interface ArchiveHealth {
  path: string;
  status: "ok" | "absent" | "broken";
  sessions: number;
  bytes: number;
  faults: string[];
}

export function checkArchive(catalog: Catalog): ArchiveHealth {
  const path = archivePath(catalog.host);
  const bytes = statOf(path)?.size;
  if (bytes === undefined) return { path, status: "absent", sessions: 0, bytes: 0, faults: [] };
  try {
    catalog.archive.verify();
    return { path, status: "ok", sessions: catalog.archive.count(), bytes, faults: [] };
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
