import { rmSync } from "node:fs";
import { join } from "node:path";
import { CwError, describeError } from "../../platform/errors";
import { listDir } from "../../platform/files";
import type { Host } from "../../platform/host";
import { entryAt, isCopy, nameChanges, nameSome, readStatus, uncommitted } from "./changes";
import { editedCopies } from "./copies";
import { lockWorktrees } from "./create";
import { cacheFolder } from "./isolation";
import { committable } from "./landing/commit";
import { typedName } from "./lookup";
import { checkoutOf, openRepository, type Repository, readTips, repositoryExists, type Tips } from "./repository";
import { noteOwner, stateFile, type Worktree } from "./store";
import { carrySubmodules, type SubmoduleWork, submoduleWork } from "./submodules";
import { closeSession } from "./tmux";
import { mapInTurn, Trials } from "./trials";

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

/** Gives the files whose edits `git status` has been told to overlook, with --assume-unchanged or --skip-worktree. */
async function overlookedEdits({ git }: Repository, { path: root }: Worktree): Promise<string[]> {
  const entries = await git.at(root).list(["ls-files", "-z", "-v", "--stage"]);
  const flagged = entries.flatMap((entry) => {
    const [, object, path] = /^[a-zS] \d+ (\w+) \d\t(.+)$/s.exec(entry) ?? [];
    return path && entryAt(root, path)?.isFile() ? [{ object, path }] : [];
  });
  const now = await mapInTurn(flagged, ({ path }) => git.at(root).text(["hash-object", "--", path]));
  return flagged.filter(({ object }, at) => object !== now[at]).map(({ path }) => path);
}

function submodulesOf(repository: Repository, worktree: Worktree, tips: Tips): Promise<SubmoduleWork> {
  const head = checkoutOf(tips, worktree)?.head ?? tips.branches.get(worktree.branch) ?? worktree.start;
  return submoduleWork(repository, worktree, { base: tips.branches.get(worktree.base), head });
}

/** Gives the refusal for a removal that would lose something. */
async function lossIn(
  repository: Repository,
  worktree: Worktree,
  tips: Tips,
  submodules: SubmoduleWork,
): Promise<CwError | undefined> {
  const known = checkoutOf(tips, worktree) !== undefined;
  if (!known && listDir(worktree.path).length > 0) {
    return new CwError(
      `git no longer knows ${worktree.path} as a checkout, so cannot say what would be lost`,
      `run git worktree repair in ${repository.project.root}, or discard it with --force`,
    );
  }
  const [commits, changes = [], copies = [], overlooked = []] = await Promise.all([
    unmergedCommits(repository, worktree, tips),
    known ? uncommitted(repository, worktree, "--ignore-submodules=none") : undefined,
    known ? editedCopies(repository, worktree) : undefined,
    known ? overlookedEdits(repository, worktree) : undefined,
  ]);
  const work = committable(worktree, changes);
  const losses = [
    work.length > 0 && `uncommitted changes (${nameChanges(work)})`,
    commits.length > 0 && `unmerged commits that ${worktree.base} does not have (${nameSome(commits)})`,
    submodules.unique.length > 0 && `commits inside the submodule ${nameSome(submodules.unique)}`,
    copies.length > 0 && `edits to files that were copied in (${nameSome(copies)})`,
    overlooked.length > 0 && `edits that git was told to overlook (${nameSome(overlooked)})`,
  ].filter(Boolean);
  if (losses.length === 0) return undefined;
  const landing = `cw land ${work.length > 0 ? "--commit " : ""}${typedName(repository.host, worktree)}`;
  const way =
    known && work.length + commits.length > 0
      ? `land the work with ${landing}`
      : `keep what you want from ${known ? worktree.path : worktree.branch}`;
  return new CwError(
    `removing ${worktree.name} would lose ${losses.join(" and ")}`,
    `${way}, or discard it with --force`,
  );
}

/** Tells whether `cw work rm` would go ahead without --force. */
export async function isRemovable(host: Host, worktree: Worktree): Promise<boolean> {
  const repository = await openRepository(host, worktree.project, { lenient: true });
  const tips = await readTips(repository);
  const submodules = await submodulesOf(repository, worktree, tips);
  return submodules.needed.length === 0 && !(await lossIn(repository, worktree, tips, submodules));
}

/** Even --force leaves the base whole: a submodule commit that it records is copied to the user's checkout first. */
async function rescueSubmodules(repository: Repository, worktree: Worktree, tips: Tips): Promise<SubmoduleWork> {
  const { root } = repository.project;
  const found = await submodulesOf(repository, worktree, tips);
  const base = tips.branches.get(worktree.base);
  if (found.needed.length > 0) {
    throw new CwError(
      `${worktree.base} records a commit of ${nameSome(found.needed)} that only ${worktree.name} has`,
      `push it from there, or run git submodule update --init in ${root}, and then try again`,
    );
  }
  if (!base || !found.any) return found;
  await carrySubmodules(repository, worktree.path, [root], { to: base });
  return submodulesOf(repository, worktree, tips);
}

async function removeFromGit(repository: Repository, worktree: Worktree, force: boolean): Promise<string | undefined> {
  const { git, project } = repository;
  const tips = await readTips(repository);
  const head = checkoutOf(tips, worktree)?.head;
  const submodules = await rescueSubmodules(repository, worktree, tips);
  const loss = force ? undefined : await lossIn(repository, worktree, tips, submodules);
  if (loss) throw loss;
  // The commits that --force discards can be brought back, and so must the submodule commits that they record.
  if (head && submodules.unique.length > 0)
    await carrySubmodules(repository, worktree.path, [project.root], { to: head });
  if (force || !head) {
    // git may have forgotten it, or never have finished making it. Given twice, the option overrides a lock.
    await git.run(["worktree", "remove", "--force", "--force", worktree.path]);
  } else {
    for (const change of await readStatus(git.at(worktree.path), "--untracked-files=all")) {
      if (isCopy(worktree, change)) rmSync(join(worktree.path, change.path));
    }
    // git has the last word, since it knows of locks and of a file written a moment ago. It refuses any submodule.
    await git
      .workingOn(worktree.path)
      .text(["worktree", "remove", ...(submodules.any ? ["--force"] : []), worktree.path])
      .catch((error: unknown) => {
        throw new CwError(describeError(error), "if nothing there is wanted, use --force");
      });
  }
  const tip = tips.branches.get(worktree.branch);
  // Deleting the branch fails, rightly, when it is checked out elsewhere.
  if (tip) await git.run(["branch", "--delete", "--force", worktree.branch]);
  return head ?? tip;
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
    // A worktree of cw 0.1.0 left no such word when it was made.
    noteOwner(worktree.project);
    onRemoved?.(head);
  }
  await closeSession(host, worktree);
}
