import { converge, standingJson } from "../../../features/worktrees/converge";
import { footprintsOf, overlapsOf } from "../../../features/worktrees/overlap";
import { openRepository } from "../../../features/worktrees/repository";
import { plural } from "../../../platform/format";
import { oneLine } from "../../../session/text";
import { palette } from "../../display/colors";
import { alignColumns } from "../../display/columns";
import { paint } from "../../display/marks";
import { defineCommand, jsonOption } from "../command";
import { print, printJson, tell } from "../output";
import { NO_WORKTREES, projectAt, projectOption } from "./target";

export const status = defineCommand({
  details: "It merges commits alone, and touches no checkout. cw work list and cw overlap see uncommitted work too.",
  options: { ...projectOption, ...jsonOption },
  examples: ["cw converge status"],
  async run({ host, flags }) {
    const convergence = await converge(await openRepository(host, await projectAt(host, flags.cwd)));
    const worktrees = convergence.standings.map(standingJson);
    const order = convergence.order.map(({ worktree }) => worktree.name);
    if (flags.json) printJson({ worktrees, order });
    else if (worktrees.length === 0) tell(NO_WORKTREES);
    else {
      const colors = await palette(host);
      const rows = worktrees.map(({ name, base, state, ahead, behind, reasons }) => [
        name,
        paint(colors, state),
        oneLine(base),
        String(ahead),
        String(behind),
        oneLine(reasons.join("; "), 2000),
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
    const repository = await openRepository(host, await projectAt(host, flags.cwd));
    const overlaps = overlapsOf(await footprintsOf(repository, (await converge(repository)).standings));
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
