// Moves a base branch, with the checkout that is on it, so that a kill at any point can be recovered from.

import { rmSync } from "node:fs";
import { uptime } from "node:os";
import { join } from "node:path";
import { isAlive, scratchFolder } from "../../platform/drafts";
import { CwError, describeError } from "../../platform/errors";
import { type Git, gitFailure, nulSeparated } from "../../platform/git";
import { VersionedRecord } from "../../platform/versioned";
import { entryAt } from "./changes";
import type { Repository } from "./repository";
import { projectFile } from "./store";
import { diffTrees, removeFile } from "./tree-diff";

interface Move {
  base: string;
  from: string;
  to: string;
  checkout?: string;
}

/** On disk from just before git starts until it has ended. */
interface Journal extends Move {
  started: number;
  pid?: number;
}

const JOURNAL = new VersionedRecord<Journal>(1, ({ base, from, to }) => base && from && to);

/** `KILLED` is the exit code after SIGKILL. When git is ended in any other way, it removes its own locks. */
const KILLED = 137;
const PATIENCE_MS = 30_000;
/** A lock made later than this after the landing began is someone else's. */
const LONGEST_LANDING_MS = 120_000;
/** File systems round times, some to two seconds. */
const CLOCK_SLACK_MS = 2000;
/** The kernel stamps files by a clock that lags up to one tick, and git may write its first file sooner than that. */
const CLOCK_TICK_MS = 20;

function journalPath({ project }: Repository): string {
  return projectFile(project, "landing.json");
}

/** One detached git process makes the whole move, so that it finishes even when cw is killed. */
export async function moveBase(repository: Repository, move: Move, reason: string): Promise<void> {
  const { base, from, to, checkout } = move;
  const git = repository.git.at(checkout ?? repository.project.root).with({ GIT_REFLOG_ACTION: reason });
  const held = (await lockFiles(git, base)).find((path) => entryAt(path));
  if (held) throw new CwError(`another git is at work here (${held} exists)`, "nothing was changed; try again");
  const args = checkout
    ? ["merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", to]
    : ["update-ref", "-m", reason, `refs/heads/${base}`, to, from];
  const journal: Journal = { ...move, started: Date.now() };
  JOURNAL.write(journalPath(repository), journal);
  const result = await git.run(args, {
    detached: (pid) => JOURNAL.write(journalPath(repository), { ...journal, pid }),
  });
  if (result.exitCode === 0) return rmSync(journalPath(repository));
  await recoverLanding(repository, { killed: result.exitCode === KILLED });
  const tip = await git.resolve(`refs/heads/${base}`);
  if (tip === to) return;
  const cause = tip === from ? describeError(gitFailure(args, result)) : `${base} has moved since the trial merge`;
  throw new CwError(cause, "nothing was landed");
}

function isRunning({ pid, started }: Journal): boolean {
  return pid !== undefined && started >= Date.now() - uptime() * 1000 - CLOCK_SLACK_MS && isAlive(pid);
}

async function lockFiles(git: Git, base: string): Promise<string[]> {
  const locked = ["index", "HEAD", "ORIG_HEAD", `refs/heads/${base}`].flatMap((name) => ["--git-path", name]);
  return (await git.text(["rev-parse", "--path-format=absolute", ...locked])).split("\n").map((path) => `${path}.lock`);
}

/** Takes back the files that git had got to. One that holds anything else has been edited since, and is left alone. */
async function rollBack(repository: Repository, git: Git, { from, to, started }: Journal): Promise<boolean> {
  using scratch = scratchFolder(projectFile(repository.project));
  const landed = git.with({ GIT_INDEX_FILE: join(scratch.path, "index") });
  await landed.text(["read-tree", to]);
  await landed.run(["update-index", "-q", "--refresh"]);
  const unlike = new Set(await landed.list(["diff-files", "--name-only", "-z"]));
  const reached = (await diffTrees(git, from, to)).filter(({ path, action }) => {
    const found = entryAt(git.cwd, path);
    if (!found || found.isDirectory()) return true;
    // A file that was there before the landing is what made git refuse it.
    if (found.ctimeMs < started - (action === "create" ? CLOCK_TICK_MS : CLOCK_SLACK_MS)) return false;
    return action !== "delete" && (!unlike.has(path) || found.size === 0);
  });
  const created = reached.filter(({ action }) => action === "create").map(({ path }) => path);
  const others = reached.filter(({ action }) => action !== "create").map(({ path }) => path);
  for (const path of created) if (entryAt(git.cwd, path)?.isDirectory() === false) removeFile(git.cwd, path);
  await git.text(["update-index", "--force-remove", "-z", "--stdin"], { input: nulSeparated(created) });
  // Restoring a file deletes any folder that stands in its place, with whatever someone has put there.
  const restorable = others.filter((path) => !entryAt(git.cwd, path)?.isDirectory());
  if (restorable.length > 0) {
    const paths = ["--pathspec-from-file=-", "--pathspec-file-nul"];
    await git.text(["--literal-pathspecs", "restore", "--staged", "--worktree", "--source=HEAD", ...paths], {
      input: nulSeparated(restorable),
    });
  }
  return reached.length > 0;
}

/**
 * Clears up after a landing that was cut short, and gives the checkout if files had to be put back there. The branch
 * moves last, so the landing either happened in full or is undone. The caller holds the landing lock.
 */
export async function recoverLanding(repository: Repository, { killed = true } = {}): Promise<string | undefined> {
  const journal = JOURNAL.read(journalPath(repository));
  if (!journal) return undefined;
  for (const deadline = Date.now() + PATIENCE_MS; isRunning(journal); await Bun.sleep(50)) {
    if (Date.now() > deadline) throw new CwError(`git (pid ${journal.pid}) is still landing`, "wait for it to end");
  }
  const { base, to, started } = journal;
  const checkout = journal.checkout && entryAt(journal.checkout) ? journal.checkout : undefined;
  const git = repository.git.at(checkout ?? repository.project.root);
  const finished = (await git.run(["merge-base", "--is-ancestor", to, `refs/heads/${base}`])).exitCode === 0;
  for (const path of killed && !finished ? await lockFiles(git, base) : []) {
    const age = (entryAt(path)?.mtimeMs ?? 0) - started;
    if (age > -CLOCK_SLACK_MS && age < LONGEST_LANDING_MS) rmSync(path);
  }
  const untouched = checkout && !finished && (await git.resolve("HEAD")) === journal.from;
  const rolledBack = untouched && (await rollBack(repository, git, journal));
  rmSync(journalPath(repository));
  return rolledBack ? checkout : undefined;
}
