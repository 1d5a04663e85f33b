// This is the one reading of a project's worktrees. The rail, `cw overlap` and `cw converge status` show it, and
// `cw land` acts on it, so that none of them calls ready what another would refuse.

import { type Activity, isInTurn } from "./activity";
import { UNTRACKED, workingTree } from "./changes";
import { currentVerdict } from "./check";
import {
  type AssumedHeads,
  checkObstacles,
  converge,
  type Evidence,
  type LandingState,
  type Standing,
  unreadable,
} from "./converge";
import { mergeOfUncommitted, uncommittedConflicts } from "./diff";
import { BaseCheckouts } from "./landing/base-checkout";
import { commitObstacle, committable } from "./landing/commit";
import { observe } from "./observe";
import type { Obstacle } from "./obstacle";
import { type Footprint, footprintOf } from "./overlap";
import type { Repository } from "./repository";
import type { Worktree } from "./store";
import { strandedSubmodules } from "./submodules";
import { mapInTurn } from "./trials";
import { isTrustedCheck, TEST_COMMAND } from "./trust";
import { isKnownToFail, testCommandOf } from "./verdict";

/** In a `Reading`, the state, the obstacles and the check take account of uncommitted files too. */
export interface Reading extends Footprint {
  /** `cw check` would run, because the worktree has a test command that is trusted. */
  checkable: boolean;
}

interface ReadOptions {
  /** The folders of other worktrees are not read. */
  only?: Worktree[];
  assumed?: AssumedHeads;
  /** The caller has begun to observe the worktrees, and this gives what it finds by each one's path. */
  activities?: Promise<Map<string, Activity>>;
}

/** A `Subject` is a worktree that has something to land, with what is needed to judge it. */
interface Subject extends Footprint {
  evidence: Evidence;
  /** The test command is given only if it is trusted. */
  command?: string;
}

/** Gives what is unfinished in the worktree's own folder, with what its commits have against them. */
async function obstaclesInFolder(repository: Repository, subject: Subject): Promise<Obstacle[]> {
  const { worktree, obstacles, operation, changes } = subject;
  const uncommittable = await commitObstacle(repository, worktree, changes);
  if (operation) return operation === "merge" && !uncommittable ? [{ kind: "resolved" }] : obstacles;
  if (changes.length === 0) return obstacles;
  const files = obstacles.length > 0 || uncommittable ? [] : await uncommittedConflicts(repository, subject);
  const found: Obstacle[] = files.length > 0 ? [{ kind: "conflict", name: worktree.base, files }] : obstacles;
  return [
    ...found.map((obstacle) => ({ ...obstacle, uncommitted: true })),
    uncommittable ?? { kind: "uncommitted", files: changes.map(({ path }) => path) },
  ];
}

/** Gives what the check has against the tree that would land, as far as that is known without running it. */
async function obstaclesOfCheck(repository: Repository, subject: Subject): Promise<Obstacle[]> {
  const { worktree, evidence, changes, operation, command, check } = subject;
  const required = checkObstacles(repository, check);
  const landsAsItIs = evidence.behind === 0 || operation === "merge";
  if (required.length > 0 || !command) return required;
  const uncommitted = changes.length > 0;
  const tree = async (): Promise<string> => {
    if (landsAsItIs) return workingTree(repository, worktree, changes);
    return (uncommitted ? await mergeOfUncommitted(repository, subject) : evidence).tree;
  };
  if (!(await isKnownToFail(worktree, command, tree))) return [];
  return [landsAsItIs ? { kind: "fails" } : { kind: "failsMerged", name: worktree.base, uncommitted }];
}

/** Gives what would refuse the worktree's work once that is all committed, and merges cleanly. */
async function obstaclesToLanding(repository: Repository, bases: BaseCheckouts, subject: Subject): Promise<Obstacle[]> {
  const { worktree, evidence, changes } = subject;
  const stranded = evidence.movesSubmodules ? await strandedSubmodules(repository, worktree, evidence) : [];
  const untracked = committable(worktree, changes).filter(({ code }) => code === UNTRACKED);
  return [
    ...(await obstaclesOfCheck(repository, subject)),
    ...(stranded.length > 0 ? [{ kind: "submodule" as const, files: stranded }] : []),
    ...(await bases.obstaclesTo(worktree.base, [...evidence.added, ...untracked.map(({ path }) => path)])),
  ];
}

