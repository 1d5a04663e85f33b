import { nameSome } from "../../../features/worktrees/changes";
import { agentOf, instruct, RESOLVE_CONFLICTS } from "../../../features/worktrees/instruct";
import { changeBase, updateWorktree } from "../../../features/worktrees/landing/update";
import { typedName } from "../../../features/worktrees/lookup";
import { openWorktree } from "../../../features/worktrees/open";
import type { Worktree } from "../../../features/worktrees/store";
import { hasTmux } from "../../../features/worktrees/tmux";
import { plural } from "../../../platform/format";
import type { Host } from "../../../platform/host";
import { runInForeground } from "../../../platform/process";
import { isTerminal } from "../../../platform/terminal";
import { defineCommand, jsonOption, yesOption } from "../command";
import { print, printJson, tell, warn } from "../output";
import { withCatalog } from "../sessions";
import { confirm, confirmOrStop, question } from "../words";
import { commitFrom, commitOptions } from "./land";
import { midTurnQuestion } from "./reasons";
import { onlyName, openTarget } from "./target";

/** Offers a conflict to the worktree's agent, and gives the name of the one that took it. */
async function handOver(host: Host, worktree: Worktree, yes: boolean | undefined): Promise<string | undefined> {
  const agent = await withCatalog(host, (catalog) => agentOf(catalog, worktree));
  if (!agent) return undefined;
  const { tool } = agent;
  if (!isTerminal(0) && !(yes && hasTmux(host))) {
    if (hasTmux(host)) tell(`cw work update ${typedName(host, worktree)} -y hands the conflict to ${tool}.`);
    return undefined;
  }
  if (!(await confirm(await question("resolve", { agent: tool }), yes))) return undefined;
  const launcher = await instruct(host, worktree, agent, RESOLVE_CONFLICTS);
  // Without tmux the agent runs here, and the shell that would follow it is left out.
  const [foreground] = launcher ? await openWorktree(host, worktree, { launcher, detach: hasTmux(host) }) : [];
  if (foreground) await runInForeground(host, foreground);
  return tool;
}

export const update = defineCommand({
  usage: "[NAME]",
  details:
    "On a conflict the merge waits in the worktree, and cw offers to have the worktree's agent resolve it. The exit\n" +
    "code is 1 if it is left to you. cw land --commit concludes the merge once no conflict marker remains.",
  options: {
    ...commitOptions,
    base: { value: "BRANCH", help: "make this the branch that it lands on, and merge that" },
    ...jsonOption,
    ...yesOption,
  },
  examples: ["cw work update fix-login", "cw work update fix-login --commit -y"],
  async run({ host, flags, words }) {
    const commit = commitFrom(flags);
    const [repository, found] = await openTarget(host, onlyName(words));
    const busy = await midTurnQuestion(host, found);
    if (busy) await confirmOrStop(busy, flags.yes);
    const worktree = flags.base === undefined ? found : await changeBase(repository, found, flags.base);
    const { name, base } = worktree;
    const result = await updateWorktree(repository, worktree, { commit });
    const { commits, committed, conflicts } = result;
    if (committed.length > 0) tell(`Committed ${nameSome(committed, 10)}`);
    if (conflicts.length > 0) warn(`merging ${base} into ${name} stopped at conflicts in ${nameSome(conflicts)}`);
    const agent = conflicts.length > 0 ? await handOver(host, worktree, flags.yes) : undefined;
    const typed = typedName(host, worktree);
    if (flags.json) printJson({ name, base, ...result, agent: agent ?? null });
    else if (agent) print(`Handed the conflict to ${agent}. Once it has finished: cw land --commit ${typed}`);
    else if (conflicts.length > 0)
      tell(
        `Resolve them in ${worktree.path}, and run cw land --commit ${typed}. git merge --abort there takes it back.`,
      );
    else
      print(commits > 0 ? `Merged ${base} into ${name} (${plural(commits, "commit")})` : `${name} has all of ${base}`);
    return conflicts.length > 0 && !agent ? 1 : 0;
  },
});
