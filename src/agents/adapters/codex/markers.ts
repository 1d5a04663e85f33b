// Codex holds thread-writer-locks/<id>.lock open for each session that it has loaded, and removes it on a clean exit.
import { join } from "node:path";
import { followLinks, listDir, statOf } from "../../../platform/files";
import { filesOpenIn, type OpenFiles } from "../../../platform/process-table";
import type { MarkerFinder, OpenMarker } from "../../kit/pid-markers";

const LOCKS = "thread-writer-locks";

/**
 * By default a daemon holds the locks for all of Codex's screens, and keeps one for a while after its screen has quit.
 * So such a session counts as open only while a screen runs in its directory.
 */
function check(processes: OpenFiles[], lock: string, cwd: string): ReturnType<OpenMarker["check"]> {
  const holds = ({ paths }: OpenFiles, part: string): boolean => paths.some((path) => path.includes(part));
  const holder = processes.find(({ paths }) => paths.includes(lock));
  if (!holder) return "abandoned";
  if (holder.terminal || !holds(holder, "/packages/app-server-daemon/"))
    return { pid: holder.pid, terminal: holder.terminal };
  const screen = processes.find((one) => one.terminal && one.cwd === followLinks(cwd) && !holds(one, `/${LOCKS}/`));
  return screen ? { pid: screen.pid, terminal: screen.terminal, shared: true } : "closed";
}

export function codexMarkers(root: string): MarkerFinder {
  // Windows does not say who has a file open.
  const names = process.platform === "win32" ? [] : listDir(join(root, LOCKS));
  let processes: OpenFiles[] | undefined;
  return ({ id }) => {
    if (!names.includes(`${id}.lock`)) return [];
    const lock = followLinks(join(root, LOCKS, `${id}.lock`));
    processes ??= filesOpenIn("codex");
    return [{ time: statOf(lock)?.mtimeMs ?? 0, check: check.bind(null, processes, lock) }];
  };
}
