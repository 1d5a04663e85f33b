// The worktree commands read here which worktrees or project to work on.

import { Interruption } from "../../../features/worktrees/check";
import { findWorktree, requireProject } from "../../../features/worktrees/lookup";
import { openRepository, type Repository } from "../../../features/worktrees/repository";
import { damagedWorktrees, type Project, type Worktree } from "../../../features/worktrees/store";
import { CwError, describeError, UsageError } from "../../../platform/errors";
import { isDirectory } from "../../../platform/files";
import { expandPath, type Host } from "../../../platform/host";
import { warn } from "../output";

export const NO_WORKTREES = "There are no worktrees. cw work new NAME makes one.";

export const projectOption = {
  cwd: { value: "DIR", optionalDirectory: true, help: "the project that this directory is in" },
} as const;

export function onlyName(words: string[]): string | undefined {
  if (words.length > 1) throw new UsageError(`unexpected "${words[1]}"`, "name one worktree");
  return words[0];
}

export function requireWords(words: string[]): [string, ...string[]] {
  const [first, ...others] = words;
  if (first === undefined) throw new UsageError("no worktree was named", "cw work list shows them");
  return [first, ...others];
}

export function projectAt(host: Host, cwd = "."): Promise<Project> {
  const directory = expandPath(host, cwd);
  if (!isDirectory(directory)) throw new CwError(`there is no directory ${directory}`);
  return requireProject(host, directory);
}

/** Names each worktree of a project that is left out for its damaged record, and tells whether there was any. */
export function warnOfDamaged(host: Host, project: Project): boolean {
  const damaged = damagedWorktrees(host, project);
  for (const { name, problem } of damaged) warn(`${name} was left out: ${problem}`);
  return damaged.length > 0;
}

/** A `Choice` is the worktrees that were named or, with no such list, all of the project's. */
export interface Choice {
  project: Project;
  named?: Worktree[];
}

/** Reads `NAME...` or `all`. With no words it gives the worktree that cw runs in. */
export async function chooseWorktrees(host: Host, words: string[], cwd: string | undefined): Promise<Choice> {
  if (words.includes("all")) {
    if (words.length > 1) throw new UsageError("all takes in every worktree", "give either all or names");
    return { project: await projectAt(host, cwd) };
  }
  if (cwd !== undefined) throw new UsageError("--cwd goes with all", "name another project's worktree as PROJECT/NAME");
  const found = await Promise.all((words.length > 0 ? words : [undefined]).map((name) => findWorktree(host, name)));
  const named = [...new Map(found.map((worktree) => [worktree.path, worktree])).values()];
  return { project: (named[0] as Worktree).project, named };
}

/** Does something to each worktree in turn, and gives the exit code. One that is refused does not stop the rest. */
export async function forEach(worktrees: Worktree[], work: (worktree: Worktree) => Promise<boolean>): Promise<number> {
  let code = 0;
  for (const worktree of worktrees) {
    const succeeded = await work(worktree).catch((error: unknown) => {
      if (worktrees.length === 1 || !(error instanceof CwError) || error instanceof Interruption) throw error;
      warn(describeError(error));
      return false;
    });
    if (!succeeded) code = 1;
  }
  return code;
}

export async function openTarget(
  host: Host,
  name: string | undefined,
  { lenient = false } = {},
): Promise<[Repository, Worktree]> {
  const worktree = await findWorktree(host, name);
  return [await openRepository(host, worktree.project, { lenient }), worktree];
}
