import { isInTurn } from "../../../features/worktrees/activity";
import { observe } from "../../../features/worktrees/observe";
import { removeWorktree } from "../../../features/worktrees/remove";
import { type Worktree, worktreesOf } from "../../../features/worktrees/store";
import { CwError } from "../../../platform/errors";
import { defineCommand, yesOption } from "../command";
import { tell } from "../output";
import { confirmOrStop, question } from "../words";
import { chooseWorktrees, forEach, NO_WORKTREES, projectOption, requireWords, warnOfDamaged } from "./target";

export const remove = defineCommand({
  usage: "NAME...|all",
  details:
    "Its folder, ignored files included, its branch, its checkpoints and its tmux session all go. One that would lose\n" +
    "work is kept, and the exit code is then 1. `all` asks first, and keeps one whose agent is in mid-turn.",
  options: { force: { short: "f", help: "discard uncommitted and unmerged work" }, ...projectOption, ...yesOption },
  examples: ["cw work rm fix-login", "cw work rm dead-end --force", "cw work rm all"],
  async run({ host, flags: { force, yes, cwd }, words }) {
    const { project, named } = await chooseWorktrees(host, requireWords(words), cwd);
    const damaged = !named && warnOfDamaged(host, project);
    // Removing the worktree whose shell this runs in ends cw too.
    const isHere = ({ name }: Worktree): number => Number(name === host.env.CW_WORKTREE);
    const worktrees = (named ?? worktreesOf(project)).toSorted((a, b) => isHere(a) - isHere(b));
    const names = worktrees.map(({ name }) => name).join(", ");
    if (worktrees.length === 0) tell(NO_WORKTREES);
    else if (!named) await confirmOrStop(await question(force ? "discardAll" : "removeAll", { names }), yes);
    const code = await forEach(worktrees, async (worktree) => {
      const { name, branch, path } = worktree;
      const activity = force || (yes && named) ? undefined : (await observe(host, [worktree])).get(path);
      if (isInTurn(activity)) {
        if (!named) throw new CwError(`${name} was kept, since its agent is in mid-turn`, "name it to remove it");
        await confirmOrStop(
          await question(activity?.state === "asking" ? "removeAsking" : "removeWorking", { name }),
          yes,
        );
      }
      const onRemoved = (head: string | undefined): void => {
        const wayBack = force && head ? ` git branch ${branch} ${head.slice(0, 12)} brings its commits back.` : "";
        tell(`Removed ${name}.${wayBack}`);
      };
      await removeWorktree(host, worktree, { force, onRemoved });
      return true;
    });
    return damaged ? 1 : code;
  },
});
