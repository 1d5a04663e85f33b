// A checkout gets copies of the untracked files that .worktreeinclude names, such as `.env`.

import { constants, copyFileSync, mkdirSync, readFileSync, readlinkSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { statOf } from "../../platform/files";
import { CLOCK_TICK_MS, entryAt } from "./changes";
import type { Repository } from "./repository";
import type { Worktree } from "./store";
import { parentsOf } from "./tree-diff";

export const INCLUDE_FILE = ".worktreeinclude";
const SECRETS_FILE = /^(\.env(\..+|rc)?|.+\.env|\.dev\.vars)$/;

/** Gives a checkout's ignored files such as `.env`, which people write by hand and no build makes again. */
export async function ignoredSecrets({ git }: Repository, checkout: string): Promise<string[]> {
  const ignored = await git
    .at(checkout)
    .list(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]);
  return ignored.filter((path) => !path.endsWith("/") && SECRETS_FILE.test(basename(path)));
}

/** Gives a checkout's untracked files that the include file of any of some checkouts names. */
async function includedIn({ git }: Repository, checkout: string, listedIn: string[]): Promise<string[]> {
  const lists = listedIn.map((folder) => join(folder, INCLUDE_FILE)).filter((path) => statOf(path));
  if (lists.length === 0) return [];
  const patterns = lists.map((path) => `--exclude-from=${path}`);
  return git.at(checkout).list(["ls-files", "-z", "--others", "--ignored", ...patterns]);
}

/**
 * Copies the files in, and tells whether there were any. The repository writes the list, so nothing is replaced, and no
 * link is followed on either side.
 */
export async function copyIncluded(repository: Repository, checkout: string): Promise<boolean> {
  const { root } = repository.project;
  const paths = await includedIn(repository, root, [root]);
  for (const path of paths) {
    const [from, to] = [join(root, path), join(checkout, path)];
    const source = entryAt(from);
    const blocked = parentsOf(path).some((parent) => entryAt(checkout, parent)?.isDirectory() === false);
    if (!source || source.isDirectory() || blocked || entryAt(to)) continue;
    mkdirSync(dirname(to), { recursive: true });
    if (source.isSymbolicLink()) symlinkSync(readlinkSync(from), to);
    else copyFileSync(from, to, constants.COPYFILE_FICLONE);
  }
  return paths.length > 0;
}

/** Gives a time that no file written so far is stamped after, and that every file written from now on will be. */
export async function preparedNow(): Promise<number> {
  const now = Date.now();
  await Bun.sleep(CLOCK_TICK_MS);
  return now;
}

function haveSameContent(one: string, other: string): boolean {
  const [first, second] = [entryAt(one), entryAt(other)];
  if (first?.isSymbolicLink() && second?.isSymbolicLink()) return readlinkSync(one) === readlinkSync(other);
  if (!first?.isFile() || !second?.isFile() || first.size !== second.size) return false;
  return readFileSync(one).equals(readFileSync(other));
}

/**
 * Gives the copies that have been changed since the worktree was prepared, and that the user's checkout lacks so. A
 * `.env` counts whether cw or the user brought it.
 */
export async function editedCopies(repository: Repository, worktree: Worktree): Promise<string[]> {
  const { root } = repository.project;
  const since = worktree.prepared ?? worktree.created;
  const found = await Promise.all([
    includedIn(repository, worktree.path, [worktree.path, root]),
    ignoredSecrets(repository, worktree.path),
  ]);
  return [...new Set(found.flat())].filter((path) => {
    const changed = Math.floor(entryAt(worktree.path, path)?.ctimeMs ?? 0);
    return changed > since && !haveSameContent(join(worktree.path, path), join(root, path));
  });
}
