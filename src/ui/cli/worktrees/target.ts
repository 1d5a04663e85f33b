// The worktree commands read here which worktree or project to work on.

import { findWorktree, requireProject } from "../../../features/worktrees/lookup";
import { openRepository, type Repository } from "../../../features/worktrees/repository";
import type { Project, Worktree } from "../../../features/worktrees/store";
import { CwError, UsageError } from "../../../platform/errors";
import { isDirectory } from "../../../platform/files";
import { expandPath, type Host } from "../../../platform/host";

export const NO_WORKTREES = "There are no worktrees. cw work new NAME makes one.";

export const projectOption = {
  cwd: { value: "DIR", optionalDirectory: true, help: "the project that this directory is in" },
} as const;

export function onlyName(words: string[]): string | undefined {
  if (words.length > 1) throw new UsageError(`unexpected "${words[1]}"`, "name one worktree");
  return words[0];
}

export function requiredName(words: string[]): string {
  const name = onlyName(words);
  if (name === undefined) throw new UsageError("no worktree was named", "cw work list shows them");
  return name;
}

export function projectAt(host: Host, cwd = "."): Promise<Project> {
  const directory = expandPath(host, cwd);
  if (!isDirectory(directory)) throw new CwError(`there is no directory ${directory}`);
  return requireProject(host, directory);
}

export async function openTarget(
  host: Host,
  name: string | undefined,
  { lenient = false } = {},
): Promise<[Repository, Worktree]> {
  const worktree = await findWorktree(host, name);
  return [await openRepository(host, worktree.project, { lenient }), worktree];
}
