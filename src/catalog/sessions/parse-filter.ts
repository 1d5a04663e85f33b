import { win32 } from "node:path";
import { requireAgent } from "../../agents/registry";
import { CwError, UsageError } from "../../platform/errors";
import { isDirectory } from "../../platform/files";
import { expandPath, type Host } from "../../platform/host";
import type { Filter } from "./filter";
import { projectOf } from "./project";

/** A filter as people and models type it, in any interface. An empty field is one that was not given. */
export interface TypedFilter {
  /** One name or several, in a list or with commas between them. */
  tool?: string | string[];
  cwd?: string;
  project?: string;
  since?: string;
  until?: string;
  branch?: string;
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

/** The root of the project that holds a directory. Another project's bare name would be read as a folder of this one. */
export function parseProject(host: Host, directory: string): string {
  const path = expandPath(host, directory);
  if (isDirectory(path)) return projectOf(path).root;
  // Sessions outlive their directories, and may have been recorded on another OS.
  if (win32.isAbsolute(directory)) return directory;
  throw new CwError(`${path} is not a directory`, "give the project's path, as a listing shows it");
}

export function parseFilter(host: Host, { tool, cwd, project, since, until, branch }: TypedFilter): Filter {
  const names = [tool || []].flat().flatMap((list) => list.split(","));
  return {
    tools: names.length > 0 ? names.map((name) => requireAgent(name.trim()).name) : undefined,
    cwd: cwd ? expandPath(host, cwd) : undefined,
    project: project ? parseProject(host, project) : undefined,
    since: since ? parseTime(since, "since") : undefined,
    until: until ? parseTime(until, "until") : undefined,
    branch: branch || undefined,
  };
}
