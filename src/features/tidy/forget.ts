import { rmSync } from "node:fs";
import { requireAgent } from "../../agents/registry";
import { familyKeys, removeSessions } from "../../catalog/archive";
import type { Catalog } from "../../catalog/catalog";
import { keepName, keepSummaries } from "../../catalog/sessions";
import { sweepDrafts } from "../../platform/drafts";
import { isTaken, removeWhole } from "../../platform/move";
import type { Session } from "../../session/model";
import { exportPath, exportsFolder } from "../continue/export";
import { MemoryStore } from "../knowledge/memory/store";
import { listTrash, lockTrash } from "./trash";

/** Erases all that cw holds of a session and its subagents, and remembers not to archive them again. */
export async function forget(catalog: Catalog, session: Session): Promise<void> {
  using _ = await lockTrash(catalog);
  const { host, archive } = catalog;
  const unarchivedRuns = catalog
    .stores({ tools: [session.tool], subagents: true })
    .flatMap((store) =>
      [...store.sources].filter(([, { parent, root }]) => parent === session.id && root === session.root),
    );
  const keys = [...new Set([...familyKeys(archive, session), ...unarchivedRuns.map(([key]) => key)])];
  for (const key of keys) {
    archive.markForgotten(key);
    keepName(host, key, undefined);
    rmSync(exportPath(host, { tool: session.tool, id: archive.row(key)?.id ?? session.id }), { force: true });
  }
  sweepDrafts(exportsFolder(host));
  keepSummaries(
    host,
    keys.map((key) => [key, undefined]),
  );
  removeSessions(catalog, keys);
  using memories = MemoryStore.existing(host);
  memories?.eraseSessions(keys);
  if (session.source && requireAgent(session.tool).storedByCw) rmSync(session.source.path, { force: true });
  // All of it, since a fork or a handoff that is long gone may have left this title there.
  catalog.cache.clear();
  for (const { folder, session: deleted } of listTrash(catalog)) if (keys.includes(deleted.key)) removeWhole(folder);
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
