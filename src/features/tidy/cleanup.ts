import { archivePath, previousCopies } from "../../catalog/archive";
import type { Catalog } from "../../catalog/catalog";
import { indexPath } from "../../catalog/search";
import { activityProbe, listSessions } from "../../catalog/sessions";
import { CwError } from "../../platform/errors";
import type { Host } from "../../platform/host";
import { sizeOnDisk } from "../../platform/move";
import { isWordless, type Session } from "../../session/model";
import { exportsFolder } from "../continue/export";
import { checkDeletable } from "./delete";
import { trashFolder } from "./trash";

/** Sessions in which nothing was said, and that may be deleted now. */
export async function findLeftovers(catalog: Catalog): Promise<Session[]> {
  const leftovers: Session[] = [];
  const activityOf = activityProbe(catalog.host);
  for (const session of await listSessions(catalog, { hidden: true })) {
    if (!isWordless(session)) continue;
    // A transcript that was not understood, or that has lost what it held, only looks empty.
    if (session.skipped > 0 || (!session.cwd && session.source?.size) || previousCopies(catalog, session.key)[0])
      continue;
    try {
      await checkDeletable([session], activityOf);
      leftovers.push(session);
    } catch (error) {
      if (!(error instanceof CwError)) throw error;
    }
  }
  return leftovers;
}

/** What cw's own data occupies. */
export function diskUsage(host: Host): { name: string; path: string; bytes: number }[] {
  const places = {
    archive: archivePath(host),
    trash: trashFolder(host),
    index: indexPath(host),
    handoffs: exportsFolder(host),
  };
  return Object.entries(places).map(([name, path]) => ({ name, path, bytes: sizeOnDisk(path) }));
}
