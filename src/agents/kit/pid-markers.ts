// Agents mark an open session with a file that names their process. A crash leaves the file behind.
import { join } from "node:path";
import { isAlive } from "../../platform/drafts";
import { listDir, readJsonIfValid } from "../../platform/files";

/** A marker is live while its process runs. `pattern` captures the pid in a marker's name. */
export function liveMarkers(folder: string, pattern: RegExp): string[] {
  return listDir(folder).flatMap((name) => {
    const pid = Number(pattern.exec(name)?.[1]);
    return pid > 0 && isAlive(pid) ? join(folder, name) : [];
  });
}

/** Each process of some agents keeps sessions/<pid>.json, which names its session. */
export function registeredSessions(root: string): string[] {
  return liveMarkers(join(root, "sessions"), /^(\d+)\.json$/).flatMap(
    (path) => readJsonIfValid<{ sessionId?: string }>(path)?.sessionId ?? [],
  );
}
