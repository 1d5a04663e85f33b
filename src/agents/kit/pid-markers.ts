// Agents mark an open session with a file that names their process. A crash leaves the file behind.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { listDir, readJsonIfValid, statOf } from "../../platform/files";
import { isStillRunning, terminalOf } from "../../platform/process-table";
import type { Running, Source } from "../../session/model";

export interface OpenMarker {
  /** The marker was last written at this time. */
  time: number;
  /** Says what has become of the marker's process. `cwd` is the session's directory. */
  check(cwd: string): Running | "abandoned" | "closed";
}

/** Gives the markers of a session in one store. Those of a subagent's run are its parent's. */
export type MarkerFinder = (source: Source) => OpenMarker[];

interface Registration {
  sessionId?: unknown;
  /** Claude Code gives the process's start in ticks, and Qwen Code puts the id of the boot before that. */
  procStart?: unknown;
  processIdentity?: { procStartTicks?: string };
}

function pidMarker(path: string, pid: number, ticks?: string): OpenMarker {
  const time = statOf(path)?.mtimeMs ?? 0;
  return {
    time,
    check: () => (isStillRunning({ pid, ticks, seen: time }) ? { pid, terminal: terminalOf(pid) } : "abandoned"),
  };
}

/** Gives the markers in a folder of one session's. `pattern` captures the pid in a marker's name. */
export function markersNamed(folder: string, pattern: RegExp): OpenMarker[] {
  // Most sessions have no such folder, and asking first is quicker than an exception.
  return (existsSync(folder) ? listDir(folder) : []).flatMap((name) => {
    const pid = pattern.exec(name)?.[1];
    return pid ? pidMarker(join(folder, name), Number(pid)) : [];
  });
}

/** Each process of some agents keeps sessions/<pid>.json, which names its session. */
export function registeredSessions(root: string): MarkerFinder {
  const markers = new Map<unknown, OpenMarker[]>();
  for (const name of listDir(join(root, "sessions")).filter((name) => /^\d+\.json$/.test(name))) {
    const path = join(root, "sessions", name);
    const { sessionId, procStart, processIdentity } = readJsonIfValid<Registration>(path) ?? {};
    const ticks = processIdentity?.procStartTicks ?? /^(?:[\w-]+:)?(\d+)$/.exec(String(procStart))?.[1];
    markers.getOrInsert(sessionId, []).push(pidMarker(path, Number.parseInt(name, 10), ticks));
  }
  return ({ id, parent }) => markers.get(parent ?? id) ?? [];
}
