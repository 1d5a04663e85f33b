// This works out whether each worktree's commits can land, and in which order. No checkout is read, so size costs
// nothing.

import { nameSome } from "./changes";
import { checkoutOf, type Repository, readTips, type Tips } from "./repository";
import { type Worktree, worktreesOf } from "./store";
import { type BaseTrial, mapInTurn, Trials } from "./trials";
import { type Verdict, verdictOn } from "./verdict";

export type LandingState = "ready" | "conflict" | "blocked" | "empty" | "landed" | "missing";

export interface Clash {
  name: string;
  files: string[];
}

export interface Standing {
  worktree: Worktree;
  state: LandingState;
  /** These reasons keep the worktree from landing now. */
  reasons: string[];
  /** There is no evidence when the state is `missing`. */
  evidence?: BaseTrial & { head: string; base: string };
  /** `check` is the verdict on the worktree's last commit. */
  check: Verdict;
  /** `clashes` are the other worktrees that it cannot be merged with. */
  clashes: Clash[];
}

export interface Convergence {
  standings: Standing[];
  /** These worktrees can all land, one after another. */
  order: Standing[];
  tips: Tips;
}

const CHECK_FAULTS = { none: "has not been run", stale: "is stale", failed: "failed" };

async function standingOf(repository: Repository, tips: Tips, trials: Trials, worktree: Worktree): Promise<Standing> {
  const [checkout, base] = [checkoutOf(tips, worktree), tips.branches.get(worktree.base)];
  if (!checkout || !base) {
    const reason = checkout ? `its base branch, ${worktree.base}, is gone` : "its folder is gone";
    return { worktree, state: "missing", reasons: [reason], check: "none", clashes: [] };
  }
  const { head, branch } = checkout;
  const evidence = { ...(await trials.againstBase(base, head)), head, base };
  const check = await verdictOn(repository, worktree, evidence.files, () => evidence.headTree);
  const facts = { worktree, evidence, check, clashes: [] };
  if (evidence.contained) return { ...facts, state: head === worktree.start ? "empty" : "landed", reasons: [] };
  const { conflicts } = evidence;
  const reasons: string[] = [];
  if (conflicts.length > 0) reasons.push(`conflicts with ${worktree.base} in ${nameSome(conflicts)}`);
  if (!branch) reasons.push("its HEAD is detached, as during a rebase");
  if (repository.settings.converge?.requireCheck && check !== "passed") {
    reasons.push(`the required check ${CHECK_FAULTS[check]} (cw check ${worktree.name})`);
  }
  return { ...facts, reasons, state: conflicts.length > 0 ? "conflict" : reasons.length > 0 ? "blocked" : "ready" };
}

export function pairsOf<Item>(items: Item[]): [Item, Item][] {
  return items.flatMap((one, at) => items.slice(at + 1).map((other): [Item, Item] => [one, other]));
}

export function hasWork(standing: Standing): standing is Required<Standing> {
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

/** The worktrees with the fewest clashes go first, which lets the most land; the oldest wins a tie. */
export function byFewestClashes(standings: Standing[]): Standing[] {
  return standings.toSorted((a, b) => a.clashes.length - b.clashes.length);
}

/** Runs the trials that the present commits have not had, and judges every worktree of a project. */
export async function converge(repository: Repository): Promise<Convergence> {
  const tips = await readTips(repository);
  const trials = new Trials(repository);
  const worktrees = worktreesOf(repository.project);
  const standings = await mapInTurn(worktrees, (worktree) => standingOf(repository, tips, trials, worktree));
  await addClashes(trials, standings);
  trials.save();
  const order: Standing[] = [];
  for (const standing of byFewestClashes(standings)) {
    const { state, clashes } = standing;
    const loses = order.some(({ worktree }) => clashes.some(({ name }) => name === worktree.name));
    if (state === "ready" && !loses) order.push(standing);
  }
  return { standings, order, tips };
}

/** Gives what keeps it from landing now, and what will once another worktree has landed. */
export function allReasons({ reasons, clashes }: Standing): string[] {
  return [...reasons, ...clashes.map(({ name, files }) => `conflicts with worktree ${name} in ${nameSome(files)}`)];
}

export interface StandingJson {
  name: string;
  base: string;
  state: LandingState;
  reasons: string[];
  head: string | null;
  baseHead: string | null;
  ahead: number;
  behind: number;
  conflicts: string[];
  conflictsWith: Clash[];
  check: Verdict;
}

export function standingJson(standing: Standing): StandingJson {
  const { worktree, state, evidence, check, clashes } = standing;
  const reasons = allReasons(standing);
  const { head = null, base: baseHead = null, ahead = 0, behind = 0, conflicts = [] } = evidence ?? {};
  const { name, base } = worktree;
  return { name, base, state, reasons, head, baseHead, ahead, behind, conflicts, conflictsWith: clashes, check };
}
