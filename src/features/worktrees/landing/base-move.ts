// This moves a branch, with the checkout that is on it, so that a kill or a full disk can be recovered from.

import { readFileSync, readlinkSync, rmSync } from "node:fs";
import { uptime } from "node:os";
import { join } from "node:path";
import { isAlive } from "../../../platform/drafts";
import { CwError, describeError, unlessUnwritable } from "../../../platform/errors";
import { type Git, gitFailure, nulSeparated } from "../../../platform/git";
import { lock } from "../../../platform/lock";
import { VersionedRecord } from "../../../platform/versioned";
import { CLOCK_TICK_MS, entryAt } from "../changes";
import type { Repository } from "../repository";
import { projectFile } from "../store";
import { diffTrees, type FileChange, removeFile } from "../tree-diff";
import { mapInTurn } from "../trials";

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

type Span = Pick<Journal, "from" | "to" | "started">;

const JOURNAL = new VersionedRecord<Journal>(1, ({ base, from, to }) => base && from && to);

/** `KILLED` is the exit code after SIGKILL. When git is ended in any other way, it removes its own locks. */
const KILLED = 137;
const PATIENCE_MS = 30_000;
/** A lock made later than this after the landing began is someone else's. */
const LONGEST_LANDING_MS = 120_000;
/** File systems round times, some to two seconds. */
const CLOCK_SLACK_MS = 2000;
/** A full disk ends a file where one of its blocks ends. */
const BLOCK_BYTES = 512;

export const TRY_AGAIN = "nothing was changed; see that the disk has room, and try again";

function journalPath({ project }: Repository): string {
  return projectFile(project, "landing.json");
}

export function lockLanding({ project }: Repository): Promise<Disposable> {
  return lock(projectFile(project, "landing.lock"));
}

/** Tells whether a landing is under way, or was cut short and has yet to be repaired. */
export function hasUnfinishedLanding(repository: Repository): boolean {
  return entryAt(journalPath(repository)) !== undefined;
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
    detached: (pid) => unlessUnwritable(() => JOURNAL.write(journalPath(repository), { ...journal, pid })),
  });
  if (result.exitCode === 0) return rmSync(journalPath(repository));
  await recoverLanding(repository, { killed: result.exitCode === KILLED });
  const tip = await git.resolve(`refs/heads/${base}`);
  if (tip === to) return;
  const cause = tip === from ? describeError(gitFailure(args, result)) : `${base} has moved since the trial merge`;
  throw new CwError(cause, TRY_AGAIN);
}

function isRunning({ pid, started }: Journal): boolean {
  return pid !== undefined && started >= Date.now() - uptime() * 1000 - CLOCK_SLACK_MS && isAlive(pid);
}

async function lockFiles(git: Git, base: string): Promise<string[]> {
  const locked = ["index", "HEAD", "ORIG_HEAD", `refs/heads/${base}`].flatMap((name) => ["--git-path", name]);
  return (await git.text(["rev-parse", "--path-format=absolute", ...locked])).split("\n").map((path) => `${path}.lock`);
}

/** Tells whether a file is all or the start of what git was writing. One that a person shortened ends with a line. */
function isWrittenBy(found: Buffer, whole: Buffer | undefined): boolean {
  if (!whole?.subarray(0, found.length).equals(found)) return false;
  return found.length === whole.length || found.length % BLOCK_BYTES === 0 || found.at(-1) !== "\n".charCodeAt(0);
}

/** Tells whether git had got to a file, in the landing or in an attempt to take it back. It writes nothing to disk. */
async function wasReached(git: Git, { from, to, started }: Span, { path, action }: FileChange): Promise<boolean> {
  const entry = entryAt(git.cwd, path);
  if (!entry || entry.isDirectory()) return true;
  // A file that was there before the landing is what made git refuse it.
  if (entry.ctimeMs < started - (action === "create" ? CLOCK_TICK_MS : CLOCK_SLACK_MS)) return false;
  const file = join(git.cwd, path);
  const found = entry.isSymbolicLink() ? readlinkSync(file, "buffer") : readFileSync(file);
  const at = (commit: string): Promise<Buffer | undefined> => git.bytes(["cat-file", "--filters", `${commit}:${path}`]);
  if (found.length === 0 || isWrittenBy(found, await at(to))) return true;
  const before = await at(from);
  return found.length !== before?.length && isWrittenBy(found, before);
}

/** Takes back the files that git had got to. One that holds anything else has been edited since, and is left alone. */
export async function rollBack(git: Git, journal: Span): Promise<boolean> {
  const changes = await diffTrees(git, journal.from, journal.to);
  const verdicts = await mapInTurn(changes, (change) => wasReached(git, journal, change));
  const reached = changes.filter((_, at) => verdicts[at]);
  const created = reached.filter(({ action }) => action === "create").map(({ path }) => path);
  const others = reached.filter(({ action }) => action !== "create").map(({ path }) => path);
  // Every one of them goes before anything is written, which on a full disk makes the room.
  for (const { path, action } of reached) {
    if (entryAt(git.cwd, path)?.isDirectory() !== false) continue;
    if (action === "create") removeFile(git.cwd, path);
    else rmSync(join(git.cwd, path));
  }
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
  const rolledBack =
    untouched &&
    (await rollBack(git, journal).catch((error: unknown) => {
      throw new CwError(
        `a landing stopped part way, and its files in ${checkout} could not be put back (${describeError(error)})`,
        "do not commit them; free some disk space, and cw land repairs them",
      );
    }));
  rmSync(journalPath(repository));
  return rolledBack ? checkout : undefined;
}
