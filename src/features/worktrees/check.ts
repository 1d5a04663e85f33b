import { CwError } from "../../platform/errors";
import { statOf } from "../../platform/files";
import type { Host } from "../../platform/host";
import { lock, tryLock } from "../../platform/lock";
import { type Launch, shellLine, spawnOptions } from "../../platform/process";
import { sanitize } from "../../session/text";
import { UNTRACKED, uncommitted, workingTree } from "./changes";
import { converge, type Evidence } from "./converge";
import { type Isolated, isolationEnvironment } from "./isolation";
import { type Footprint, footprintOf } from "./overlap";
import { type Repository, requireFolder } from "./repository";
import { SETTINGS_FILE } from "./settings";
import { stateFile, type Worktree } from "./store";
import { requireTrust, TEST_COMMAND } from "./trust";
import { type CheckRecord, saveCheck, testCommandOf, type Verdict, verdictOn } from "./verdict";

const DEFAULT_TIMEOUT_SECONDS = 1800;
const KEPT_OUTPUT = 8 << 10;
const DRAIN_MS = 500;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** The user has stopped a check, and so wants no other one started. */
export class Interruption extends CwError {}

export interface CheckOptions {
  onOutput?(text: string): void;
  /** Another check of this worktree has to end first. */
  onWait?(): void;
}

type Outcome = Pick<CheckRecord, "exitCode" | "timedOut" | "output">;
export type Run = Omit<CheckRecord, "tree">;

/** Runs a command in a process group of its own, which ends with it, so that no test server is left holding a port. */
async function runToEnd(host: Host, launch: Launch, seconds: number, { onOutput }: CheckOptions): Promise<Outcome> {
  const grouped = host.platform !== "win32";
  const child = Bun.spawn({ ...spawnOptions(host, launch), stdio: ["ignore", "pipe", "pipe"], detached: grouped });
  let endedBy: "timeout" | "signal" | undefined;
  const end = (cause?: typeof endedBy): void => {
    endedBy ??= cause;
    try {
      process.kill(grouped ? -child.pid : child.pid, "SIGKILL");
    } catch {
      // Nothing of it is left.
    }
  };
  const interrupt = (): void => end("signal");
  const timer = setTimeout(() => end("timeout"), seconds * 1000);
  for (const signal of SIGNALS) process.on(signal, interrupt);

  let output = "";
  const readers = [child.stdout, child.stderr].map((stream) => stream.getReader());
  const drained = readers.map(async (reader) => {
    const decoder = new TextDecoder();
    for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
      const text = decoder.decode(piece.value, { stream: true });
      // More is held than is kept, so that a key which the cut would split is still masked.
      output = (output + text).slice(-2 * KEPT_OUTPUT);
      onOutput?.(text);
    }
  });
  const exitCode = await child.exited;
  clearTimeout(timer);
  for (const signal of SIGNALS) process.off(signal, interrupt);
  if (grouped) end();
  // A daemon that left the group may hold the pipes for ever.
  const giveUp = setTimeout(() => Promise.all(readers.map((reader) => reader.cancel())), DRAIN_MS);
  await Promise.all(drained);
  clearTimeout(giveUp);
  if (endedBy === "signal") throw new Interruption("the check was interrupted, and gave no verdict");
  return { exitCode, timedOut: endedBy === "timeout", output: sanitize(output).slice(-KEPT_OUTPUT) };
}

/** Runs one of the repository's commands in a checkout, within the time that a check is allowed. */
export async function runTimed(
  { host, settings }: Repository,
  place: Isolated,
  command: string,
  options: CheckOptions,
): Promise<Run> {
  const launch = shellLine(host, command, { cwd: place.path, env: isolationEnvironment(host, place, settings) });
  const started = Date.now();
  const outcome = await runToEnd(host, launch, settings.converge?.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS, options);
  const finished = Date.now();
  return { passed: outcome.exitCode === 0, command, finished, milliseconds: finished - started, ...outcome };
}

export function isBeingChecked(worktree: Worktree): boolean {
  const path = stateFile(worktree, "check.lock");
  if (!statOf(path)) return false;
  using held = tryLock(path);
  return !held;
}

/** Gives the verdict on a worktree's files as they are now, committed or not. */
export function currentVerdict(repository: Repository, footprint: Footprint): Promise<Verdict> | Verdict {
  const { worktree, changes, touched, check } = footprint;
  if (changes.length === 0) return check;
  return verdictOn(repository, worktree, touched, () => workingTree(repository, worktree, changes));
}

/** Throws for a worktree that has lost its folder or its base. */
export async function readFootprint(
  repository: Repository,
  worktree: Worktree,
): Promise<Footprint & { evidence: Evidence }> {
  requireFolder(worktree);
  const { name, base } = worktree;
  const standing = (await converge(repository)).standings.find((each) => each.worktree.name === name);
  if (standing?.evidence) return { ...(await footprintOf(repository, standing)), evidence: standing.evidence };
  const [obstacle] = standing?.obstacles ?? [];
  if (obstacle?.kind === "baseGone")
    throw new CwError(`the base branch of ${name}, ${base}, is gone`, `cw work update ${name} --base names another`);
  throw new CwError(obstacle?.name ?? `git no longer knows ${worktree.path} as a checkout`);
}

/** Runs the test command in a worktree, and records the verdict against the tree that it ran on. */
export async function runCheck(
  repository: Repository,
  worktree: Worktree,
  options: CheckOptions = {},
): Promise<CheckRecord> {
  const { project, settings } = repository;
  using _lock = await lock(stateFile(worktree, "check.lock"), options.onWait);
  const { changes, touched } = await readFootprint(repository, worktree);
  const command = await testCommandOf(repository, worktree, touched);
  if (!command) {
    throw new CwError(
      `${project.name} has no test command`,
      `put {"converge": {"testCommand": "npm test"}} in its ${SETTINGS_FILE}, then run cw config trust`,
    );
  }
  const source = command === settings.converge?.testCommand ? project.root : worktree.path;
  requireTrust(project, [{ key: TEST_COMMAND, command }], source);

  const tree = await workingTree(repository, worktree, changes);
  const run = await runTimed(repository, worktree, command, options);

  // A file that the run left behind, such as a report, was not part of what it tested.
  const before = new Set(changes.map(({ path }) => path));
  const after = (await uncommitted(repository, worktree)).filter(
    ({ code, path }) => code !== UNTRACKED || before.has(path),
  );
  const held = tree === (await workingTree(repository, worktree, after));
  const record = { ...run, tree: held ? tree : null };
  saveCheck(worktree, record);
  return record;
}
