import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, win32 } from "node:path";

/** A git repository with all its worktrees, else a directory. */
export interface Project {
  /** What tells projects apart: the main checkout, the git folder of a repository that names none, or the directory. */
  root: string;
  /** For showing only: two projects may have the same. */
  name: string;
  git: boolean;
}

/** The text of a regular file. A recorded directory may be gone, or closed to this user, and is a project even so. */
function textAt(path: string): string | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, "utf8").trim() : undefined;
  } catch {
    return undefined;
  }
}

/** Follows the links in as much of a path as still exists. */
export function realPath(path: string): string {
  try {
    // Many recorded directories are gone, and asking first is quicker than an exception.
    if (existsSync(path)) return realpathSync(path);
  } catch {
    // A directory that cannot be followed is treated like one that is gone.
  }
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}

/** The git folder that all of a repository's worktrees share, from the one that a `.git` file names. */
function commonFolder(gitDir: string): string {
  const common = textAt(join(gitDir, "commondir"));
  if (common) return resolve(gitDir, common);
  // A pruned worktree's own folder is gone, but its place still says whose it was.
  const pruned = basename(dirname(gitDir)) === "worktrees" && textAt(join(gitDir, "HEAD")) === undefined;
  return pruned ? resolve(gitDir, "../..") : gitDir;
}

function checkoutOf(common: string): string {
  // A submodule's git folder is inside its parent's, and points back at its checkout.
  const worktree = textAt(join(common, "config"))?.match(/^\s*worktree\s*=\s*"?(.+?)"?\s*$/m)?.[1];
  if (worktree) return resolve(common, worktree);
  return [".git", ".bare"].includes(basename(common)) ? dirname(common) : common;
}

/** Agents keep their worktrees in hidden folders such as .claude/worktrees, and remove them when the work is merged. */
function holdsWorktrees(checkout: string, folder: string): boolean {
  return /(?:^|[\\/])\.(?:[^\\/]+[\\/])?worktrees$/.test(relative(checkout, folder));
}

/** The nearest checkout at or above a directory, with the root of its repository. */
export function checkoutAround(directory: string): { checkout: string; root: string } | undefined {
  const marker = join(directory, ".git");
  if (textAt(join(marker, "HEAD")) !== undefined) return { checkout: directory, root: directory };
  const gitDir = textAt(marker)?.match(/^gitdir: (.+)/)?.[1];
  const named = gitDir && realPath(checkoutOf(commonFolder(resolve(directory, gitDir))));
  const parent = dirname(directory);
  if (named) {
    // A worktree that was moved along with its repository names the old place until `git worktree repair` is run.
    const around = existsSync(named) || parent === directory ? undefined : checkoutAround(parent);
    return { checkout: directory, root: around && holdsWorktrees(around.checkout, parent) ? around.root : named };
  }
  // cw keeps a repository's worktrees in a folder outside it, and leaves word there of whose they were.
  const owner = basename(dirname(parent)) === "worktrees" && textAt(join(parent, ".cw", "project"));
  if (owner) return { checkout: directory, root: checkoutAround(owner)?.root ?? owner };
  const above = parent === directory ? undefined : checkoutAround(parent);
  return above && holdsWorktrees(above.checkout, parent) ? { checkout: directory, root: above.root } : above;
}

/** The directories from the top of the checkout that holds `directory` down to it, or outside git it alone. */
export function checkoutChain(directory: string): [top: string, ...below: string[]] {
  const chain: [string, ...string[]] = [directory];
  while (!existsSync(join(chain[0], ".git"))) {
    if (dirname(chain[0]) === chain[0]) return [directory];
    chain.unshift(dirname(chain[0]));
  }
  return chain;
}

/** A path as it is in its repository's main checkout, which is the same for all worktrees. */
export function mainCheckoutPath(path: string): string {
  if (!isAbsolute(path)) return path;
  const real = realPath(resolve(path));
  const found = checkoutAround(real);
  return found ? join(found.root, relative(found.checkout, real)) : real;
}

/** The project that a directory is in. One recorded on another OS, or not at all, stands for itself. */
export function projectOf(directory: string): Project {
  const local = isAbsolute(directory) ? realPath(resolve(directory)) : undefined;
  const repository = local && checkoutAround(local)?.root;
  const place = local ?? directory;
  // Claude Code's worktrees are inside their repository, which may itself be gone or on another machine.
  const root = repository ?? (place.replace(/[\\/]\.claude[\\/]worktrees[\\/].+/, "") || place);
  // The Windows rules read both kinds of slash.
  const name = win32.basename(root, repository ? ".git" : "") || root;
  return { root, name, git: repository !== undefined };
}

export type ProjectFinder = (directory: string) => Project;

/** Gives a `projectOf` for many sessions, which looks at each directory once. */
export function projectFinder(): ProjectFinder {
  const known = new Map<string, Project>();
  return (directory) => known.getOrInsertComputed(directory, projectOf);
}

/** The root of a session's project as its directory now says, or as it was recorded if that no longer can. */
export function currentProject({ cwd, project }: { cwd: string; project: string }, projectAt: ProjectFinder): string {
  const { root } = projectAt(cwd);
  return root === project || existsSync(cwd) ? root : project;
}
