import { constants, copyFileSync, mkdirSync, readlinkSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { statOf } from "../../platform/files";
import { entryAt, fileStamp, readStatus } from "./changes";
import type { Repository } from "./repository";
import type { Worktree } from "./store";
import { parentsOf } from "./tree-diff";

/**
 * Copies in the untracked files that .worktreeinclude names, and gives the record's `included`. The repository writes
 * that file, so nothing is replaced, and no link is followed on either side.
 */
export async function copyIncluded({ git, project }: Repository, worktree: Worktree): Promise<Worktree["included"]> {
  if (!statOf(join(project.root, ".worktreeinclude"))) return {};
  for (const path of await git.list(["ls-files", "-z", "--others", "--ignored", "--exclude-from=.worktreeinclude"])) {
    const [from, to] = [join(project.root, path), join(worktree.path, path)];
    const source = entryAt(from);
    const blocked = parentsOf(path).some((parent) => entryAt(worktree.path, parent)?.isDirectory() === false);
    if (!source || source.isDirectory() || blocked || entryAt(to)) continue;
    mkdirSync(dirname(to), { recursive: true });
    if (source.isSymbolicLink()) symlinkSync(readlinkSync(from), to);
    else copyFileSync(from, to, constants.COPYFILE_FICLONE);
  }
  const visible = await readStatus(git.at(worktree.path), "--untracked-files=all");
  return Object.fromEntries(visible.map(({ path }) => [path, fileStamp(join(worktree.path, path))]));
}
