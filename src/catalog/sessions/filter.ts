import { realpathSync } from "node:fs";
import { UsageError } from "../../platform/errors";
import type { Session } from "../../session/model";
import { projectFinder } from "./project";

/** The filters that mean the same in every command and interface. Times are epoch milliseconds. */
export interface Filter {
  tools?: string[];
  /** Sessions started in exactly this directory. */
  cwd?: string;
  /** Sessions started anywhere in the project that has this root. */
  project?: string;
  since?: number;
  until?: number;
  branch?: string;
  /** Only the sessions with these keys. */
  keys?: Set<string>;
}

/** Windows paths differ in case and slashes, and agents record them either way. */
export function comparablePath(path: string): string {
  const isWindowsPath = /^[a-z]:|^\\\\/i.test(path);
  return (isWindowsPath ? path.toLowerCase().replaceAll("\\", "/") : path).replace(/(?<=.)\/+$/, "").normalize();
}

/** A test for whether a recorded directory is `directory`, under that name or the one that its links lead to. */
export function sameDirectoryAs(directory: string): (recorded: string) => boolean {
  const names = [comparablePath(directory)];
  try {
    names.push(comparablePath(realpathSync(directory)));
  } catch {
    // Sessions outlive their directories.
  }
  return (recorded) => names.includes(comparablePath(recorded));
}

export function matcherFor({ tools, cwd, project, since, until, branch, keys }: Filter): (session: Session) => boolean {
  const inDirectory = cwd === undefined ? undefined : sameDirectoryAs(cwd);
  const isProject = project === undefined ? undefined : sameDirectoryAs(project);
  const projectAt = projectFinder();
  return (session) =>
    (!keys || keys.has(session.key)) &&
    (!tools || tools.includes(session.tool)) &&
    (since === undefined || session.updated >= since) &&
    (until === undefined || session.updated <= until) &&
    (branch === undefined || session.branch === branch) &&
    (!inDirectory || inDirectory(session.cwd)) &&
    (!isProject || isProject(projectAt(session.cwd).root));
}

const UNIT_MS: Record<string, number> = {
  m: 60e3,
  h: 3600e3,
  d: 86400e3,
  w: 7 * 86400e3,
  mo: 30 * 86400e3,
  y: 365 * 86400e3,
};

function localDay(text: string, now: number): Date | undefined {
  const daysAgo = ["today", "yesterday"].indexOf(text);
  if (daysAgo >= 0) {
    const today = new Date(now);
    return new Date(today.getFullYear(), today.getMonth(), today.getDate() - daysAgo);
  }
  const [year = 0, month = 0, day = 0] = /^(\d{4})[-/](\d\d?)[-/](\d\d?)$/.exec(text)?.slice(1).map(Number) ?? [];
  const date = new Date(year, month - 1, day);
  return date.getMonth() === month - 1 && date.getDate() === day ? date : undefined;
}

/** An age such as `2d`, a local day, or an ISO time. As the end of a range, a day includes all of itself. */
export function parseTime(typed: string, edge: "since" | "until", now: number = Date.now()): number {
  const text = typed.trim().toLowerCase();
  const [, count, unit] = /^(\d+(?:\.\d+)?) ?(mo|[mhdwy])$/.exec(text) ?? [];
  if (unit) return now - Number(count) * (UNIT_MS[unit] as number);
  const day = localDay(text, now);
  if (day) return edge === "since" ? day.getTime() : day.setDate(day.getDate() + 1) - 1;
  const time = /^\d{4}-\d\d-\d\d[t ]\d\d:\d\d/.test(text) ? Date.parse(text.toUpperCase()) : Number.NaN;
  if (!Number.isNaN(time)) return time;
  throw new UsageError(
    `--${edge} cannot read "${typed}"`,
    "give an age (30m, 12h, 2d, 1w), a date (2027-01-31) or an ISO time",
  );
}
