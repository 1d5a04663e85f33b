// cw writes under a hidden name first, and a kill leaves that draft behind with whatever it holds. So a draft's name
// says which process on which machine made it, and the next cw to write in its folder removes it once that has ended.
import { mkdirSync, readdirSync, readFileSync, readlinkSync, renameSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { attempt, errorCode } from "./errors";

const DRAFT = /^\..*\.cw-(\w+)-(\d+)-\w*\.tmp$/s;
/** cw 0.1.0 put no machine in a draft's name, so these paths, which can only be its own, go once they have lain idle. */
const UNSIGNED_DRAFTS = [
  /\/(handoffs\/\..+\.md|sessions\/\..+\.jsonl\.zst|\.qa\.jsonl)\.\d+\.tmp$/,
  /\/(\.\.?new-\d+-(cw|crossweave)(\.exe)?(\.\d+\.tmp)?|\.cw-\d+\.old)$/,
  /\/imported\/v1\/\.incoming$/,
];
const IDLE_MS = 3600e3;

const sweptFolders = new Set<string>();
let ownMachine: string | undefined;

/** Clearing up is never a reason for a command to fail, and what stays is tried again by the next one. */
function remove(path: string): void {
  attempt(() => rmSync(path, { recursive: true, force: true, maxRetries: 3 }));
}

/** A pid means something only on one machine and in one container. node:os would add 1 ms to each listing and hook. */
function machineMark(): string {
  const facts = (): unknown[] => [
    attempt(() => statSync(process.env.HOME ?? process.env.USERPROFILE ?? "/").ino),
    attempt(() => readFileSync("/proc/sys/kernel/hostname", "utf8")),
    attempt(() => readlinkSync("/proc/self/ns/pid")),
  ];
  ownMachine ??= Bun.hash.crc32(facts().join()).toString(36);
  return ownMachine;
}

export function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
  // In a container, nothing may ever collect an orphan that has ended.
  return !attempt(() => readFileSync(`/proc/${pid}/stat`, "utf8"))?.includes(") Z ");
}

function isAbandoned(path: string): boolean {
  const [, machine, pid] = DRAFT.exec(basename(path)) ?? [];
  if (machine) return machine === machineMark() && !isAlive(Number(pid));
  if (!UNSIGNED_DRAFTS.some((pattern) => pattern.test(path.replaceAll(sep, "/")))) return false;
  return Date.now() - (attempt(() => statSync(path).mtimeMs) ?? Date.now()) > IDLE_MS;
}

/** Removes a folder's abandoned drafts. A process looks at each folder once, however many files it writes there. */
export function sweepDrafts(folder: string): void {
  if (sweptFolders.has(folder)) return;
  sweptFolders.add(folder);
  for (const name of attempt(() => readdirSync(folder)) ?? []) {
    if (name.startsWith(".") && isAbandoned(join(folder, name))) remove(join(folder, name));
  }
}

/**
 * A `Draft` is a hidden name for a file or folder that is being made. Declare it with `using`, which removes it if it
 * is unfinished.
 */
export class Draft {
  readonly path: string;
  private finished = false;

  constructor(private readonly target: string) {
    const folder = dirname(target);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    sweepDrafts(folder);
    const unique = Math.random().toString(36).slice(2, 8);
    this.path = join(folder, `.${basename(target).slice(0, 40)}.cw-${machineMark()}-${process.pid}-${unique}.tmp`);
  }

  /** Gives the draft its real name, in one step. */
  finish(): void {
    renameSync(this.path, this.target);
    this.finished = true;
  }

  [Symbol.dispose](): void {
    if (!this.finished) remove(this.path);
  }
}

/** Makes a private folder inside `parent`, which lasts until the end of its `using` block. */
export function scratchFolder(parent: string): { path: string } & Disposable {
  const draft = new Draft(join(parent, "scratch"));
  mkdirSync(draft.path, { mode: 0o700 });
  return draft;
}
