// This commits what an agent left in its worktree. The commit is made first and put on the branch later, so that a
// landing which is refused changes nothing.

import { join } from "node:path";
import { scratchFolder } from "../../../platform/drafts";
import { CwError } from "../../../platform/errors";
import { readText } from "../../../platform/files";
import type { Git } from "../../../platform/git";
import { type Change, entryAt, isCopy, isUnmerged, readStatus, UNTRACKED, uncommitted, writeTree } from "../changes";
import { gitFolderOf, operationIn } from "../git-state";
import type { Obstacle } from "../obstacle";
import type { Repository } from "../repository";
import { stateFile, type Worktree } from "../store";

const CONFLICT_MARKER = /^(<{7}|>{7}) /m;

/** A `PendingCommit` is in the repository, and on no branch yet. */
export interface PendingCommit {
  commit: string;
  parent: string;
  tree: string;
  files: string[];
}

export function makeCommit(git: Git, tree: string, parents: string[], message: string): Promise<string> {
  // Unlike git commit, commit-tree signs only when told to.
  const signed = /^(true|yes|on|1)$/i.test(git.config.get("commit.gpgsign") ?? "") ? ["--gpg-sign"] : [];
  return git.text(["commit-tree", ...signed, ...parents.flatMap((parent) => ["-p", parent]), "-m", message, tree]);
}

/** A file that cw copied in may hold secrets, so it is committed only once someone has added it. */
export function committable(worktree: Worktree, changes: Change[]): Change[] {
  return changes.filter((change) => !isCopy(worktree, change));
}

/** An agent in a sandbox cannot stage a file, so a conflict also counts as resolved once its file has been rewritten. */
function unresolved({ project }: Repository, worktree: Worktree, changes: Change[]): string[] {
  const mergeHead = entryAt(gitFolderOf(project, worktree.path) ?? project.repository, "MERGE_HEAD");
  const suspects = changes.filter((change) => isUnmerged(change) || (mergeHead && change.code !== UNTRACKED));
  return suspects.flatMap((change) => {
    const entry = entryAt(worktree.path, change.path);
    // A conflict over a deleted or binary file has no markers.
    const untouched = isUnmerged(change) && entry && entry.ctimeMs <= (mergeHead?.ctimeMs ?? 0);
    const marked = entry?.isFile() && CONFLICT_MARKER.test(readText(join(worktree.path, change.path)) ?? "");
    return untouched || marked ? [change.path] : [];
  });
}

/** Gives what keeps a worktree's changes from being committed whole. */
export async function commitObstacle(
  repository: Repository,
  worktree: Worktree,
  changes: Change[],
): Promise<Obstacle | undefined> {
  if (unresolved(repository, worktree, changes).length > 0) return { kind: "underWay", name: "merge" };
  const files: string[] = [];
  for (const { code, path } of changes.filter(({ path }) => entryAt(worktree.path, path, ".git"))) {
    const inside = repository.git.at(join(worktree.path, path));
    if (code === UNTRACKED || (await readStatus(inside)).length > 0) files.push(path);
  }
  return files.length > 0 ? { kind: "nested", files } : undefined;
}

async function treeOf(repository: Repository, worktree: Worktree, changes: Change[]): Promise<string> {
  using scratch = scratchFolder(stateFile(worktree));
  return await writeTree(repository.git.at(worktree.path), scratch.path, committable(worktree, changes));
}

/** Makes a commit of what is uncommitted, which also concludes a merge. Gives nothing if there is none to be made. */
export async function prepareCommit(
  repository: Repository,
  worktree: Worktree,
  message: string | undefined,
): Promise<PendingCommit | undefined> {
  const git = repository.git.at(worktree.path);
  const operation = operationIn(repository.project, worktree.path);
  if (!entryAt(worktree.path, ".git") || (operation && operation !== "merge")) return undefined;
  const changes = await uncommitted(repository, worktree);
  if ((changes.length === 0 && !operation) || (await commitObstacle(repository, worktree, changes))) return undefined;
  const [parent = "", before, merged] = (
    await git.text(["rev-parse", "HEAD", "HEAD^{tree}", ...(operation ? ["MERGE_HEAD"] : [])])
  ).split("\n");
  const tree = await treeOf(repository, worktree, changes);
  const files = committable(worktree, changes).map(({ path }) => path);
  if (tree === before && !merged) return { commit: parent, parent, tree, files: [] };
  const subject = message ?? (merged ? mergeMessage(worktree.base, worktree.branch) : `Finish ${worktree.name}`);
  return { commit: await makeCommit(git, tree, merged ? [parent, merged] : [parent], subject), parent, tree, files };
}

export function mergeMessage(branch: string, into: string): string {
  return `Merge branch '${branch}' into ${into}`;
}

/** Tells whether a worktree still holds just what its pending commit does. */
export async function isCurrent(repository: Repository, worktree: Worktree, { tree }: PendingCommit): Promise<boolean> {
  return tree === (await treeOf(repository, worktree, await uncommitted(repository, worktree)));
}

/** Puts a pending commit on the worktree's branch. No file changes, since it was made from them. */
export async function applyCommit(repository: Repository, worktree: Worktree, pending: PendingCommit): Promise<void> {
  const git = repository.git.at(worktree.path);
  const moved = await git.run(["update-ref", "-m", "commit: by cw", "HEAD", pending.commit, pending.parent]);
  if (moved.exitCode !== 0) throw new CwError(`${worktree.name} could not be committed to: ${moved.stderr.trim()}`);
  await git.text(["reset", "--quiet"]);
}
