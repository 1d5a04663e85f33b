// This reads what a checkout holds that is not committed.

import { copyFileSync, lstatSync, mkdirSync, type Stats, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "../../platform/drafts";
import { unlessMissing } from "../../platform/files";
import { andMore } from "../../platform/format";
import { type Git, nulSeparated } from "../../platform/git";
import type { Repository } from "./repository";
import { stateFile, type Worktree } from "./store";

export interface Change {
  /** `code` is the two letters of `git status --porcelain`. */
  code: string;
  path: string;
}

export const UNTRACKED = "??";
/** The kernel stamps files by a clock that lags up to one tick, so a new file can seem older than the moment before. */
export const CLOCK_TICK_MS = 20;

export async function readStatus(git: Git, ...options: string[]): Promise<Change[]> {
  const entries = await git.list(["status", "--porcelain", "-z", "--no-renames", ...options]);
  return entries.map((entry) => ({ code: entry.slice(0, 2), path: entry.slice(3) }));
}

/** Gives what is at a path, without following a link there. */
export function entryAt(...parts: string[]): Stats | undefined {
  return unlessMissing(() => lstatSync(join(...parts), { throwIfNoEntry: false }));
}

export function fileStamp(path: string): string {
  const stats = entryAt(path);
  return `${stats?.size}:${stats?.mtimeMs}`;
}

/** Tells whether a change is a copy made for .worktreeinclude that git neither ignores nor tracks. */
export function isCopy({ included }: Worktree, { code, path }: Change): boolean {
  return code === UNTRACKED && Object.hasOwn(included, path);
}

/** A copy is not work until someone changes it. */
export function isUntouchedCopy(worktree: Worktree, change: Change): boolean {
  return isCopy(worktree, change) && worktree.included[change.path] === fileStamp(join(worktree.path, change.path));
}

export async function uncommitted({ git }: Repository, worktree: Worktree, ...options: string[]): Promise<Change[]> {
  const changes = await readStatus(git.at(worktree.path), "--untracked-files=all", ...options);
  return changes.filter((change) => !isUntouchedCopy(worktree, change));
}

/** In a conflict, "UD" is a file that the other side deleted, and that is still there. */
export function isDeletion({ code }: Change): boolean {
  return code[1] === "D" && code[0] !== "U";
}

export function isUnmerged({ code }: Change): boolean {
  return /U|AA|DD/.test(code);
}

/** Brings an index up to date with changes. Deletions go first, since a file may have replaced a folder. */
export async function updateIndex(git: Git, changes: Change[], ...options: string[]): Promise<void> {
  const update = async (deleted: boolean, ...flags: string[]): Promise<void> => {
    const paths = changes
      .filter((change) => change.code[1] !== " " && isDeletion(change) === deleted)
      .map(({ path }) => path);
    if (paths.length > 0) await git.text(["update-index", ...flags, "-z", "--stdin"], { input: nulSeparated(paths) });
  };
  await update(true, "--force-remove");
  await update(false, "--add", "--remove", "--replace", ...options);
}

/** Gives a git that reads the repository's objects, and writes new ones into a scratch folder. */
export function withScratchObjects(repository: Repository, worktree: Worktree, scratch: string): Git {
  const objects = join(scratch, "objects");
  mkdirSync(objects);
  return repository.git.at(worktree.path).with({ GIT_OBJECT_DIRECTORY: objects, ...borrowedObjects(repository) });
}

/** Writes the tree that committing these changes would give, by way of a copy of the index in a scratch folder. */
export async function writeTree(git: Git, scratch: string, changes: Change[], ...options: string[]): Promise<string> {
  const index = join(scratch, "index");
  const original = await git.text(["rev-parse", "--path-format=absolute", "--git-path", "index"]);
  // git reads again any file that is as new as its index, so the copy must not look newer.
  const { mtime } = statSync(original);
  copyFileSync(original, index);
  utimesSync(index, mtime, mtime);
  const apart = git.with({ GIT_INDEX_FILE: index });
  await updateIndex(apart, changes, ...options);
  return apart.text(["write-tree", "--missing-ok"]);
}

/** Gives the id of the tree that committing these changes would give. Nothing is written to the repository or its index. */
export async function workingTree(repository: Repository, worktree: Worktree, changes: Change[]): Promise<string> {
  if (changes.length === 0) return repository.git.at(worktree.path).text(["rev-parse", "HEAD^{tree}"]);
  using scratch = scratchFolder(stateFile(worktree));
  return await writeTree(withScratchObjects(repository, worktree, scratch.path), scratch.path, changes, "--info-only");
}

/** Lets git read the repository's objects from elsewhere. The quotes keep a colon in the path from splitting it. */
export function borrowedObjects({ project }: Repository): { GIT_ALTERNATE_OBJECT_DIRECTORIES: string } {
  return { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(project.repository, "objects")) };
}

/** Lists names as in `a, b, c and 4 more`. */
export function nameSome(names: string[], shown = 3): string {
  return names.slice(0, shown).join(", ") + andMore(names.length - shown);
}

export function nameChanges(changes: Change[]): string {
  return nameSome(changes.map(({ path }) => path));
}
