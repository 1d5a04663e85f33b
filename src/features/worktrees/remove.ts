import { rmSync } from "node:fs";
import { join } from "node:path";
import { CwError, describeError } from "../../platform/errors";
import { listDir } from "../../platform/files";
import type { Host } from "../../platform/host";
import { entryAt, isUntouchedCopy, nameChanges, nameSome, readStatus, uncommitted } from "./changes";
import { lockWorktrees } from "./create";
import { cacheFolder } from "./isolation";
import { checkoutOf, openRepository, type Repository, readTips, repositoryExists, type Tips } from "./repository";
import { stateFile, type Worktree } from "./store";
import { closeSession } from "./tmux";
import { Trials } from "./trials";

/** Gives commits that the base has in no form, on its branch or wherever its HEAD has gone since. */
async function unmergedCommits(repository: Repository, worktree: Worktree, tips: Tips): Promise<string[]> {
  const base = tips.branches.get(worktree.base);
  const trials = new Trials(repository);
  const heads: string[] = [];
  for (const head of new Set([checkoutOf(tips, worktree)?.head, tips.branches.get(worktree.branch)])) {
    if (head && !(base && (await trials.againstBase(base, head)).contained)) heads.push(head);
  }
  if (heads.length === 0) return [];
  return repository.git.list(["log", "-z", "--format=%h %s", ...heads, "--not", base ?? worktree.start, "--"]);
}

async function refuseLoss(repository: Repository, worktree: Worktree, tips: Tips): Promise<void> {
  const known = checkoutOf(tips, worktree) !== undefined;
  if (!known && listDir(worktree.path).length > 0) {
    throw new CwError(
      `git no longer knows ${worktree.path} as a checkout, so cannot say what would be lost`,
      `run git worktree repair in ${repository.project.root}, or discard it with --force`,
    );
  }
  const changes = known ? await uncommitted(repository, worktree) : [];
  const commits = await unmergedCommits(repository, worktree, tips);
  const losses = [
    changes.length > 0 && `uncommitted changes (${nameChanges(changes)})`,
    commits.length > 0 && `unmerged commits that ${worktree.base} does not have (${nameSome(commits)})`,
  ].filter(Boolean);
  if (losses.length === 0) return;
  throw new CwError(
    `removing ${worktree.name} would lose ${losses.join(" and ")}`,
    `land the work with cw land ${worktree.name}, or discard it with --force`,
  );
}

async function removeFromGit(repository: Repository, worktree: Worktree, force: boolean): Promise<string | undefined> {
  const { git } = repository;
  const tips = await readTips(repository);
  if (!force) await refuseLoss(repository, worktree, tips);
  if (force || !checkoutOf(tips, worktree)) {
    // git may have forgotten it, or never have finished making it. Given twice, the option overrides a lock.
    await git.run(["worktree", "remove", "--force", "--force", worktree.path]);
  } else {
    for (const change of await readStatus(git.at(worktree.path), "--untracked-files=all")) {
      if (isUntouchedCopy(worktree, change)) rmSync(join(worktree.path, change.path));
    }
    // git has the last word: it knows of locks and submodules, and of a file written a moment ago.
    await git
      .workingOn(worktree.path)
      .text(["worktree", "remove", worktree.path])
      .catch((error: unknown) => {
        throw new CwError(describeError(error), "if nothing there is wanted, use --force");
      });
  }
  const tip = tips.branches.get(worktree.branch);
  // Deleting the branch fails, rightly, when it is checked out elsewhere.
  if (tip) await git.run(["branch", "--delete", "--force", worktree.branch]);
  return checkoutOf(tips, worktree)?.head ?? tip;
}

/**
 * Removes a worktree with its branch, checkpoints, cache and tmux session. `onRemoved` is given its last commit before
 * the session is closed, since cw may be running inside it.
 */
export async function removeWorktree(
  host: Host,
  worktree: Worktree,
  { force = false, onRemoved }: { force?: boolean; onRemoved?(head: string | undefined): void } = {},
): Promise<void> {
  {
    using _lock = await lockWorktrees(host);
    const orphaned = !repositoryExists(worktree.project) && (force || !entryAt(worktree.path));
    const head = orphaned
      ? undefined
      : await removeFromGit(await openRepository(host, worktree.project, { lenient: true }), worktree, force);
    for (const folder of [worktree.path, cacheFolder(host, worktree), stateFile(worktree)]) {
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    }
    onRemoved?.(head);
  }
  await closeSession(host, worktree);
}
