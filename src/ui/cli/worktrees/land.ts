import { nameSome } from "../../../features/worktrees/changes";
import { land } from "../../../features/worktrees/landing/land";
import {
  type Candidate,
  combinationOf,
  type Landing,
  type PlanOptions,
  planLanding,
  type Refusal,
} from "../../../features/worktrees/landing/plan";
import { landingCheck, refuseUnchecked, testLanding } from "../../../features/worktrees/landing/queue";
import { typedName } from "../../../features/worktrees/lookup";
import { openRepository, type Repository } from "../../../features/worktrees/repository";
import { UsageError } from "../../../platform/errors";
import type { Host } from "../../../platform/host";
import type { Wording } from "../../i18n/wording";
import { defineCommand, type Flags, jsonOption, yesOption } from "../command";
import { print, printJson, tell, warn, writeStderr } from "../output";
import { confirmOrStop, question, userWords } from "../words";
import { english, reasonsFor } from "./reasons";
import { chooseWorktrees, projectOption, warnOfDamaged } from "./target";

export const commitOptions = {
  commit: { help: "first commit what is uncommitted in the worktree" },
  message: { short: "m", value: "TEXT", help: "the message of that commit" },
} as const;

export function commitFrom({ commit, message }: Flags<typeof commitOptions>): PlanOptions["commit"] {
  if (message !== undefined && !commit) throw new UsageError("a message goes with --commit", "add --commit");
  if (message?.trim() === "") throw new UsageError("the message is empty", "leave it out for a plain one");
  return commit ? { message } : undefined;
}

function stepsOf(landings: Landing[]): Candidate[] {
  return landings.flatMap(({ steps }) => steps);
}

function describe({ worktree: { name, base }, evidence }: Candidate, words: Wording): string {
  const commits = words.counted("commits", evidence.ahead);
  const files = words.counted("files", evidence.files.length);
  return words.fill(words.strings.questions.landing, { name, base, commits, files });
}

function reasonOf(host: Host, { worktree, obstacles }: Refusal): string {
  return reasonsFor(obstacles, typedName(host, worktree), worktree.project.root).join("; ");
}

async function askToLand(steps: Candidate[], yes: boolean | undefined): Promise<void> {
  if (yes) return;
  const words = await userWords();
  const warnings = steps
    .filter(({ midTurn }) => midTurn)
    .map(({ worktree: { name } }) => question("midTurn", { name }));
  const asked = question("land", { landings: steps.map((step) => describe(step, words)).join(", ") });
  await confirmOrStop((await Promise.all([...warnings, asked])).join(" "), yes);
}

/** Says what the user should know before agreeing. */
async function preview(repository: Repository, landing: Landing, checks: boolean): Promise<void> {
  for (const { worktree, pending } of landing.steps) {
    if (pending?.files.length) tell(`To be committed in ${worktree.name}: ${nameSome(pending.files, 10)}`);
  }
  if (checks && repository.settings.converge?.testCommand && !(await landingCheck(repository, landing)))
    warn("the test command is not trusted, so the landing is not checked; cw config trust allows it");
}

async function test(repository: Repository, planned: Landing): Promise<Landing> {
  const tested = await testLanding(repository, planned, {
    onStart: (combination) => tell(`Checking ${combination} in a scratch checkout`),
    onWait: () => warn("waiting for the check of another landing to end"),
    onOutput: writeStderr,
  });
  if (tested.baseFails) {
    const skip = repository.settings.converge?.requireCheck ? "" : ", or land with --no-check";
    const mend =
      "if it passes in your own checkout, give the scratch one what it lacks with setup and .worktreeinclude";
    warn(`${combinationOf(tested)} fails the check by itself too; ${mend}${skip}`);
  }
  for (const name of tested.baseFails ? [] : tested.passInPlace) {
    const mend = "commit the ignored file that it needs, or have setup or .worktreeinclude provide it";
    warn(`${name} passes in its own folder, but not in a clean checkout; ${mend}`);
  }
  return tested;
}

async function carryOut(repository: Repository, landing: Landing): Promise<void> {
  const { unpushed, behind } = await land(repository, landing);
  if (unpushed.length > 0)
    warn(
      `no remote has the new commit of the submodule ${nameSome(unpushed)}; push it before you push ${landing.base}`,
    );
  if (behind.length > 0)
    warn(`the submodule ${nameSome(behind)} is still at its old commit; git submodule update moves it`);
}

export const landCommand = defineCommand({
  usage: "[NAME...|all]",
  details:
    "With a trusted test command, the check must pass on the very tree that lands. What conflicts, fails or has\n" +
    "uncommitted changes is left out, and the exit code is then 1. The rest lands in one step. `all` also leaves out a\n" +
    "worktree whose agent is in mid-turn.",
  options: {
    ...commitOptions,
    "no-check": { help: "do not run the check, unless converge.requireCheck is set" },
    "dry-run": { help: "say what would land if it passed the check, and do nothing" },
    ...projectOption,
    ...jsonOption,
    ...yesOption,
  },
  examples: ["cw land fix-login", 'cw land tax --commit -m "Add tax"', "cw land all -y"],
  async run({ host, flags, words }) {
    const commit = commitFrom(flags);
    const { project, named } = await chooseWorktrees(host, words, flags.cwd);
    const repository = await openRepository(host, project);
    const [dryRun, checks] = [flags["dry-run"] ?? false, !flags["no-check"]];
    if (!checks) refuseUnchecked(repository);
    const plan = await planLanding(repository, { named, commit });
    if (plan.recovered) warn(`an interrupted landing had changed files in ${plan.recovered}; they were put back`);
    const damaged = !named && warnOfDamaged(host, project);
    const told = new Set<string>();
    const tellRefusals = (landings: Landing[]): Refusal[] => {
      const refused = [...plan.refused, ...landings.flatMap(({ leftOut }) => leftOut)];
      const lines = new Set(refused.map((each) => `${each.worktree.name} cannot land: ${reasonOf(host, each)}`));
      for (const line of lines.difference(told)) warn(line);
      for (const line of lines) told.add(line);
      return refused;
    };
    let { landings } = plan;
    tellRefusals(landings);
    for (const each of plan.unfinished)
      warn(`${each.worktree.name} has no commit to land, but ${reasonOf(host, each)}`);
    for (const landing of landings) await preview(repository, landing, checks);

    const agreed = stepsOf(landings);
    if (!dryRun && agreed.length > 0) {
      await askToLand(agreed, flags.yes);
      if (checks) landings = await Array.fromAsync(landings, (landing) => test(repository, landing));
    }
    const refused = tellRefusals(landings);
    const steps = stepsOf(landings);
    if (steps.length === 0) tell(refused.length > 0 ? "Nothing was changed." : "There is nothing to land.");
    // A worktree that failed the check may have made room for one that it conflicted with.
    if (steps.some((step) => !agreed.some(({ worktree }) => worktree === step.worktree)))
      await askToLand(steps, flags.yes);
    for (const landing of landings.filter(({ steps }) => steps.length > 0)) {
      if (!dryRun) await carryOut(repository, landing);
      for (const step of flags.json ? [] : landing.steps)
        print(`${dryRun ? "Would land" : "Landed"} ${describe(step, english)}`);
    }
    if (flags.json) {
      printJson({
        dryRun,
        landed: steps.map(({ worktree: { name, base }, evidence: { head } }) => ({ name, base, head })),
        refused: refused.map((each) => ({
          name: each.worktree.name,
          reason: reasonOf(host, each),
          obstacles: each.obstacles,
        })),
      });
    }
    return refused.length > 0 || damaged ? 1 : 0;
  },
});
