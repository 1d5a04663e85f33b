// Landing has two halves. The plan builds every merge commit without touching a branch or a file; then the base moves
// to the last of them in one step, if nothing that the plan rests on has changed.

import { join } from "node:path";
import { CwError } from "../../platform/errors";
import { listDir, readText } from "../../platform/files";
import { lock } from "../../platform/lock";
import { moveBase, recoverLanding } from "./base-move";
import { nameChanges, nameSome, readStatus, uncommitted, uncommittedReason } from "./changes";
import { byFewestClashes, converge, hasWork, type Standing } from "./converge";
import { checkoutOf, type Repository, readTips, type Tips } from "./repository";
import { projectFile, type Worktree } from "./store";
import { mergeCommits } from "./trials";
import { requireTrust } from "./trust";

export interface Step {
  worktree: Worktree;
  head: string;
  commits: number;
  files: number;
}

export interface Landing {
  base: string;
  from: string;
  to: string;
  steps: Step[];
}

export interface Refusal {
  worktree: Worktree;
  reason: string;
}

export interface LandingPlan {
  landings: Landing[];
  refused: Refusal[];
  /** These worktrees have only uncommitted work. `land all` leaves them out, and does not fail for them. */
  unfinished: Refusal[];
  /** `recovered` is the checkout in which an interrupted landing was taken back first. */
  recovered?: string;
}

const NOTHING_CHANGED = "nothing was changed";

function lockLanding({ project }: Repository): Promise<Disposable> {
  return lock(projectFile(project, "landing.lock"));
}

/** A branch that is being rebased shows as checked out nowhere, and `git rebase --abort` would undo the landing. */
function isBeingRebased({ project }: Repository, branch: string): boolean {
  const linked = join(project.repository, "worktrees");
  return [project.repository, ...listDir(linked).map((name) => join(linked, name))].some((folder) =>
    ["rebase-merge", "rebase-apply"].some(
      (kind) => readText(join(folder, kind, "head-name")) === `refs/heads/${branch}\n`,
    ),
  );
}

/** Gives the checkout that is on the base, if any is. Untracked files may stay: git refuses to overwrite one. */
async function cleanCheckoutOf(repository: Repository, tips: Tips, base: string): Promise<string | undefined> {
  if (isBeingRebased(repository, base)) throw new CwError(`${base} is being rebased`, "finish or abort that first");
  const path = tips.checkouts.find(({ branch }) => branch === base)?.path;
  // A landing changes no file in a submodule, and to look inside one git would run the filters of its own config.
  const options = ["--untracked-files=no", "--ignore-submodules=dirty"];
  const changes = path ? await readStatus(repository.git.at(path), ...options) : [];
  if (changes.length === 0) return path;
  throw new CwError(
    `the checkout of ${base} at ${path} has uncommitted changes (${nameChanges(changes)})`,
    `${NOTHING_CHANGED}; commit or stash them first`,
  );
}

async function leftBehind(repository: Repository, worktree: Worktree): Promise<string | undefined> {
  return uncommittedReason(await uncommitted(repository, worktree));
}

/** Adds a worktree to a landing, by a trial on top of those before it. Gives the reason when it cannot be added. */
async function addStep(
  { git }: Repository,
  landing: Landing,
  { worktree, evidence }: Required<Standing>,
): Promise<string | undefined> {
  const { head, ahead, files } = evidence;
  if ((await git.run(["merge-base", "--is-ancestor", landing.to, head])).exitCode === 0) landing.to = head;
  else {
    const { tree, conflicts } = await mergeCommits(git, landing.to, head);
    if (conflicts.length > 0) {
      const earlier = landing.steps.map((step) => step.worktree.name);
      return `conflicts with ${[landing.base, ...earlier].join(" + ")} in ${nameSome(conflicts)}`;
    }
    // Unlike git merge, commit-tree signs only when told to.
    const signed = /^(true|yes|on|1)$/i.test(git.config.get("commit.gpgsign") ?? "") ? ["--gpg-sign"] : [];
    const message = `Merge branch '${worktree.branch}' into ${landing.base}`;
    landing.to = await git.text(["commit-tree", ...signed, "-p", landing.to, "-p", head, "-m", message, tree]);
  }
  landing.steps.push({ worktree, head, commits: ahead, files: files.length });
  return undefined;
}

/** Plans the landing of one worktree, or of all that have work. One with nothing to land is in no list. */
export async function planLanding(repository: Repository, only?: Worktree): Promise<LandingPlan> {
  requireTrust(repository.project, repository.git.disabled);
  using _lock = await lockLanding(repository);
  const recovered = await recoverLanding(repository);
  const { standings, tips } = await converge(repository);
  const landings = new Map<string, Landing>();
  const refused: Refusal[] = [];
  const unfinished: Refusal[] = [];
  for (const standing of byFewestClashes(standings)) {
    const { worktree, state, reasons } = standing;
    if (only && only.name !== worktree.name) continue;
    let reason = reasons.join("; ") || undefined;
    if (state !== "missing") reason ??= await leftBehind(repository, worktree);
    if (!reason && hasWork(standing)) {
      const { base } = standing.evidence;
      const landing = landings.get(worktree.base) ?? { base: worktree.base, from: base, to: base, steps: [] };
      reason = await addStep(repository, landing, standing);
      if (!reason) landings.set(worktree.base, landing);
    }
    const nothingCommitted = state === "empty" || state === "landed";
    if (reason) (nothingCommitted && !only ? unfinished : refused).push({ worktree, reason });
  }
  for (const base of landings.keys()) await cleanCheckoutOf(repository, tips, base);
  return { landings: [...landings.values()], refused, unfinished, recovered };
}

/** Carries out one landing of a plan. */
export async function land(repository: Repository, { base, from, to, steps }: Landing): Promise<void> {
  using _lock = await lockLanding(repository);
  const tips = await readTips(repository);
  const again = `${NOTHING_CHANGED}; run cw land again`;
  if (tips.branches.get(base) !== from) throw new CwError(`${base} has moved since the trial merge`, again);
  for (const { worktree, head } of steps) {
    if (checkoutOf(tips, worktree)?.head !== head || (await leftBehind(repository, worktree))) {
      throw new CwError(`${worktree.name} has changed since the trial merge`, again);
    }
  }
  const checkout = await cleanCheckoutOf(repository, tips, base);
  await moveBase(
    repository,
    { base, from, to, checkout },
    `cw land ${steps.map((step) => step.worktree.name).join(" ")}`,
  );
}
