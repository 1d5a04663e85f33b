import { scratchFolder } from "../../platform/drafts";
import { withScratchObjects, writeTree } from "./changes";
import { readFootprint } from "./check";
import { committable } from "./landing/commit";
import type { Repository } from "./repository";
import { stateFile, type Worktree } from "./store";
import { diffEntries, type FileChange, fileChange, OWN_IDENTITY, patchBetween } from "./tree-diff";
import { mergeCommits } from "./trials";

export interface WorkDiff {
  files: FileChange[];
  /** The patch is not masked. */
  patch: string;
  /** These of the files have changes that are not committed. */
  uncommitted: string[];
  /** When there are conflicts, the patch starts from where the worktree left its base. */
  conflicts: string[];
}

/** Gives what `cw land --commit` would change in the base. Nothing is written to the repository. */
export async function diffWork(repository: Repository, worktree: Worktree): Promise<WorkDiff> {
  const { evidence, changes, operation } = await readFootprint(repository, worktree);
  const { base } = evidence;
  // The files of a rebase that has stopped hold only part of the branch's work.
  const pending = operation === "rebase" ? [] : committable(worktree, changes);
  using scratch = scratchFolder(stateFile(worktree));
  const git = withScratchObjects(repository, worktree, scratch.path).with(OWN_IDENTITY);
  let { head } = evidence;
  if (pending.length > 0) {
    const parents = ["-p", head, ...(operation === "merge" ? ["-p", "MERGE_HEAD"] : [])];
    head = await git.text(["commit-tree", ...parents, "-m", "diff", await writeTree(git, scratch.path, pending)]);
  }
  const { tree, conflicts } = await mergeCommits(git, base, head);
  const fork = conflicts.length > 0 && (await git.run(["merge-base", base, head])).stdout.trim();
  const ends = fork === false ? ([base, tree] as const) : ([fork || base, head] as const);
  const [entries, patch] = await Promise.all([diffEntries(git, ...ends), patchBetween(git, ...ends)]);
  const unsaved = new Set(pending.map(({ path }) => path));
  const uncommitted = entries.map(({ path }) => path).filter((path) => unsaved.has(path));
  return { files: entries.map(fileChange), patch, uncommitted, conflicts };
}
