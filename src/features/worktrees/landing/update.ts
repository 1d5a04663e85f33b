// This merges a worktree's base into it, so that a conflict or a failing combination can be mended there.

import { CwError } from "../../../platform/errors";
import { gitFailure } from "../../../platform/git";
import { isUnmerged, nameChanges, nameSome, readStatus } from "../changes";
import { readFootprint } from "../check";
import { typedName } from "../lookup";
import { checkoutOf, type Repository, readTips } from "../repository";
import { saveWorktree, type Worktree } from "../store";
import { carrySubmodules, followSubmodules } from "../submodules";
import { mergeCommits } from "../trials";
import { requireTrust } from "../trust";
import { lockLanding, moveBase, recoverLanding, rollBack, TRY_AGAIN } from "./base-move";
import { applyCommit, commitObstacle, committable, makeCommit, mergeMessage, prepareCommit } from "./commit";
import type { PlanOptions } from "./plan";

export interface Update {
  /** `commits` counts those of the base that the worktree lacked. */
  commits: number;
  /** These files were committed first. */
  committed: string[];
  /** The merge has stopped at these files, and waits in the worktree. */
  conflicts: string[];
}

/** Makes another branch the one that a worktree lands on. */
export async function changeBase(repository: Repository, worktree: Worktree, base: string): Promise<Worktree> {
  if (base === worktree.branch || !(await readTips(repository)).branches.has(base))
    throw new CwError(`there is no other local branch "${base}"`, "git branch lists them");
  saveWorktree({ ...worktree, base });
  return { ...worktree, base };
}

async function unmergedFiles({ git }: Repository, { path }: Worktree): Promise<string[]> {
  return (await readStatus(git.at(path), "--untracked-files=no")).filter(isUnmerged).map(({ path }) => path);
}

/** Starts the merge in the worktree's own files, and gives those at which it stops. `to` is the tree of its trial. */
async function mergeInPlace(
  repository: Repository,
  worktree: Worktree,
  base: string,
  move: { from: string; to: string },
): Promise<string[]> {
  const git = repository.git.at(worktree.path);
  const plain = ["--no-ff", "--no-squash", "--no-autostash", "--no-overwrite-ignore", "--no-edit"];
  const args = ["merge", ...plain, "-m", mergeMessage(worktree.base, worktree.branch), base];
  const started = Date.now();
  const result = await git.run(args);
  const conflicts = await unmergedFiles(repository, worktree);
  if (result.exitCode === 0 || conflicts.length > 0) return conflicts;
  await rollBack(git, { ...move, started });
  throw new CwError(gitFailure(args, result).message, TRY_AGAIN);
}

export async function updateWorktree(
  repository: Repository,
  worktree: Worktree,
  { commit }: Pick<PlanOptions, "commit"> = {},
): Promise<Update> {
  const { host, git, project } = repository;
  const name = typedName(host, worktree);
  requireTrust(project, git.disabled);
  using _lock = await lockLanding(repository);
  await recoverLanding(repository);
  const pending = commit && (await prepareCommit(repository, worktree, commit.message));
  if (pending) await applyCommit(repository, worktree, pending);
  const { evidence, changes, operation } = await readFootprint(repository, worktree);
  const { base, head, behind } = evidence;
  const done = { commits: behind, committed: pending?.files ?? [], conflicts: [] };
  const obstacle = await commitObstacle(repository, worktree, changes);
  const stoppedAt = operation === "merge" && obstacle ? await unmergedFiles(repository, worktree) : [];
  if (stoppedAt.length > 0) return { ...done, conflicts: stoppedAt };
  const branch = checkoutOf(await readTips(repository), worktree)?.branch;
  if (!branch || (operation && (operation !== "merge" || obstacle))) {
    const cause = operation ? `is in the middle of a git ${operation}` : "is not on a branch";
    throw new CwError(`${worktree.name} ${cause}`, `settle that first, after cw work open ${name}`);
  }
  if (behind === 0 && !operation) return done;
  if (obstacle?.files) {
    const cause = `${worktree.name} has uncommitted changes inside ${nameSome(obstacle.files)}`;
    throw new CwError(cause, `commit them there, after cw work open ${name}`);
  }
  if (operation || committable(worktree, changes).length > 0) {
    const cause = operation ? "a merge that is not committed" : `uncommitted changes (${nameChanges(changes)})`;
    throw new CwError(`${worktree.name} has ${cause}`, `cw work update ${name} --commit commits first`);
  }

  // Under these names the trial writes the same conflict markers as git merge.
  const { tree, conflicts } = await mergeCommits(git.at(worktree.path), "HEAD", base);
  if (!tree) throw new CwError(`${worktree.name} and ${worktree.base} have no history in common`);
  const move = { from: head, to: tree };
  await carrySubmodules(repository, project.root, [worktree.path], move);
  let stopped: string[] = [];
  if (conflicts.length > 0) stopped = await mergeInPlace(repository, worktree, base, move);
  else {
    const message = mergeMessage(worktree.base, branch);
    const to = evidence.ahead === 0 ? base : await makeCommit(git, tree, [head, base], message);
    await moveBase(repository, { base: branch, from: head, to, checkout: worktree.path }, "cw work update");
  }
  await followSubmodules(repository, worktree.path, move);
  return { ...done, conflicts: stopped };
}
