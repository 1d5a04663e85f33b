// The rail is every worktree at a glance, as `cw work list` and the other interfaces show it.

import { sep } from "node:path";
import type { Catalog } from "../../catalog/catalog";
import { listSessions, type SessionJson, sessionJson } from "../../catalog/sessions";
import { describeError } from "../../platform/errors";
import type { Host } from "../../platform/host";
import type { Activity, ActivityState } from "./activity";
import { uncommittedReason } from "./changes";
import { currentVerdict, isBeingChecked } from "./check";
import { allReasons, type Clash, converge, type LandingState } from "./converge";
import { referenceTo } from "./lookup";
import { observe } from "./observe";
import { footprintsOf, overlapsOf } from "./overlap";
import { openRepository } from "./repository";
import { allWorktrees, type Project, type Worktree } from "./store";
import { mapInTurn } from "./trials";
import type { Verdict } from "./verdict";

interface Evidence {
  /** The verdict is on the files as they are now. */
  check: Verdict | "running";
  /** The state is `unknown` when the repository could not be read. */
  landing: LandingState | "unknown";
  reasons: string[];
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

function unknown(reason: string): Evidence {
  return { check: "none", landing: "unknown", reasons: [reason], ahead: 0, uncommitted: 0, overlap: [] };
}

/** Gives the evidence by each worktree's path. One project that cannot be read does not hide the others. */
async function projectEvidence(host: Host, worktrees: Worktree[]): Promise<[string, Evidence][]> {
  try {
    const repository = await openRepository(host, (worktrees[0] as Worktree).project);
    const footprints = await footprintsOf(repository, (await converge(repository)).standings);
    const overlaps = overlapsOf(footprints);
    return await mapInTurn(footprints, async (footprint) => {
      const { worktree, state, evidence, changes } = footprint;
      // Trials see commits alone, and the rail must not call ready what cw land would refuse.
      const unfinished = state === "ready" && uncommittedReason(changes);
      const landing = unfinished ? "blocked" : state;
      const reasons = [...(unfinished ? [unfinished] : []), ...allReasons(footprint)];
      const check = isBeingChecked(worktree) ? "running" : await currentVerdict(repository, footprint);
      const overlap = overlaps.flatMap(({ worktrees: [one, other], files }) =>
        [one, other].includes(worktree.name) ? [{ name: one === worktree.name ? other : one, files }] : [],
      );
      const ahead = evidence?.ahead ?? 0;
      return [worktree.path, { check, landing, reasons, ahead, uncommitted: changes.length, overlap }];
    });
  } catch (error) {
    return worktrees.map(({ path }) => [path, unknown(describeError(error))]);
  }
}

/**
 * Gives the worktrees of one project or of all, grouped by project and oldest first. Each call runs the trials that are
 * due and looks at the panes, so a live view only has to call it again, with a new catalog.
 */
export async function readRail(catalog: Catalog, project?: Project): Promise<RailRow[]> {
  const { host } = catalog;
  const all = allWorktrees(host);
  const worktrees = all.filter((worktree) => !project || worktree.project.folder === project.folder);
  if (worktrees.length === 0) return [];
  const projects = [...Map.groupBy(worktrees, (worktree) => worktree.project.folder).values()];
  const [activities, gathered, sessions] = await Promise.all([
    observe(host, worktrees),
    mapInTurn(projects, (own) => projectEvidence(host, own)),
    listSessions(catalog, { since: Math.min(...worktrees.map(({ created }) => created)) }),
  ]);
  const evidence = new Map(gathered.flat());
  return worktrees.map((worktree, at) => {
    const { state, inferred, since, tool = null } = activities[at] as Activity;
    const latest = sessions.find(
      ({ cwd, updated }) => (cwd + sep).startsWith(worktree.path + sep) && updated >= worktree.created,
    );
    return {
      ...worktreeJson(worktree),
      reference: referenceTo(worktree, all),
      ...{ state, inferred, since: new Date(since).toISOString(), tool },
      ...(evidence.get(worktree.path) ?? unknown("it has just been removed")),
      session: latest ? sessionJson(latest) : null,
    };
  });
}
