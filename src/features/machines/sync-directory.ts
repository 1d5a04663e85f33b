import { basename, join } from "node:path";
import type { Catalog } from "../../catalog/catalog";
import { describeError } from "../../platform/errors";
import { listDir } from "../../platform/files";
import { tildePath } from "../../platform/host";
import { oneLine } from "../../session/text";
import { machineId, syncDirectory } from "./identity";
import { identityOf, type Machine, readIndex } from "./machine-index";
import { INDEX_SESSIONS } from "./own-index";

const EXPIRY_DAYS = 14;

export function reportSkipped(catalog: Catalog, path: string, why: string): void {
  catalog.notices.add(`skipped ${oneLine(tildePath(catalog.host, path), 500)}: ${why}`);
}

/** Gives the other machines in the sync directory. A file that cannot be used is reported and left out. */
export function readSyncDirectory(catalog: Catalog): Machine[] {
  const folder = syncDirectory(catalog.host);
  if (!folder) return [];
  const ownId = machineId(catalog.host);
  const found: { path: string; machine: Machine }[] = [];
  for (const file of listDir(folder).filter((name) => /^[^.].*\.json$/.test(name))) {
    const path = join(folder, file);
    try {
      const machine = readIndex(path, { name: basename(file, ".json"), via: "sync directory" }, INDEX_SESSIONS);
      const days = (Date.now() - machine.generated) / 86400e3;
      if (machine.id === ownId) continue;
      if (days <= EXPIRY_DAYS) found.push({ path, machine });
      else reportSkipped(catalog, path, `${machine.name} last published ${Math.floor(days)} days ago`);
    } catch (error) {
      reportSkipped(catalog, path, describeError(error));
    }
  }
  // Sync tools name a conflict copy by adding to the file's name.
  found.sort((a, b) => b.machine.generated - a.machine.generated || a.path.length - b.path.length);
  const machines = new Map<string, Machine>();
  for (const { path, machine } of found) {
    if (machines.has(identityOf(machine)))
      reportSkipped(catalog, path, `it is a spare copy of ${machine.name}'s index`);
    else machines.set(identityOf(machine), machine);
  }
  return [...machines.values()];
}
