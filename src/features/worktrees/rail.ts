// The rail is every worktree at a glance, as `cw work list` and the other interfaces show it.

import { basename, join } from "node:path";
import type { Catalog } from "../../catalog/catalog";
import { listSessions, type SessionJson, sessionJson } from "../../catalog/sessions";
import type { Host } from "../../platform/host";
import type { Activity, ActivityState } from "./activity";
import { isBeingChecked } from "./check";
import { type Clash, type LandingState, unreadable, withoutEvidence } from "./converge";
import { wasIn } from "./instruct";
import { referenceTo } from "./lookup";
import { observe } from "./observe";
import { type Obstacle, type Step, wayThrough } from "./obstacle";
import { overlapsOf } from "./overlap";
import { allObstacles, landingOrder, type Reading, readProject, unread } from "./reading";
import { openRepository, repositoryExists } from "./repository";
import { allWorktrees, type DamagedWorktree, damagedWorktrees, type Project, type Worktree } from "./store";
import { mapInTurn } from "./trials";
import type { Verdict } from "./verdict";

interface Evidence {
  /** The verdict is on the files as they are now. */
  check: Verdict | "running";
  /** The state is `unknown` when the worktree or its repository could not be read. */
  landing: LandingState;
  obstacles: Obstacle[];
  /** `order` is its place, from 1, among the worktrees of its project that can all land now. */
  order: number | null;
  /** These commands are of use now, and would not be refused. Only `remove` has yet to look at what it would lose. */
  steps: Step[];
  /** `ahead` counts the commits that the base does not have. */
  ahead: number;
  /** `uncommitted` counts the files with changes that are not committed. */
  uncommitted: number;
  overlap: Clash[];
}

export interface WorktreeJson {
  name: string;
  path: string;
  project: string;
  root: string;
  branch: string;
  base: string;
  port: number;
  created: string;
}

/** A row is plain data, fit to print as JSON or to send to a worker or a page. */
export interface RailRow extends WorktreeJson, Evidence {
  /** The reference names the worktree to a command, from any directory. */
  reference: string;
  state: ActivityState;
  inferred: boolean;
  since: string;
  tool: string | null;
  session: SessionJson | null;
}

export function worktreeJson({ name, path, project, branch, base, port, created }: Worktree): WorktreeJson {
  const { name: projectName, root } = project;
  return { name, path, project: projectName, root, branch, base, port, created: new Date(created).toISOString() };
}

function stepsOf({ state, evidence, obstacles, touched, checkable, check }: Reading): Step[] {
  const has = (...kinds: Obstacle["kind"][]): boolean => obstacles.some(({ kind }) => kinds.includes(kind));
  const leads = (step: Step): boolean => obstacles.map(wayThrough).includes(step);
  const canUpdate = !has("midTurn", "nested", "untrusted");
  const useful: Record<Step, unknown> = {
    open: evidence || has("baseGone"),
    diff: touched.length > 0,
    check: checkable && touched.length > 0 && check !== "passed" && !has("underWay"),
    update: leads("update") && canUpdate,
    commitAndUpdate: leads("commitAndUpdate") && canUpdate,
    land: state === "ready",
    commit: obstacles.length > 0 && obstacles.every((obstacle) => wayThrough(obstacle) === "commit"),
    remove: state === "landed" || has("folderGone"),
    trust: leads("trust"),
  };
  return (Object.keys(useful) as Step[]).filter((step) => useful[step]);
}

function evidenceOf(readings: Reading[]): [path: string, Evidence][] {
  const [overlaps, order] = [overlapsOf(readings), landingOrder(readings)];
  return readings.map((reading) => {
    const { worktree, state: landing, evidence, changes } = reading;
    const check = isBeingChecked(worktree) ? "running" : reading.check;
    const overlap = overlaps.flatMap(({ worktrees: [one, other], files }) =>
      [one, other].includes(worktree.name) ? [{ name: one === worktree.name ? other : one, files }] : [],
    );
    const standing = { landing, obstacles: allObstacles(reading), order: order.indexOf(worktree.name) + 1 || null };
    const steps = stepsOf(reading).filter((step) => step !== "check" || check !== "running");
    const counts = { ahead: evidence?.ahead ?? 0, uncommitted: changes.length };
    return [worktree.path, { check, ...standing, steps, ...counts, overlap }];
  });
}

/** One project that cannot be read does not hide the others. */
async function readingsOf(
  host: Host,
  worktrees: Worktree[],
  activities: Promise<Map<string, Activity>>,
): Promise<Reading[]> {
  const { project } = worktrees[0] as Worktree;
  try {
    return await readProject(await openRepository(host, project), { activities });
  } catch (error) {
    const gone: Obstacle = { kind: "repositoryGone", name: project.root };
    return worktrees.map((worktree) =>
      unread(repositoryExists(project) ? unreadable(worktree, error) : withoutEvidence(worktree, "unknown", gone)),
    );
  }
}

/** Makes do with a damaged worktree's folder, and with what another worktree knows of its project. */
function readingOfDamaged({ name, folder, record }: DamagedWorktree, all: Worktree[]): Reading {
  const guessed = { name: basename(folder).replace(/-\w+$/, ""), root: folder, repository: folder, folder };
  const project = all.find((other) => other.project.folder === folder)?.project ?? guessed;
  const blank = { branch: "", base: "", start: "", created: 0, port: 0, included: {}, needsSetup: false };
  const worktree = { ...blank, name, path: join(folder, name), project };
  return unread(withoutEvidence(worktree, "unknown", { kind: "damaged", name: record }));
}

/**
 * Gives the worktrees of one project or of all, grouped by project and oldest first. Each call runs the trials that are
 * due and looks at the panes, so a live view only has to call it again, with a new catalog.
 */
export async function readRail(catalog: Catalog, project?: Project): Promise<RailRow[]> {
  const { host } = catalog;
  const all = allWorktrees(host);
  const whole = all.filter((worktree) => !project || worktree.project.folder === project.folder);
  const damaged = damagedWorktrees(host, project).map((each) => readingOfDamaged(each, all));
  const byProject = (worktrees: Worktree[]): Worktree[][] => [
    ...Map.groupBy(worktrees, (worktree) => worktree.project.folder).values(),
  ];
  const observed = observe(host, whole);
  const [activities, readings, sessions] = await Promise.all([
    observed,
    mapInTurn(byProject(whole), (own) => readingsOf(host, own, observed)),
    whole.length > 0 ? listSessions(catalog, { since: Math.min(...whole.map(({ created }) => created)) }) : [],
  ]);
  const evidence = new Map([...readings, damaged].flatMap(evidenceOf));
  return byProject([...whole, ...damaged.map(({ worktree }) => worktree)])
    .flat()
    .flatMap((worktree) => {
      // A worktree that has just been removed has no evidence.
      const found = evidence.get(worktree.path);
      const { state = "idle", inferred = true, since = Date.now(), tool = null } = activities.get(worktree.path) ?? {};
      const latest = sessions.find((session) => wasIn(worktree, session));
      const activity = { state, inferred, since: new Date(since).toISOString(), tool };
      const row = { ...worktreeJson(worktree), reference: referenceTo(worktree, all), ...activity };
      return found ? [{ ...row, ...found, session: latest ? sessionJson(latest) : null }] : [];
    });
}
