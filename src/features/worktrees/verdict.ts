import { VersionedRecord } from "../../platform/versioned";
import type { Repository } from "./repository";
import { readSettings, SETTINGS_FILE } from "./settings";
import { stateFile, type Worktree } from "./store";

export interface CheckRecord {
  passed: boolean;
  exitCode: number;
  timedOut: boolean;
  command: string;
  /** `tree` is the tree that was tested. Null when its files changed during the run. */
  tree: string | null;
  finished: number;
  milliseconds: number;
  /** `output` is the end of what it printed, masked. */
  output: string;
}

/** A verdict is `stale` once the files or the command differ from those that it was given on. */
export type Verdict = "none" | "passed" | "failed" | "stale";

const CHECK = new VersionedRecord<CheckRecord>(1, ({ command }) => command !== undefined);

/** `cw check` tests a worktree's own files, and `cw land` tests their merge with the base. */
const RECORDS = { own: "check.json", merged: "merged-check.json" };

type Tested = keyof typeof RECORDS;

export function lastCheck(worktree: Worktree, tested: Tested = "own"): CheckRecord | undefined {
  return CHECK.read(stateFile(worktree, RECORDS[tested]));
}

export function saveCheck(worktree: Worktree, record: CheckRecord, tested: Tested = "own"): void {
  CHECK.write(stateFile(worktree, RECORDS[tested]), record);
}

export function isPassOf(record: CheckRecord | undefined, command: string, tree: string): boolean {
  return record?.tree === tree && record.command === command && record.passed;
}

/** Gives the newest run of a command on a tree, of those that a worktree has on record. */
function recordedRun(worktree: Worktree, command: string, tree: string): CheckRecord | undefined {
  return [lastCheck(worktree, "own"), lastCheck(worktree, "merged")]
    .filter((record): record is CheckRecord => record?.tree === tree && record.command === command)
    .sort((a, b) => b.finished - a.finished)[0];
}

/** Gives the project's command, unless changing it is part of the worktree's own work. */
export async function testCommandOf(
  { settings }: Repository,
  worktree: Worktree,
  touched: string[],
): Promise<string | undefined> {
  const own = touched.includes(SETTINGS_FILE) ? (await readSettings(worktree.path)).converge?.testCommand : undefined;
  return own ?? settings.converge?.testCommand;
}

/** `tree` is asked for only when there is a verdict to hold against it. */
export async function verdictOn(
  repository: Repository,
  worktree: Worktree,
  touched: string[],
  tree: () => string | Promise<string>,
): Promise<Verdict> {
  const record = lastCheck(worktree);
  if (!record) return "none";
  // Settings that a worktree has broken name no command, and must not keep the other worktrees from being judged.
  const command = await testCommandOf(repository, worktree, touched).catch(() => undefined);
  if (record.command !== command || record.tree !== (await tree())) return "stale";
  return record.passed ? "passed" : "failed";
}

/** Tells whether a tree has been tested, and failed. `tree` is asked for only when some failure is on record. */
export async function isKnownToFail(
  worktree: Worktree,
  command: string,
  tree: () => Promise<string>,
): Promise<boolean> {
  const anyFailed = [lastCheck(worktree, "own"), lastCheck(worktree, "merged")].some((run) => run?.passed === false);
  return anyFailed && recordedRun(worktree, command, await tree())?.passed === false;
}
