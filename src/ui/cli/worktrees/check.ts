import { runCheck } from "../../../features/worktrees/check";
import { defineCommand, jsonOption, yesOption } from "../command";
import { print, printJson, warn, writeStderr } from "../output";
import { onlyName, openTarget } from "./target";

export const check = defineCommand({
  usage: "[NAME]",
  details:
    "It runs converge.testCommand from crossweave.config.json, once cw config trust has allowed it. The verdict\n" +
    "holds for exactly the files that were tested, committed or not. The exit code is 1 when the check fails.",
  options: { ...jsonOption, ...yesOption },
  examples: ["cw check fix-login"],
  async run({ host, flags, words }) {
    const [repository, worktree] = await openTarget(host, onlyName(words));
    const { name } = worktree;
    const onWait = (): void => warn(`waiting for another check of ${name} to end`);
    const record = await runCheck(repository, worktree, { onOutput: writeStderr, onWait });
    const verdict = record.passed ? "passed" : "failed";
    const cause = record.timedOut ? " (timed out: see converge.timeoutSeconds)" : ` (exit code ${record.exitCode})`;
    if (flags.json) printJson({ name, verdict, ...record, finished: new Date(record.finished).toISOString() });
    else print(`${name} ${verdict} in ${(record.milliseconds / 1000).toFixed(1)} s${record.passed ? "" : cause}`);
    if (!record.tree) warn("files changed while the check ran, so its verdict is stale already");
    return record.passed ? 0 : 1;
  },
});
