import { runCheck } from "../../../features/worktrees/check";
import { type Landing, land, planLanding } from "../../../features/worktrees/land";
import { openRepository, type Repository } from "../../../features/worktrees/repository";
import type { Worktree } from "../../../features/worktrees/store";
import { CwError, UsageError } from "../../../platform/errors";
import type { Host } from "../../../platform/host";
import { ENGLISH, wordingOf } from "../../i18n/choose";
import type { Wording } from "../../i18n/wording";
import { defineCommand, jsonOption, yesOption } from "../command";
import { print, printJson, tell, warn, writeStderr } from "../output";
import { confirm, question, userWords } from "../words";
import { onlyName, openTarget, projectAt, projectOption, requiredName } from "./target";

async function targetOf(host: Host, name: string, cwd?: string): Promise<[Repository, Worktree?]> {
  if (cwd !== undefined && name !== "all")
    throw new UsageError("--cwd goes with cw land all", "name another project's worktree as PROJECT/NAME");
  return name === "all" ? [await openRepository(host, await projectAt(host, cwd))] : openTarget(host, name);
}

function describe({ base, steps }: Landing, words: Wording): string[] {
  return steps.map(({ worktree: { name }, commits, files }) => {
    const counts = { commits: words.counted("commits", commits), files: words.counted("files", files) };
    return words.fill(words.strings.questions.landing, { name, base, ...counts });
  });
}

async function askToLand(landings: Landing[], yes: boolean | undefined): Promise<boolean> {
  const words = await userWords();
  const described = landings.flatMap((landing) => describe(landing, words));
  return confirm(await question("land", { landings: described.join(", ") }), yes);
}

export const landCommand = defineCommand({
  usage: "NAME|all",
  details:
    "A conflict, uncommitted changes, a missing required check or a base that moves meanwhile is refused with nothing\n" +
    "changed. `all` lands those that can land together, in one step, and exits 1 if it had to leave any.",
  options: {
    "dry-run": { help: "say what would land, and do nothing" },
    ...projectOption,
    ...jsonOption,
    ...yesOption,
  },
  examples: ["cw land fix-login", "cw land all -y"],
  async run({ host, flags, words }) {
    const [repository, only] = await targetOf(host, requiredName(words), flags.cwd);
    const { landings, refused, unfinished, recovered } = await planLanding(repository, only);
    const dryRun = flags["dry-run"] ?? false;
    if (recovered) warn(`an interrupted landing had changed files in ${recovered}; they were put back`);
    for (const { worktree, reason } of refused) warn(`${worktree.name} cannot land: ${reason}`);
    for (const { worktree, reason } of unfinished) warn(`${worktree.name} has no commit to land, but ${reason}`);
    if (landings.length === 0) tell(refused.length > 0 ? "Nothing was changed." : "There is nothing to land.");
    else if (!dryRun && !(await askToLand(landings, flags.yes))) {
      throw new CwError("nothing was changed");
    }
    const english = await wordingOf(ENGLISH);
    for (const landing of landings) {
      if (!dryRun) await land(repository, landing);
      if (!flags.json)
        for (const line of describe(landing, english)) print(`${dryRun ? "Would land" : "Landed"} ${line}`);
    }
    if (flags.json) {
      printJson({
        dryRun,
        landed: landings.flatMap(({ base, steps }) =>
          steps.map(({ worktree: { name }, head }) => ({ name, base, head })),
        ),
        refused: refused.map(({ worktree: { name }, reason }) => ({ name, reason })),
      });
    }
    return refused.length > 0 ? 1 : 0;
  },
});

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
