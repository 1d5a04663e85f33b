import { rmSync } from "node:fs";
import { CwError, describeError, UsageError } from "../../../platform/errors";
import { readText } from "../../../platform/files";
import type { Host } from "../../../platform/host";
import { VersionedRecord } from "../../../platform/versioned";
import type { Repository } from "../repository";
import { allWorktrees, stateFile, type Worktree } from "../store";
import { diffTrees, type FileChange, patchBetween } from "../tree-diff";
import { lockCheckpoints, Snapshots } from "./snapshot";

const KEPT = 50;
const PRUNE_EVERY = 10;
const FILES_NAMED = 20;

export interface Checkpoint {
  /** Counts up from 1, and is never given out again. */
  number: number;
  kind: "turn-start" | "turn-end" | "manual" | "return-point";
  time: number;
  tool: string | null;
  /** The commit is null when the checkpoint was skipped, and `note` says why. */
  commit: string | null;
  /** `changed` is how many files differ from the checkpoint before. */
  changed: number;
  /** These are the first of those files. */
  files?: string[];
  note: string | null;
  /** The start of a turn has the beginning of its prompt, masked, with the id of the session that it was typed in. */
  prompt?: string;
  session?: string;
}

export type SavedCheckpoint = Checkpoint & { commit: string };
type Occasion = Pick<Checkpoint, "kind"> & Partial<Pick<Checkpoint, "time" | "tool" | "note" | "prompt" | "session">>;

const LOG = new VersionedRecord<{ checkpoints: Checkpoint[] }>(1, ({ checkpoints }) => Array.isArray(checkpoints));

/** Gives a worktree's checkpoints, oldest first. */
export function listCheckpoints(worktree: Worktree): Checkpoint[] {
  return LOG.read(stateFile(worktree, "checkpoints.json"))?.checkpoints ?? [];
}

function writeLog(worktree: Worktree, checkpoints: Checkpoint[]): void {
  LOG.write(stateFile(worktree, "checkpoints.json"), { checkpoints });
}

export function isSaved(checkpoint: Checkpoint): checkpoint is SavedCheckpoint {
  return checkpoint.commit !== null;
}

export function findCheckpoint(worktree: Worktree, typed: string): SavedCheckpoint {
  const hint = `cw checkpoint list ${worktree.name} shows them`;
  if (!/^#?\d+$/.test(typed)) throw new UsageError(`"${typed}" is not a checkpoint's number`, hint);
  const found = listCheckpoints(worktree).find(({ number }) => number === Number(typed.replace("#", "")));
  if (!found) throw new CwError(`${worktree.name} has no checkpoint ${typed}`, hint);
  if (!isSaved(found)) throw new CwError(`checkpoint ${found.number} was skipped (${found.note})`);
  return found;
}

/** Adds a snapshot to the log, or with no commit, a note of why there is none. */
export async function record(snapshots: Snapshots, commit: string | null, occasion: Occasion): Promise<Checkpoint> {
  const { git, worktree } = snapshots;
  const log = listCheckpoints(worktree);
  const number = (log.at(-1)?.number ?? 0) + 1;
  const previous = log.findLast(isSaved)?.commit;
  const paths = commit && previous ? (await diffTrees(git, previous, commit)).map(({ path }) => path) : [];
  if (commit) {
    // A kill can have left it, and the number with it.
    rmSync(stateFile(worktree, `checkpoints.git/refs/checkpoints/${number}.lock`), { force: true });
    await git.text(["update-ref", `refs/checkpoints/${number}`, commit]);
  }
  const { kind, time = Date.now(), tool = null, note = null, prompt, session } = occasion;
  const changes = { changed: paths.length, files: paths.slice(0, FILES_NAMED) };
  const checkpoint = { number, kind, time, tool, commit, ...changes, note, prompt, session };
  writeLog(worktree, [...log, checkpoint]);
  return checkpoint;
}

/** Keeps the newest 50. Skipped ones are counted apart, so that a run of them pushes out nothing of value. */
export async function dropOldest({ git, worktree }: Snapshots): Promise<void> {
  const log = listCheckpoints(worktree);
  const dropped = log.filter(isSaved).slice(0, -KEPT);
  const oldest = dropped.at(-1)?.number ?? 0;
  const notes = new Set(log.filter((checkpoint) => !isSaved(checkpoint)).slice(-KEPT));
  const kept = log.filter((checkpoint) => checkpoint.number > oldest && (checkpoint.commit || notes.has(checkpoint)));
  if (kept.length === log.length) return;
  writeLog(worktree, kept);
  const input = dropped.map(({ number }) => `delete refs/checkpoints/${number}\n`).join("");
  await git.text(["update-ref", "--stdin"], { input });
  if (dropped.some(({ number }) => number % PRUNE_EVERY === 0)) await git.text(["prune", "--expire=now"]);
}

/** Takes a checkpoint. One that cannot be taken is logged as skipped, with the reason. */
export async function saveCheckpoint(
  repository: Repository,
  worktree: Worktree,
  occasion: Occasion,
): Promise<Checkpoint> {
  using snapshots = await Snapshots.open(repository, worktree);
  const checkpoint = await snapshots.take().then(
    (commit) => record(snapshots, commit, occasion),
    (error: unknown) => record(snapshots, null, { ...occasion, note: describeError(error) }),
  );
  await dropOldest(snapshots);
  return checkpoint;
}

/** Gives what changed from a checkpoint to another, or to the files as they are now. */
export async function diffCheckpoint(
  repository: Repository,
  worktree: Worktree,
  from: SavedCheckpoint,
  to?: SavedCheckpoint,
): Promise<{ files: FileChange[]; patch: string }> {
  using snapshots = await Snapshots.open(repository, worktree);
  const ends = [from.commit, to?.commit ?? (await snapshots.take())] as const;
  const [files, patch] = await Promise.all([diffTrees(snapshots.git, ...ends), patchBetween(snapshots.git, ...ends)]);
  return { files, patch };
}

/** Erases the prompts that were typed in a session from every worktree's log. */
export async function forgetPrompts(host: Host, id: string): Promise<void> {
  for (const worktree of allWorktrees(host)) {
    if (!readText(stateFile(worktree, "checkpoints.json"))?.includes(JSON.stringify(id))) continue;
    using _lock = await lockCheckpoints(worktree);
    const erased = { prompt: undefined, session: undefined };
    writeLog(
      worktree,
      listCheckpoints(worktree).map((each) => (each.session === id ? { ...each, ...erased } : each)),
    );
  }
}
