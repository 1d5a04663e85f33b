import { rmSync } from "node:fs";
import { requireAgent } from "../../agents/registry";
import { familyIds, removeFamily } from "../../catalog/archive";
import type { Catalog } from "../../catalog/catalog";
import { keepName, keepSummaries, sessionKey } from "../../catalog/sessions";
import { sweepDrafts } from "../../platform/drafts";
import { isTaken, removeWhole } from "../../platform/move";
import type { Session } from "../../session/model";
import { exportPath, exportsFolder } from "../continue/export";
import { MemoryStore } from "../knowledge/memory/store";
import { listTrash, lockTrash } from "./trash";

/** Erases all that cw holds of a session and its subagents, and remembers not to archive them again. */
export async function forget(catalog: Catalog, session: Session): Promise<void> {
  using _ = await lockTrash(catalog);
  const { host } = catalog;
  const ids = familyIds(catalog, session);
  const keys = ids.map((id) => sessionKey(host, { ...session, id }));
  for (const key of keys) keepName(host, key, undefined);
  for (const id of ids) rmSync(exportPath(host, { tool: session.tool, id }), { force: true });
  sweepDrafts(exportsFolder(host));
  keepSummaries(
    host,
    keys.map((key) => [key, undefined]),
  );
  removeFamily(catalog, session, { forGood: true });
  using memories = MemoryStore.existing(host);
  memories?.eraseSessions(keys);
  if (session.source && requireAgent(session.tool).storedByCw) rmSync(session.source.path, { force: true });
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
