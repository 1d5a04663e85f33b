import { rmSync } from "node:fs";
import { requireAgent } from "../../agents/registry";
import { explainArchiveError } from "../../catalog/archive";
import type { Catalog } from "../../catalog/catalog";
import { eraseForgotten, listAsForgotten } from "../../catalog/sessions";
import { sweepDrafts } from "../../platform/drafts";
import { isTaken, removeWhole } from "../../platform/move";
import type { Session } from "../../session/model";
import { exportPath, exportsFolder } from "../continue/export";
import { MemoryStore } from "../knowledge/memory/store";
import { withdraw } from "../machines/transfer/own-mirror";
import { listTrash, lockTrash } from "./trash";

/**
 * Erases all that cw holds of a session and its subagents. They are hidden first, and whatever a second run would find
 * them by goes last, so a kill leaks nothing. The result describes the synced copies that remain.
 */
export async function forget(catalog: Catalog, session: Session): Promise<string[]> {
  const { host } = catalog;
  const family = await listAsForgotten(catalog, session);
  // A sync takes the archive's lock while it holds the mirror's, so this cannot come inside the other.
  const synced = await withdraw(catalog, session);
  using _ = await lockTrash(catalog);
  for (const place of family.places) rmSync(exportPath(host, place), { force: true });
  sweepDrafts(exportsFolder(host));
  using memories = MemoryStore.existing(host);
  memories?.eraseSessions(family);
  try {
    eraseForgotten(catalog, family);
  } catch (error) {
    throw explainArchiveError(host, error);
  }
  if (session.source && requireAgent(session.tool).storedByCw) rmSync(session.source.path, { force: true });
  for (const { folder, session: deleted } of listTrash(catalog)) if (family.has(deleted)) removeWhole(folder);
  return synced;
}

/** Where copies may remain that cw cannot, or will not, erase. */
export function beyondReach({ tool, source }: Session): string[] {
  const own =
    source && isTaken(source.path)
      ? [`${tool}'s own copy in ${source.path} (cw delete, then cw forget, erases that too)`]
      : [];
  return [
    ...own,
    "its forks and migrated copies, and sessions that it was handed off to",
    "backups, and copies that were exported or pulled",
  ];
}
