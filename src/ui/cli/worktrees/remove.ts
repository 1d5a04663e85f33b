import { findWorktree } from "../../../features/worktrees/lookup";
import { observe } from "../../../features/worktrees/observe";
import { removeWorktree } from "../../../features/worktrees/remove";
import { defineCommand, yesOption } from "../command";
import { confirmOrStop, tell } from "../output";
import { question } from "../words";
import { requiredName } from "./target";

export const remove = defineCommand({
  usage: "NAME",
  details: "Its folder, ignored files included, its branch, its checkpoints and its tmux session all go.",
  options: { force: { short: "f", help: "discard uncommitted and unmerged work" }, ...yesOption },
  examples: ["cw work rm fix-login", "cw work rm dead-end --force"],
  async run({ host, flags: { force, yes }, words }) {
    const worktree = await findWorktree(host, requiredName(words));
    const { name, branch } = worktree;
    const [activity] = force || yes ? [] : await observe(host, [worktree]);
    const busy = activity?.state === "working" ? "removeWorking" : activity?.state === "asking" && "removeAsking";
    if (busy) await confirmOrStop(await question(busy, { name }), yes);
    const onRemoved = (head: string | undefined): void => {
      const wayBack = force && head ? ` git branch ${branch} ${head.slice(0, 12)} brings its commits back.` : "";
      tell(`Removed ${name}.${wayBack}`);
    };
    await removeWorktree(host, worktree, { force, onRemoved });
    return 0;
  },
});
