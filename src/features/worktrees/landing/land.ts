import { CwError, unlessUnwritable } from "../../../platform/errors";
import { nameSome, uncommitted } from "../changes";
import { checkoutOf, checkoutOn, type Repository, readTips, type Tips } from "../repository";
import { readWorktree, saveWorktree } from "../store";
import { carrySubmodules, followSubmodules } from "../submodules";
import { BaseCheckouts } from "./base-checkout";
import { lockLanding, moveBase, recoverLanding } from "./base-move";
import { applyCommit, isCurrent } from "./commit";
import type { Candidate, Landing } from "./plan";

/** `Landed` names the submodules that need the user's attention after a landing. */
export interface Landed {
  /** The base now records a commit of each that no remote has. */
  unpushed: string[];
  /** These are still checked out at their old commits. */
  behind: string[];
}

async function isUnchanged(repository: Repository, tips: Tips, step: Candidate): Promise<boolean> {
  const { worktree, evidence, pending } = step;
  if (checkoutOf(tips, worktree)?.head !== (pending?.parent ?? evidence.head)) return false;
  return pending ? isCurrent(repository, worktree, pending) : (await uncommitted(repository, worktree)).length === 0;
}

/** The user may have been asked and the check may have run since the plan was made. */
async function refuseIfChanged(repository: Repository, tips: Tips, { base, from, steps }: Landing): Promise<void> {
  const again = "nothing was changed; run cw land again";
  if (tips.branches.get(base) !== from) throw new CwError(`${base} has moved since the trial merge`, again);
  const [[obstacle], ...unchanged] = await Promise.all([
    new BaseCheckouts(repository, tips).obstaclesTo(base, []),
    ...steps.map((step) => isUnchanged(repository, tips, step)),
  ]);
  const changed = steps.filter((_, at) => !unchanged[at]).map(({ worktree }) => worktree.name);
  if (changed.length > 0) throw new CwError(`${nameSome(changed)} has changed since the trial merge`, again);
  if (obstacle) throw new CwError(`the checkout of ${base} has changed since the trial merge`, again);
}

/** Moves the base to the end of a landing in one step, if nothing that the plan rests on has changed. */
export async function land(repository: Repository, landing: Landing): Promise<Landed> {
  const { base, from, to, steps } = landing;
  const { root, folder } = repository.project;
  using _lock = await lockLanding(repository);
  await recoverLanding(repository);
  const tips = await readTips(repository);
  await refuseIfChanged(repository, tips, landing);
  const checkout = checkoutOn(tips, base);
  const withSubmodules = steps.filter(({ evidence }) => evidence.movesSubmodules);
  const unpushed: string[] = [];
  for (const { worktree } of withSubmodules)
    unpushed.push(...(await carrySubmodules(repository, worktree.path, [root, checkout ?? root], landing)));
  for (const { worktree, pending } of steps) if (pending) await applyCommit(repository, worktree, pending);
  const names = steps.map(({ worktree }) => worktree.name);
  await moveBase(repository, { base, from, to, checkout }, `cw land ${names.join(" ")}`);
  for (const worktree of names.flatMap((name) => readWorktree(folder, name) ?? []))
    unlessUnwritable(() => saveWorktree({ ...worktree, landed: true }));
  const behind = checkout && withSubmodules.length > 0 ? await followSubmodules(repository, checkout, landing) : [];
  return { unpushed: [...new Set(unpushed)], behind };
}
