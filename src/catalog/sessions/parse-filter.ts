import { isAbsolute, win32 } from "node:path";
import { requireAgent } from "../../agents/registry";
import { CwError, UsageError } from "../../platform/errors";
import { isDirectory } from "../../platform/files";
import { expandPath, type Host, tildePath } from "../../platform/host";
import { suggestion } from "../../platform/suggest";
import { edgeOf, readTime } from "../../platform/typed-time";
import { Catalog } from "../catalog";
import { comparablePath, type Filter } from "./filter";
import { hasSessions, possibleProjects, sessionsToCount } from "./listing";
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

/** The day that English words such as "monday", "last week" or "22 February" name, taken to lie in the past. */
async function spokenDay(text: string, now: number): Promise<Date | undefined> {
  const [found] = (await import("chrono-node/en")).parse(text, new Date(now));
  if (found?.text !== text || found.end || !/[a-z]/.test(text)) return undefined;
  const { start } = found;
  const day = new Date(start.date().setHours(0, 0, 0, 0));
  if (day.getTime() > now && start.isCertain("weekday") && !start.isCertain("day")) day.setDate(day.getDate() - 7);
  if (day.getTime() > now && !start.isCertain("year")) day.setFullYear(day.getFullYear() - 1);
  return day;
}

/** An age such as `2d` or "3 hours ago", a local day, or an ISO time. As the end of a range, a day includes all of itself. */
export async function parseTime(typed: string, edge: "since" | "until", now: number = Date.now()): Promise<number> {
  const time = readTime(typed, edge, now);
  if (time !== undefined) return time;
  const day = await spokenDay(typed.trim().toLowerCase(), now);
  if (day) return edgeOf(day, edge);
  throw new UsageError(
    `--${edge} cannot read "${typed}"`,
    'give an age (30m, 12h, 2d, 1w), a day (monday, "last week", 2027-01-31) or an ISO time',
  );
}

/** Some projects' roots by their names in lower case, each under one of its spellings. */
function byName(catalog: Catalog, roots: Set<string>): Map<string, string[]> {
  const distinct = new Map([...roots].map((root) => [comparablePath(root), root]));
  return Map.groupBy(distinct.values(), (root) => comparableName(catalog.projectAt(root).name));
}

/** The roots of the projects that have sessions, by name. It has only the wanted name if that is quick to find. */
async function projectsByName(catalog: Catalog, wanted: string): Promise<Map<string, string[]>> {
  const roots: string[] = [];
  for (const project of byName(catalog, await possibleProjects(catalog)).get(wanted) ?? [])
    if (await hasSessions(catalog, { project })) roots.push(project);
  if (roots.length > 0) return new Map([[wanted, roots]]);
  // A filter may not yet see the sessions of a folder that has since become a worktree.
  return byName(catalog, new Set((await sessionsToCount(catalog, {})).map(({ project }) => project)));
}

function comparableName(name: string): string {
  return name.normalize().toLowerCase();
}

/** The root of the project that has a name, or that holds a directory. A name comes before a folder of the same name. */
async function parseProject(catalog: Catalog, typed: string): Promise<string> {
  const { host } = catalog;
  const path = expandPath(host, typed);
  const isPath = /^(?:\.\.?|~)$|[\\/]/.test(typed);
  const name = comparableName(typed);
  const names = isPath ? undefined : await projectsByName(catalog, name);
  const roots = names?.get(name) ?? [];
  const [root, rival] = roots;
  if (root && !rival) return root;
  if (isDirectory(path)) return projectOf(path).root;
  if (root && rival) {
    const paths = roots.map((one) => tildePath(host, one));
    throw new CwError(`several projects are named "${typed}"`, `give one of ${paths.sort().join(", ")}`);
  }
  // Sessions outlive their directories, and may have been recorded on another OS.
  if (win32.isAbsolute(typed)) return isAbsolute(typed) ? projectOf(typed).root : typed;
  if (isPath) return projectOf(path).root;
  throw new CwError(
    `no project is named "${typed}", and ${path} is not a directory`,
    suggestion(name, [...(names?.keys() ?? [])]) ?? "give its name as a listing shows it, or . for this one",
  );
}

export function parseTools(tool: TypedFilter["tool"]): string[] | undefined {
  const names = [tool || []].flat().flatMap((list) => list.split(","));
  return names.length > 0 ? names.map((name) => requireAgent(name.trim()).name) : undefined;
}

/** A caller that has a catalog gives it, so that finding a project by its name takes no scan of its own. */
export async function parseFilter(from: Catalog | Host, typed: TypedFilter): Promise<Filter> {
  if (!(from instanceof Catalog)) {
    using catalog = new Catalog(from);
    if (typed.project) catalog.forUserAlone();
    return await parseFilter(catalog, typed);
  }
  const { tool, cwd, project, since, until, branch } = typed;
  return {
    tools: parseTools(tool),
    cwd: cwd ? expandPath(from.host, cwd) : undefined,
    project: project ? await parseProject(from, project) : undefined,
    since: since ? await parseTime(since, "since") : undefined,
    until: until ? await parseTime(until, "until") : undefined,
    branch: branch || undefined,
  };
}
