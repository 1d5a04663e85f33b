import type { Host } from "../../platform/host";
import { dataPath } from "../../platform/own-files";
import { isObject, VersionedRecord } from "../../platform/versioned";

const NAMES = new VersionedRecord<{ names: Record<string, string> }>(1, ({ names = {} }) => isObject(names));

export function namesPath(host: Host): string {
  return dataPath(host, "names.json");
}

export function readNames(host: Host): Map<string, string> {
  return new Map(Object.entries(NAMES.read(namesPath(host))?.names ?? {}));
}

/** Sets a session's name, or removes it for undefined. The caller holds the archive lock. */
export function keepName(host: Host, key: string, name: string | undefined): void {
  const names = readNames(host);
  if (name !== undefined) names.set(key, name);
  else if (!names.delete(key)) return;
  NAMES.write(namesPath(host), { names: Object.fromEntries(names) });
}
