import { existsSync, realpathSync } from "node:fs";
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
  /** Includes hidden sessions, such as subagent runs and empty ones. */
  hidden?: boolean;
  /**
   * The sessions are for a person's table. Pinned ones lead a listing. Unless `hidden` is set, a thread is given once, and
   * a listing leaves out what the user has hidden.
   */
  forTable?: boolean;
}

type FilteredField = "key" | "tool" | "cwd" | "project" | "branch" | "updated" | "hidden";

/** Windows paths differ in case and slashes, and agents record them either way. */
export function comparablePath(path: string): string {
  const isWindowsPath = /^[a-z]:|^\\\\/i.test(path);
  return (isWindowsPath ? path.toLowerCase().replaceAll("\\", "/") : path).replace(/(?<=.)\/+$/, "").normalize();
}

/** A test for whether a recorded directory is `directory`, under that name or the one that its links lead to. */
export function sameDirectoryAs(directory: string): (recorded: string) => boolean {
  const names = [comparablePath(directory)];
  try {
    // The empty name, which stands for no directory, would resolve to the current one.
    if (directory) names.push(comparablePath(realpathSync(directory)));
  } catch {
    // Sessions outlive their directories.
  }
  return (recorded) => names.includes(comparablePath(recorded));
}

type Place = Pick<Session, "cwd" | "project">;

export function isWithin(path: string, folder: string): boolean {
  return `${comparablePath(path)}/`.startsWith(`${comparablePath(folder)}/`);
}

/** The test that a filter puts to a session's directory and recorded project, if it puts any. */
export function placeMatcher({ cwd, project }: Filter): ((place: Place) => boolean) | undefined {
  if (cwd === undefined && project === undefined) return undefined;
  const inDirectory = cwd === undefined ? () => true : sameDirectoryAs(cwd);
  if (project === undefined) return (place) => inDirectory(place.cwd);
  const [isProject, projectAt] = [sameDirectoryAs(project), projectFinder()];
  // Looking at every directory is slow. One has joined this project only if a repository was made around it or moved.
  const mayHaveJoined = (was: string): boolean => isWithin(was, project) || isWithin(project, was) || !existsSync(was);
  return (place) =>
    inDirectory(place.cwd) &&
    (isProject(place.project) || mayHaveJoined(place.project)) &&
    // The search for the repository of a directory that is gone would be for nothing.
    isProject(existsSync(place.cwd) ? projectAt(place.cwd).root : place.project);
}

/** Tests sessions that are not in the session table, such as another machine's, as the table tests its rows. */
export function matcherFor(filter: Filter): (session: Pick<Session, FilteredField>) => boolean {
  const { tools, since, until, branch, keys, hidden } = filter;
  const isWanted = placeMatcher(filter);
  const known = new Map<string, boolean>();
  return (session) =>
    (hidden || !session.hidden) &&
    (!keys || keys.has(session.key)) &&
    (!tools || tools.includes(session.tool)) &&
    (since === undefined || session.updated >= since) &&
    (until === undefined || session.updated <= until) &&
    (branch === undefined || session.branch === branch) &&
    (!isWanted || known.getOrInsertComputed(session.cwd, () => isWanted(session)));
}
