import { realpathSync } from "node:fs";
import { basename, resolve, sep } from "node:path";
import { projectOf } from "../../catalog/sessions";
import { CwError, UsageError } from "../../platform/errors";
import { Git, gitFailure } from "../../platform/git";
import type { Host } from "../../platform/host";
import {
  allWorktrees,
  damagedWorktrees,
  type Project,
  projectFolder,
  type Worktree,
  worktreeAt,
  worktreesOf,
} from "./store";

export async function findProject(host: Host, directory: string = host.cwd): Promise<Project | undefined> {
  const inside = worktreeAt(host, directory);
  if (inside) return inside.project;
  const args = ["rev-parse", "--git-common-dir", "--show-toplevel"];
  const git = await Git.open(host, directory);
  const result = await git.with({ LC_ALL: "C" }).run(args);
  if (/not a git repository|must be run in a work tree/.test(result.stderr)) return undefined;
  if (result.exitCode !== 0) throw gitFailure(args, result);
  const [repository = "", checkout = ""] = result.stdout
    .split("\n", 2)
    .map((path) => realpathSync.native(resolve(directory, path)));
  const { name, root: main } = projectOf(checkout);
  // A bare repository, or a separate git directory, names no checkout of its own.
  const root = git.config.get("core.bare") === "true" || main === repository ? checkout : main;
  return { name, root, repository, folder: projectFolder(host, { name, repository }) };
}

export async function requireProject(host: Host, directory: string = host.cwd): Promise<Project> {
  const project = await findProject(host, directory);
  if (!project) throw new CwError(`${directory} is not in a git checkout`, "run this in one of your project's folders");
  return project;
}

function withProject({ project, name }: Worktree): string {
  return `${project.name}/${name}`;
}

/**
 * Gives what names a worktree from any directory: `PROJECT/NAME`, or its path where that is ambiguous or not a plain
 * word.
 */
export function referenceTo(worktree: Worktree, all: Worktree[]): string {
  const short = withProject(worktree);
  const unique = all.every((other) => other.path === worktree.path || withProject(other) !== short);
  return unique && /^[^-\p{C}]\P{C}*$/u.test(short) ? short : worktree.path;
}

/** Gives the shortest thing to type for a worktree, where cw is running. */
export function typedName(host: Host, worktree: Worktree): string {
  const { root, folder } = worktree.project;
  const isHere = host.cwd === root || (host.cwd + sep).startsWith(folder + sep);
  return isHere ? worktree.name : referenceTo(worktree, allWorktrees(host));
}

/**
 * Gives the worktree that `NAME` or `PROJECT/NAME` means, or with no name the one that cw runs in. Inside a repository
 * a bare name never reaches another project.
 */
export async function findWorktree(host: Host, typed: string | undefined): Promise<Worktree> {
  if (typed === undefined) {
    const here = worktreeAt(host, host.cwd);
    if (!here) throw new UsageError("no worktree was named", "name one from cw work list, or run this inside it");
    return here;
  }
  const project = /[\\/]/.test(typed) ? undefined : await findProject(host);
  const candidates = project ? worktreesOf(project) : allWorktrees(host);
  const fullName = (worktree: Worktree): string => `${basename(worktree.project.folder)}/${worktree.name}`;
  const matches = candidates.filter((worktree) =>
    [worktree.name, withProject(worktree), fullName(worktree), worktree.path].some(
      (name) => name.normalize() === typed.normalize(),
    ),
  );
  if (matches.length > 1) {
    throw new CwError(`several projects have a worktree "${typed}"`, `use ${matches.map(fullName).join(" or ")}`);
  }
  if (matches[0]) return matches[0];
  const damaged = damagedWorktrees(host, project).find(({ name }) => name === basename(typed));
  if (damaged) throw new CwError(damaged.problem);
  const where = project ? ` in ${project.name}` : "";
  throw new CwError(`there is no worktree "${typed}"${where}`, "cw work list shows them");
}
