import { statSync, utimesSync } from "node:fs";
import { readJson, writeAtomic } from "../../platform/files";

/** Sets fields of a session that is one JSON document, leaving its mode and its age as they were. */
export function setJsonFields(path: string, fields: object): void {
  const { mode, atimeMs, mtimeMs } = statSync(path);
  writeAtomic(path, JSON.stringify({ ...readJson<object>(path), ...fields }, null, 2), { mode: mode & 0o777 });
  utimesSync(path, atimeMs / 1000, mtimeMs / 1000);
}
