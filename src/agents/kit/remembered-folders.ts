// The files in which scans remember the listings of stores' folders, one for each store.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { listDir, statOf } from "../../platform/files";
import type { Host } from "../../platform/host";
import { cachePath } from "../../platform/own-files";
import { expectChecks } from "../../platform/stat-queue";

/** The files' names start with this. */
export const FOLDERS = "folders";
/** A session's name takes about this much of such a file. */
const NAME_BYTES = 60;

function rememberedFiles(host: Host): string[] {
  const folder = cachePath(host, "scans");
  return listDir(folder).flatMap((name) => (name.startsWith(FOLDERS) ? join(folder, name) : []));
}

/** Gets workers ready for a scan of the stores, if earlier scans met enough files. */
export function expectScan(host: Host): void {
  try {
    expectChecks(rememberedFiles(host).reduce((bytes, file) => bytes + (statOf(file)?.size ?? 0), 0) / NAME_BYTES);
  } catch {
    // A scan also starts them itself, a little later.
  }
}

/** The listing of a store that has gone is never written again, and says in which project each session was. */
export function dropRememberedFolders(host: Host): void {
  for (const file of rememberedFiles(host)) rmSync(file, { force: true });
}
