import { scratchFolder } from "../../platform/drafts";
import type { Git } from "../../platform/git";
import { type Change, withScratchObjects, writeTree } from "./changes";
import { readFootprint } from "./check";
import type { Evidence, Standing } from "./converge";
import { committable } from "./landing/commit";
import type { Footprint } from "./overlap";
import type { Repository } from "./repository";
import { stateFile, type Worktree } from "./store";
import { diffEntries, type FileChange, fileChange, OWN_IDENTITY, patchBetween } from "./tree-diff";
import { type Merge, mergeCommits } from "./trials";

export interface WorkDiff {
  files: FileChange[];
  /** The patch is not masked. */
  patch: string;
  /** These of the files have changes that are not committed. */
  uncommitted: string[];
  /** When there are conflicts, the patch starts from where the worktree left its base. */
  conflicts: string[];
}

/** Tries the merge of a worktree's commits, and of some uncommitted changes on top, with a git that has scratch objects. */
async function mergeWith(
  git: Git,
  scratch: string,
  { evidence, operation }: Pick<Standing, "operation"> & { evidence: Evidence },
  pending: Change[],
): Promise<Merge & { head: string }> {
  let { head } = evidence;
  if (pending.length > 0) {
    const parents = ["-p", head, ...(operation === "merge" ? ["-p", "MERGE_HEAD"] : [])];
    const tree = await writeTree(git, scratch, pending);
    head = await git.with(OWN_IDENTITY).text(["commit-tree", ...parents, "-m", "diff", tree]);
  }
  return { head, ...(await mergeCommits(git, evidence.base, head)) };
}

/** Gives the merge that `cw land --commit` would make. Its tree is only an id, since nothing is written. */
export async function mergeOfUncommitted(
  repository: Repository,
  footprint: Footprint & { evidence: Evidence },
): Promise<Merge> {
  const { worktree, changes } = footprint;
  using scratch = scratchFolder(stateFile(worktree));
  const git = withScratchObjects(repository, worktree, scratch.path);
  return await mergeWith(git, scratch.path, footprint, committable(worktree, changes));
}

/** Gives the files in which uncommitted work conflicts with the base, for a worktree whose commits merge cleanly. */
export async function uncommittedConflicts(
  repository: Repository,
  footprint: Footprint & { evidence: Evidence },
): Promise<string[]> {
  const { worktree, evidence, changes } = footprint;
  const pending = committable(worktree, changes);
  if (pending.length === 0 || evidence.behind === 0) return [];
  // The rail asks every second, so the merge is tried only if the base has changed one of the same files.
  const incoming = await diffEntries(repository.git, evidence.head, evidence.tree);
  const paths = new Set(incoming.map(({ path }) => path));
  return pending.some(({ path }) => paths.has(path)) ? (await mergeOfUncommitted(repository, footprint)).conflicts : [];
}

/** Gives what `cw land --commit` would change in the base. Nothing is written to the repository. */
export async function diffWork(repository: Repository, worktree: Worktree): Promise<WorkDiff> {
  const footprint = await readFootprint(repository, worktree);
  const { base } = footprint.evidence;
  // The files of a rebase that has stopped hold only part of the branch's work.
  const pending = footprint.operation === "rebase" ? [] : committable(worktree, footprint.changes);
  using scratch = scratchFolder(stateFile(worktree));
  const git = withScratchObjects(repository, worktree, scratch.path);
  const { head, tree, conflicts } = await mergeWith(git, scratch.path, footprint, pending);
  const fork = conflicts.length > 0 && (await git.run(["merge-base", base, head])).stdout.trim();
  const ends = fork === false ? ([base, tree] as const) : ([fork || base, head] as const);
  const [entries, patch] = await Promise.all([diffEntries(git, ...ends), patchBetween(git, ...ends)]);
  const unsaved = new Set(pending.map(({ path }) => path));
  const uncommitted = entries.map(({ path }) => path).filter((path) => unsaved.has(path));
  return { files: entries.map(fileChange), patch, uncommitted, conflicts };
}
