import type { Catalog } from "../../catalog/catalog";
import { diffWork } from "../../features/worktrees/diff";
import { findWorktree } from "../../features/worktrees/lookup";
import type { Obstacle, Step } from "../../features/worktrees/obstacle";
import { type RailRow, readRail } from "../../features/worktrees/rail";
import { isRemovable } from "../../features/worktrees/remove";
import { openRepository } from "../../features/worktrees/repository";
import type { Host } from "../../platform/host";
import { shellQuote } from "../../platform/process";
import { cut, oneLine, sanitize } from "../../session/text";
import { addressOf, shownPath, toolOf } from "./describe";
import type { Changes, RailProject, RailWorktree } from "./protocol";

const LONGEST_NAME = 1000;
/** A page stays quick with this much, and `cw work diff` shows the rest. */
const MOST_SHOWN = { files: 200, chars: 50_000 };

function shownObstacle({ name, files, ...rest }: Obstacle): Obstacle {
  return {
    ...rest,
    name: name && oneLine(name, LONGEST_NAME),
    files: files?.map((file) => oneLine(file, LONGEST_NAME)),
  };
}

/** What a removal would lose is slow to find, so it is looked for only where the page would offer one. */
async function offeredSteps(host: Host, { steps, path }: RailRow): Promise<Step[]> {
  const removable = (): Promise<boolean> => findWorktree(host, path).then((worktree) => isRemovable(host, worktree));
  const refused = steps.includes("remove") && !(await removable().catch(() => false));
  return refused ? steps.filter((step) => step !== "remove") : steps;
}

async function shownWorktree(host: Host, row: RailRow): Promise<RailWorktree> {
  const { name, branch, base, port, reference, root, session } = row;
  const { state, inferred, check, landing, order, ahead, uncommitted, overlap } = row;
  return {
    ...{ name, branch, base, port, reference, state, inferred, check, landing, order, ahead, uncommitted, overlap },
    since: Date.parse(row.since),
    quoted: { reference: shellQuote(reference), root: shellQuote(root) },
    obstacles: row.obstacles.map(shownObstacle),
    session: session && { address: addressOf(host, session), tool: toolOf(session.tool), title: session.title },
    steps: await offeredSteps(host, row),
  };
}

export async function railProjects(catalog: Catalog): Promise<RailProject[]> {
  const { host } = catalog;
  return Array.fromAsync(
    Map.groupBy(await readRail(catalog), ({ root }) => root),
    async ([root, rows]) => ({
      name: oneLine((rows[0] as RailRow).project),
      directory: shownPath(host, root),
      worktrees: await Array.fromAsync(rows, (row) => shownWorktree(host, row)),
    }),
  );
}

/** Gives a patch's part for each file. git writes two parts under one heading for a file that changes its type. */
function partsOf(patch: string): string[] {
  const parts = Map.groupBy(patch.split(/(?<=\n)(?=diff --git )/), (part) => part.slice(0, part.indexOf("\n")));
  const withoutHeadings = (part: string): string =>
    part.replace(/^.*\n(?:(?:index|---|\+\+\+|\w+ file mode) .*\n)*/, "");
  return Array.from(parts.values(), (same) => same.map(withoutHeadings).join(""));
}

export async function changesOf(host: Host, reference: string): Promise<Changes> {
  const worktree = await findWorktree(host, reference);
  const found = await diffWork(await openRepository(host, worktree.project, { lenient: true }), worktree);
  const patches = partsOf(found.patch).slice(0, MOST_SHOWN.files).map(sanitize);
  const files = found.files.slice(0, MOST_SHOWN.files).map(({ path }, at) => ({
    path: oneLine(path, LONGEST_NAME),
    uncommitted: found.uncommitted.includes(path),
    patch: cut(patches[at] ?? "", MOST_SHOWN.chars),
  }));
  const clipped = files.length < found.files.length || patches.some(({ length }) => length > MOST_SHOWN.chars);
  return { files, clipped };
}
