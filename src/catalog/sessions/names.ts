import { join } from "node:path";
import { CwError } from "../../platform/errors";
import { readJsonIfValid, statOf, writeAtomic } from "../../platform/files";
import type { Host } from "../../platform/host";

const NAMES_VERSION = 1;

export function namesPath(host: Host): string {
  return join(host.dataDir, "names.json");
}

export function readNames(host: Host): Map<string, string> {
  const path = namesPath(host);
  if (!statOf(path)) return new Map();
  const stored = readJsonIfValid<{ version?: number; names?: Record<string, string> }>(path);
  if (stored?.version === NAMES_VERSION) return new Map(Object.entries(stored.names ?? {}));
  throw new CwError(`${path} is damaged or from a newer cw`, "correct it, or run cw update");
}

/** Sets a session's name, or removes it for undefined. The caller holds the archive lock. */
export function keepName(host: Host, key: string, name: string | undefined): void {
  const names = readNames(host);
  if (name !== undefined) names.set(key, name);
  else if (!names.delete(key)) return;
  writeAtomic(namesPath(host), JSON.stringify({ version: NAMES_VERSION, names: Object.fromEntries(names) }, null, 2));
}