async function readOne(
  repository: Repository,
  bases: BaseCheckouts,
  standing: Standing,
  { assumed, activities }: ReadOptions,
): Promise<Reading> {
  const { worktree, evidence, operation, state } = standing;
  const { project, git, settings } = repository;
  if (!evidence) return unread(standing);
  const footprint = await footprintOf(repository, standing, assumed?.has(worktree.name) ? [] : undefined);
  const named = await testCommandOf(repository, worktree, footprint.touched).catch(() => undefined);
  const command = isTrustedCheck(project, named) ? named : undefined;
  const read = { ...footprint, checkable: command !== undefined, check: await currentVerdict(repository, footprint) };
  if (footprint.changes.length === 0 && evidence.contained && !operation) return read;

  const subject = { ...read, evidence, command };
  const obstacles = [...(await obstaclesInFolder(repository, subject))];
  const isUnsettled = obstacles.some(({ kind }) => kind === "conflict" || kind === "underWay");
  if (!isUnsettled) obstacles.push(...(await obstaclesToLanding(repository, bases, subject)));
  if (isInTurn((await activities)?.get(worktree.path))) obstacles.unshift({ kind: "midTurn" });
  const untrusted = git.disabled[0]?.key ?? (settings.converge?.requireCheck && named && !command && TEST_COMMAND);
  if (untrusted) obstacles.push({ kind: "untrusted", name: untrusted });
  return { ...read, obstacles, state: stateWith(state, obstacles) };
}

/** Gives a worktree's state from that of its commits, and from every obstacle. */
function stateWith(state: LandingState, obstacles: Obstacle[]): LandingState {
  const kinds = obstacles.map(({ kind }) => kind);
  if (kinds.includes("conflict") || (state === "conflict" && !kinds.includes("resolved"))) return "conflict";
  // The next landing repairs one that was cut short, and then goes ahead.
  return state !== "empty" && kinds.some((kind) => kind !== "cutShort") ? "blocked" : state;
}

/** Reads a project's worktrees, oldest first. One that cannot be read is `unknown`, and hides no other. */
export async function readProject(repository: Repository, options: ReadOptions = {}): Promise<Reading[]> {
  const { standings, tips } = await converge(repository, options.assumed);
  const chosen = standings.filter(({ worktree }) => options.only?.some(({ name }) => name === worktree.name) ?? true);
  const worktrees = chosen.map(({ worktree }) => worktree);
  const activities = options.activities ?? observe(repository.host, worktrees);
  const bases = new BaseCheckouts(repository, tips);
  const reading = mapInTurn(chosen, (standing) =>
    readOne(repository, bases, standing, { ...options, activities }).catch((error: unknown) =>
      unread(unreadable(standing.worktree, error)),
    ),
  );
  return (await Promise.all([reading, activities]))[0];
}

/** Gives the reading of a worktree whose folder is not to be looked at. */
export function unread(standing: Standing): Reading {
  return { ...standing, changes: [], touched: [], checkable: false };
}

/** The worktrees with the fewest clashes go first, which lets the most land; the oldest wins a tie. */
export function byFewestClashes<Judged extends Standing>(standings: Judged[]): Judged[] {
  return standings.toSorted((a, b) => a.clashes.length - b.clashes.length);
}

/** Gives the names of the worktrees that can all land, one after another. */
export function landingOrder(readings: Reading[]): string[] {
  const order: string[] = [];
  for (const { worktree, state, clashes } of byFewestClashes(readings)) {
    if (state === "ready" && !clashes.some(({ name }) => order.includes(name))) order.push(worktree.name);
  }
  return order;
}

/** Gives what keeps it from landing now, and what will once another worktree has landed. */
export function allObstacles({ obstacles, clashes }: Standing): Obstacle[] {
  return [...obstacles, ...clashes.map((clash): Obstacle => ({ kind: "clash", ...clash }))];
}
