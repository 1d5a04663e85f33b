// Two worktrees that each pass can fail together, so the check runs on the very tree that is to land, as in a merge queue.

import { rmSync } from "node:fs";
import { CwError } from "../../../platform/errors";
import { makePrivateDir } from "../../../platform/files";
import { lock } from "../../../platform/lock";
import { type CheckOptions, type Run, runTimed } from "../check";
import { copyIncluded } from "../copies";
import { lockWorktrees } from "../create";
import { cacheFolder, type Isolated, scratchPortBlock } from "../isolation";
import type { Repository } from "../repository";
import { projectCache, projectFile } from "../store";
import { lendSubmodules } from "../submodules";
import { isTrustedCheck, requireTrust } from "../trust";
import { isPassOf, lastCheck, saveCheck, testCommandOf } from "../verdict";
import { combinationOf, type Landing, without, withStep } from "./plan";

/** No worktree can have this name. */
const SCRATCH_NAME = "_landing";

export interface QueueOptions extends CheckOptions {
  /** The check is about to run on a combination such as `main + tax`. */
  onStart?(combination: string): void;
}

export interface Tested extends Landing {
  /** Nothing passed, and the base fails without any of it. */
  baseFails: boolean;
  /** These worktrees failed on the same tree that had passed in their own folders. */
  passInPlace: string[];
}

/** Gives the command for the tree that lands: one that a step brings with it, if that is trusted, or the project's. */
export async function landingCheck(repository: Repository, { steps }: Landing): Promise<string | undefined> {
  const own = repository.settings.converge?.testCommand;
  const brought = await Promise.all(
    steps.map(({ worktree, evidence }) => testCommandOf(repository, worktree, evidence.files).catch(() => undefined)),
  );
  const changed = brought.filter((command) => command !== own);
  return [own, ...changed].findLast((command) => isTrustedCheck(repository.project, command));
}

/** Runs the set-up and then the check in a new checkout of a landing, which is prepared as a worktree would be. */
async function runInScratch(
  repository: Repository,
  landing: Landing,
  command: string,
  options: CheckOptions,
): Promise<Run> {
  const { host, git, project, settings } = repository;
  if (settings.setup) requireTrust(project, [{ key: "setup", command: settings.setup }]);
  using _lock = await lock(projectFile(project, "queue.lock"), options.onWait);
  const path = projectCache(host, project, SCRATCH_NAME);
  const scratch: Isolated = { project, name: SCRATCH_NAME, path, port: scratchPortBlock(host, project) };
  const clear = async (): Promise<void> => {
    rmSync(path, { recursive: true, force: true, maxRetries: 3 });
    using _list = await lockWorktrees(host);
    await git.run(["worktree", "remove", "--force", "--force", path]);
  };
  // A kill leaves the last one behind.
  await clear();
  try {
    makePrivateDir(cacheFolder(host, scratch));
    {
      using _list = await lockWorktrees(host);
      await git.text(["worktree", "add", "--quiet", "--no-checkout", "--detach", path, landing.to]);
    }
    await git.at(path).text(["reset", "--quiet", "--hard"]);
    const lenders = [project.root, ...landing.steps.map(({ worktree }) => worktree.path)];
    await lendSubmodules(repository, path, landing.to, lenders);
    await copyIncluded(repository, path);
    const setup = settings.setup ? await runTimed(repository, scratch, settings.setup, options) : undefined;
    return setup?.passed === false ? { ...setup, command } : await runTimed(repository, scratch, command, options);
  } finally {
    await clear();
  }
}

/**
 * A `Queue` tests each tree at most once. It relies on an earlier landing's pass, and gives a failure another run. A
 * pass in a worktree's own folder does not count, since it may rest on an ignored file that will not land.
 */
class Queue {
  readonly passInPlace = new Set<string>();
  private readonly runs = new Map<string, Run>();

  constructor(
    private readonly repository: Repository,
    private readonly options: QueueOptions,
  ) {}

  async passes(landing: Landing): Promise<boolean> {
    const { repository, options } = this;
    const command = await landingCheck(repository, landing);
    if (command === undefined) return true;
    const tree = await repository.git.text(["rev-parse", `${landing.to}^{tree}`]);
    if (landing.steps.some(({ worktree }) => isPassOf(lastCheck(worktree, "merged"), command, tree))) return true;
    let run = this.runs.get(tree);
    if (!run) {
      options.onStart?.(combinationOf(landing));
      run = await runInScratch(repository, landing, command, options);
      this.runs.set(tree, run);
    }
    const last = landing.steps.at(-1)?.worktree;
    if (last) saveCheck(last, { ...run, tree }, "merged");
    if (last && !run.passed && isPassOf(lastCheck(last), command, tree)) this.passInPlace.add(last.name);
    return run.passed;
  }
}

/**
 * Gives as much of a landing as passes the check. All of it is tried first, which is one run. If that fails, each
 * worktree is tried in turn on top of those that have passed.
 */
export async function testLanding(repository: Repository, planned: Landing, options: QueueOptions): Promise<Tested> {
  const queue = new Queue(repository, options);
  if (planned.steps.length === 0 || (await queue.passes(planned)))
    return { ...planned, baseFails: false, passInPlace: [] };
  const bare: Landing = { ...planned, to: planned.from, steps: [], leftOut: [] };
  let landing = bare;
  for (const candidate of [...planned.steps, ...planned.leftOut]) {
    const longer = await withStep(repository, landing, candidate);
    const isAlone = longer.to === candidate.evidence.head;
    if (longer.steps.length === landing.steps.length || (await queue.passes(longer))) landing = longer;
    else landing = without(landing, candidate, { kind: isAlone ? "fails" : "failsMerged" });
  }
  const baseFails = landing.steps.length === 0 && !(await queue.passes(bare));
  return { ...landing, baseFails, passInPlace: [...queue.passInPlace] };
}

export function refuseUnchecked({ settings }: Repository): void {
  if (settings.converge?.requireCheck)
    throw new CwError("this project requires its check", "leave out --no-check, or switch off converge.requireCheck");
}
