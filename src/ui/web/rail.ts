import type { Catalog } from "../../catalog/catalog";
import { type RailRow, readRail } from "../../features/worktrees/rail";
import { shellQuote } from "../../platform/process";
import { oneLine } from "../../session/text";
import { addressOf, shownPath, toolOf } from "./describe";
import type { RailProject } from "./protocol";

const LONGEST_REASON = 1000;

/** Gives what there is to do with a worktree as it stands. */
function commandsFor({ reference, landing, check, uncommitted }: RailRow): string[] {
  const done = landing === "landed" && uncommitted === 0;
  const hasWork = uncommitted > 0 || ["ready", "blocked", "conflict"].includes(landing);
  const verbs = [
    landing !== "missing" && "work open",
    hasWork && check !== "passed" && check !== "running" && "check",
    landing === "ready" && "land",
    (done || landing === "missing") && "work rm",
  ];
  return verbs.flatMap((verb) => (verb ? [`cw ${verb} ${shellQuote(reference)}`] : []));
}

export async function railProjects(catalog: Catalog): Promise<RailProject[]> {
  const { host } = catalog;
  const projects = Map.groupBy(await readRail(catalog), ({ root }) => root);
  return Array.from(projects, ([root, rows]) => ({
    name: oneLine((rows[0] as RailRow).project),
    directory: shownPath(host, root),
    worktrees: rows.map((row) => {
      const { name, branch, base, port, state, inferred, check, landing, ahead, uncommitted, overlap, session } = row;
      return {
        ...{ name, branch, base, port, state, inferred, check, landing, ahead, uncommitted, overlap },
        since: Date.parse(row.since),
        reasons: row.reasons.map((reason) => oneLine(reason, LONGEST_REASON)),
        session: session && { address: addressOf(host, session), tool: toolOf(session.tool), title: session.title },
        commands: commandsFor(row),
      };
    }),
  }));
}
