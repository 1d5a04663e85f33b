// This judges each worktree by its commits. No checkout is read, so size costs nothing; reading.ts adds the checkouts.

import { describeError } from "../../platform/errors";
import { type Operation, operationIn } from "./git-state";
import type { Obstacle } from "./obstacle";
import { checkoutOf, type Repository, readTips, type Tips } from "./repository";
import { type Worktree, worktreesOf } from "./store";
import { type BaseTrial, mapInTurn, Trials } from "./trials";
import { type Verdict, verdictOn } from "./verdict";

export type LandingState = "ready" | "conflict" | "blocked" | "empty" | "landed" | "missing" | "unknown";

export interface Clash {
  name: string;
  files: string[];
}

export type Evidence = BaseTrial & { head: string; base: string };

export interface Standing {
  worktree: Worktree;
  state: LandingState;
  /** These keep the worktree from landing now. */
  obstacles: Obstacle[];
  /** There is no evidence when the state is `missing` or `unknown`. */
  evidence?: Evidence;
  operation?: Operation;
  /** `check` is the verdict on the worktree's last commit. */
  check: Verdict;
  /** `clashes` are the other worktrees that it cannot be merged with. */
  clashes: Clash[];
}

export interface Convergence {
  standings: Standing[];
  tips: Tips;
}

/** A worktree is judged as if it were at the commit that is given under its name. */
export type AssumedHeads = ReadonlyMap<string, string>;

const CHECK_FAULTS = { none: "checkNone", stale: "checkStale", failed: "checkFailed" } as const;

export function withoutEvidence(worktree: Worktree, state: "missing" | "unknown", obstacle: Obstacle): Standing {
  return { worktree, state, obstacles: [obstacle], check: "none", clashes: [] };
}

export function unreadable(worktree: Worktree, error: unknown): Standing {
  return withoutEvidence(worktree, "unknown", { kind: "unreadable", name: describeError(error) });
}

/** Gives what a required check has against a worktree with this verdict. */
export function checkObstacles({ settings }: Repository, verdict: Verdict): Obstacle[] {
  return settings.converge?.requireCheck && verdict !== "passed" ? [{ kind: CHECK_FAULTS[verdict] }] : [];
}

/** A worktree that has only caught up with its base is as far along as one whose own commits were fast-forwarded. */
async function hasLanded(trials: Trials, worktree: Worktree, { head, files }: Evidence): Promise<boolean> {
  if (head === worktree.start) return false;
  return files.length > 0 || worktree.landed === true || trials.hasOwnCommit(worktree, head);
}

async function standingOf(
  repository: Repository,
  tips: Tips,
  trials: Trials,
  worktree: Worktree,
  assumed: string | undefined,
): Promise<Standing> {
  const [checkout, base] = [checkoutOf(tips, worktree), tips.branches.get(worktree.base)];
  if (!checkout) return withoutEvidence(worktree, "missing", { kind: "folderGone" });
  if (!base) return withoutEvidence(worktree, "missing", { kind: "baseGone", name: worktree.base });
  const evidenceAt = async (head: string): Promise<Evidence> => ({
    ...(await trials.againstBase(base, head)),
    head,
    base,
  });
  const operation = assumed ? undefined : operationIn(repository.project, worktree.path);
  const atHead = await evidenceAt(assumed ?? checkout.head);
  // During a rebase, or after a checkout of something else, the work is on the branch that HEAD has left.
  const left = operation === "rebase" || atHead.contained ? tips.branches.get(worktree.branch) : undefined;
  const onBranch = left && left !== atHead.head ? await evidenceAt(left) : undefined;
  const evidence = onBranch?.contained === false ? onBranch : atHead;
  const check = await verdictOn(repository, worktree, evidence.files, () => evidence.headTree);
  const { contained, conflicts } = evidence;

  const obstacles: Obstacle[] = [];
  if (operation) obstacles.push({ kind: "underWay", name: operation });
  else if (evidence !== atHead || (!contained && !checkout.branch)) obstacles.push({ kind: "offBranch" });
  else if (conflicts.length > 0) obstacles.push({ kind: "conflict", name: worktree.base, files: conflicts });
  const facts = { worktree, evidence, operation, check, obstacles, clashes: [] };
  if (conflicts.length > 0) return { ...facts, state: "conflict" };
  if (obstacles.length > 0) return { ...facts, state: "blocked" };
  if (!contained) return { ...facts, state: "ready" };
  return { ...facts, state: (await hasLanded(trials, worktree, evidence)) ? "landed" : "empty" };
}

export function pairsOf<Item>(items: Item[]): [Item, Item][] {
  return items.flatMap((one, at) => items.slice(at + 1).map((other): [Item, Item] => [one, other]));
}

export function hasWork<Judged extends Standing>(standing: Judged): standing is Judged & { evidence: Evidence } {
  return standing.evidence?.contained === false;
}

async function addClashes(trials: Trials, standings: Standing[]): Promise<void> {
  const pairs = pairsOf(standings.filter(hasWork)).filter(([one, other]) => one.worktree.base === other.worktree.base);
  const results = await mapInTurn(pairs, ([a, b]) => trials.conflictsBetween(a.evidence.head, b.evidence.head));
  for (const [at, [one, other]] of pairs.entries()) {
    // The worktree that started later carries commits of the base, and a conflict with those is not its doing.
    const inherited = (file: string, { evidence }: typeof one, { evidence: theirs }: typeof one): boolean =>
      evidence.conflicts.includes(file) && !theirs.files.includes(file);
    const files = (results[at] ?? []).filter((file) => !inherited(file, one, other) && !inherited(file, other, one));
    if (files.length === 0) continue;
    one.clashes.push({ name: other.worktree.name, files });
    other.clashes.push({ name: one.worktree.name, files });
  }
}

/** Runs the trials that the present commits have not had, and judges every worktree of a project. */
export async function converge(repository: Repository, assumed?: AssumedHeads): Promise<Convergence> {
  const tips = await readTips(repository);
  const trials = new Trials(repository);
  const standings = await mapInTurn(worktreesOf(repository.project), (worktree) =>
    standingOf(repository, tips, trials, worktree, assumed?.get(worktree.name)).catch((error: unknown) =>
      unreadable(worktree, error),
    ),
  );
  await addClashes(trials, standings);
  trials.save();
  return { standings, tips };
}
