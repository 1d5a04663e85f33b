import { typedName } from "../../../features/worktrees/lookup";
import { overlapsOf } from "../../../features/worktrees/overlap";
import { allObstacles, landingOrder, type Reading, readProject } from "../../../features/worktrees/reading";
import { openRepository } from "../../../features/worktrees/repository";
import { plural } from "../../../platform/format";
import type { Host } from "../../../platform/host";
import { oneLine } from "../../../session/text";
import { palette } from "../../display/colors";
import { alignColumns } from "../../display/columns";
import { paint } from "../../display/marks";
import { defineCommand, jsonOption } from "../command";
import { print, printJson, tell, warn } from "../output";
import { reasonsFor } from "./reasons";
import { NO_WORKTREES, projectAt, projectOption, warnOfDamaged } from "./target";

async function readingsAt(host: Host, cwd: string | undefined): Promise<Reading[]> {
  const project = await projectAt(host, cwd);
  warnOfDamaged(host, project);
  return readProject(await openRepository(host, project));
}

function reasonsOf(host: Host, reading: Reading): string[] {
  return reasonsFor(allObstacles(reading), typedName(host, reading.worktree), reading.worktree.project.root);
}

function readingJson(host: Host, reading: Reading): object {
  const { worktree, state, evidence, check, clashes: conflictsWith } = reading;
  const { head = null, base: baseHead = null, ahead = 0, behind = 0, conflicts = [] } = evidence ?? {};
  const why = { reasons: reasonsOf(host, reading), obstacles: allObstacles(reading) };
  const { name, base } = worktree;
  return { name, base, state, ...why, head, baseHead, ahead, behind, conflicts, conflictsWith, check };
}

export const status = defineCommand({
  details: "It shows the same reading as cw work list, with how far each worktree is from its base.",
  options: { ...projectOption, ...jsonOption },
  examples: ["cw converge status"],
  async run({ host, flags }) {
    const readings = await readingsAt(host, flags.cwd);
    const order = landingOrder(readings);
    if (flags.json) printJson({ worktrees: readings.map((reading) => readingJson(host, reading)), order });
    else if (readings.length === 0) tell(NO_WORKTREES);
    else {
      const colors = await palette(host);
      const rows = readings.map((reading) => [
        reading.worktree.name,
        paint(colors, reading.state),
        oneLine(reading.worktree.base),
        String(reading.evidence?.ahead ?? 0),
        String(reading.evidence?.behind ?? 0),
        oneLine(reasonsOf(host, reading).join("; "), 2000),
      ]);
      print(alignColumns([["NAME", "LANDING", "BASE", "AHEAD", "BEHIND", "WHY"].map(colors.dim), ...rows]));
      print(order.length > 0 ? `\nLanding order: ${order.join(", ")}` : "\nNothing is ready to land.");
    }
  },
});

export const overlap = defineCommand({
  details: "Committed and uncommitted changes both count. It advises: the exit code is 0 either way.",
  options: { ...projectOption, ...jsonOption },
  examples: ["cw overlap"],
  async run({ host, flags }) {
    const readings = await readingsAt(host, flags.cwd);
    for (const reading of readings.filter(({ state }) => state === "unknown"))
      warn(`${reading.worktree.name} was left out: ${reasonsOf(host, reading).join("; ")}`);
    const overlaps = overlapsOf(readings);
    if (flags.json) printJson(overlaps);
    else if (overlaps.length === 0) tell("No two worktrees touch the same file.");
    else {
      for (const { worktrees, files } of overlaps) {
        print(`${worktrees.join(" and ")} both touch ${plural(files.length, "file")}`);
        print(files.map((file) => `  ${oneLine(file, 1000)}`).join("\n"));
      }
    }
  },
});
