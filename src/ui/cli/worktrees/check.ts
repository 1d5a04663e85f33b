import { runCheck } from "../../../features/worktrees/check";
import { readProject } from "../../../features/worktrees/reading";
import { openRepository } from "../../../features/worktrees/repository";
import type { Project, Worktree } from "../../../features/worktrees/store";
import type { Host } from "../../../platform/host";
import { defineCommand, jsonOption, yesOption } from "../command";
import { print, printJson, tell, warn, writeStderr } from "../output";
import { chooseWorktrees, forEach, projectOption, warnOfDamaged } from "./target";

async function worktreesWithWork(host: Host, project: Project): Promise<Worktree[]> {
  const readings = await readProject(await openRepository(host, project));
  const worktrees = readings.filter(({ touched, state }) => touched.length > 0 || state === "unknown");
  if (worktrees.length === 0) tell("No worktree has work to check.");
  return worktrees.map(({ worktree }) => worktree);
}

export const check = defineCommand({
  usage: "[NAME...|all]",
  details:
    "It runs converge.testCommand from crossweave.config.json, once cw config trust has allowed it. The verdict\n" +
    "holds for exactly the files that were tested, committed or not. `all` checks each worktree that has work, one\n" +
    "after another. The exit code is 1 when any check fails. With several names or all, the JSON is a list.",
  options: { ...projectOption, ...jsonOption, ...yesOption },
  examples: ["cw check fix-login", "cw check all"],
  async run({ host, flags, words }) {
    const { project, named } = await chooseWorktrees(host, words, flags.cwd);
    const damaged = !named && warnOfDamaged(host, project);
    const isList = !named || words.length > 1;
    const results: object[] = [];
    const code = await forEach(named ?? (await worktreesWithWork(host, project)), async (worktree) => {
      const { name } = worktree;
      if (isList) tell(`Checking ${name}`);
      const onWait = (): void => warn(`waiting for another check of ${name} to end`);
      const repository = await openRepository(host, worktree.project);
      const record = await runCheck(repository, worktree, { onOutput: writeStderr, onWait });
      const verdict = record.passed ? "passed" : "failed";
      const cause = record.timedOut ? " (timed out: see converge.timeoutSeconds)" : ` (exit code ${record.exitCode})`;
      results.push({ name, verdict, ...record, finished: new Date(record.finished).toISOString() });
      if (!flags.json)
        print(`${name} ${verdict} in ${(record.milliseconds / 1000).toFixed(1)} s${record.passed ? "" : cause}`);
      if (!record.tree) warn("files changed while the check ran, so its verdict is stale already");
      return record.passed;
    });
    if (flags.json) printJson(isList ? results : results[0]);
    return damaged ? 1 : code;
  },
});
