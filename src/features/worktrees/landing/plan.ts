// A landing is planned, tested and then carried out. The plan builds every commit without touching a branch or a file.

import { CwError } from "../../../platform/errors";
import { type Evidence, hasWork } from "../converge";
import type { Obstacle } from "../obstacle";
import { byFewestClashes, type Reading, readProject } from "../reading";
import type { Repository } from "../repository";
import { type Worktree, worktreesOf } from "../store";
import { mergeCommits } from "../trials";
import { requireTrust } from "../trust";
import { lockLanding, recoverLanding } from "./base-move";
import { makeCommit, mergeMessage, type PendingCommit, prepareCommit } from "./commit";

/** A `Candidate` is a worktree that nothing keeps from landing alone. */
export interface Candidate {
  worktree: Worktree;
  evidence: Evidence;
  pending?: PendingCommit;
  /** Its agent is in mid-turn, and it is here because the user named it. */
  midTurn: boolean;
}

export interface Refusal {
  worktree: Worktree;
  obstacles: Obstacle[];
}

/** A `Landing` moves one base from one commit to another, which has the work of every step. */
export interface Landing {
  base: string;
  from: string;
  to: string;
  steps: Candidate[];
  /** These candidates conflict with the steps, or fail the check beside them. */
  leftOut: (Candidate & Refusal)[];
}

export interface LandingPlan {
  landings: Landing[];
  refused: Refusal[];
  /** These worktrees have only uncommitted work. `land all` leaves them out, and does not fail for them. */
  unfinished: Refusal[];
  /** `recovered` is the checkout in which an interrupted landing was taken back first. */
  recovered?: string;
}

export interface PlanOptions {
  /** Without this list, every worktree that has work is planned for. */
  named?: Worktree[];
  /** What is uncommitted is to land too, in a commit with this message or a plain one. */
  commit?: { message?: string };
}

/** Gives the landing with one more worktree in it, or else with that worktree left out for a conflict. */
export async function withStep({ git }: Repository, landing: Landing, candidate: Candidate): Promise<Landing> {
  const { worktree, evidence } = candidate;
  const steps = [...landing.steps, candidate];
  if ((await git.run(["merge-base", "--is-ancestor", landing.to, evidence.head])).exitCode === 0)
    return { ...landing, to: evidence.head, steps };
  const { tree, conflicts } = await mergeCommits(git, landing.to, evidence.head);
  if (conflicts.length > 0) return without(landing, candidate, { kind: "conflict", files: conflicts });
  const to = await makeCommit(git, tree, [landing.to, evidence.head], mergeMessage(worktree.branch, landing.base));
  return { ...landing, to, steps };
}

/** Names a base with what is to land on it, as in `main + tax + retry`. */
export function combinationOf({ base, steps }: Landing): string {
  return [base, ...steps.map(({ worktree }) => worktree.name)].join(" + ");
}

export function without(landing: Landing, candidate: Candidate, obstacle: Obstacle): Landing {
  const obstacles = [{ ...obstacle, name: combinationOf(landing), uncommitted: candidate.pending !== undefined }];
  return { ...landing, leftOut: [...landing.leftOut, { ...candidate, obstacles }] };
}

/** The landing tests again what failed before, and the user is asked about an agent in mid-turn that they named. */
function standsInTheWay({ kind }: Obstacle, named: boolean): boolean {
  return kind !== "fails" && kind !== "failsMerged" && !(kind === "midTurn" && named);
}

async function prepareCommits(
  repository: Repository,
  { named, commit }: PlanOptions,
): Promise<Map<string, PendingCommit>> {
  const pending = new Map<string, PendingCommit>();
  for (const worktree of commit ? (named ?? worktreesOf(repository.project)) : []) {
    const made = await prepareCommit(repository, worktree, commit?.message);
    if (made) pending.set(worktree.name, made);
  }
  return pending;
}

/** Those that are ready keep the landing order that the rail shows, and any that is only being tried again follows. */
function inLandingOrder(readings: Reading[]): Reading[] {
  return byFewestClashes(readings).sort((a, b) => Number(b.state === "ready") - Number(a.state === "ready"));
}

/** Plans a landing for each base. A worktree with nothing to land is in no list. */
export async function planLanding(repository: Repository, options: PlanOptions = {}): Promise<LandingPlan> {
  const { named } = options;
  if (named?.some(({ project }) => project.folder !== repository.project.folder))
    throw new CwError("those worktrees belong to different projects", "land each project's apart");
  requireTrust(repository.project, repository.git.disabled);
  using _lock = await lockLanding(repository);
  const recovered = await recoverLanding(repository);
  const pending = await prepareCommits(repository, options);
  const assumed = new Map(Array.from(pending, ([name, { commit }]) => [name, commit]));
  const landings = new Map<string, Landing>();
  const [refused, unfinished]: [Refusal[], Refusal[]] = [[], []];
  for (const reading of inLandingOrder(await readProject(repository, { only: named, assumed }))) {
    const { worktree, evidence, operation } = reading;
    const obstacles = reading.obstacles
      .filter((obstacle) => standsInTheWay(obstacle, named !== undefined))
      .map((obstacle) => (pending.has(worktree.name) ? { ...obstacle, uncommitted: true } : obstacle));
    if (obstacles.length > 0) {
      const nothingCommitted = evidence?.contained && !operation;
      (nothingCommitted && !named ? unfinished : refused).push({ worktree, obstacles });
    } else if (hasWork(reading)) {
      const { base } = reading.evidence;
      const landing = landings.get(worktree.base) ?? {
        base: worktree.base,
        from: base,
        to: base,
        steps: [],
        leftOut: [],
      };
      const midTurn = reading.obstacles.some(({ kind }) => kind === "midTurn");
      const candidate = { worktree, evidence: reading.evidence, pending: pending.get(worktree.name), midTurn };
      landings.set(worktree.base, await withStep(repository, landing, candidate));
    }
  }
  return { landings: [...landings.values()], refused, unfinished, recovered };
}
