// Ways to make the machine fail under the compiled binary. Each gives the words to put before its command line.
import { readdirSync, readlinkSync } from "node:fs";
import { Random } from "../../scripts/made-up/random";
import { binary } from "../support/binary";
import type { RunOptions, TempHome } from "../support/home";
import { until } from "../support/until";

/** `FAULT_SEED=7 FAULT_ROUNDS=20 npm test -- test/faults` looks further than the suite does. */
export const ROUNDS = Number(process.env.FAULT_ROUNDS ?? 1);
export const TIMEOUT_MS = 300_000 * ROUNDS;

/** A sequence for each name, so that a test draws the same numbers whichever others run. */
export const seeded = (name: string) => new Random(Bun.hash.crc32(name, Number(process.env.FAULT_SEED ?? 1)));

function works(argv: string[], skipped: string) {
  const can = process.platform === "linux" && Bun.which(argv[0]) && Bun.spawnSync(argv).success;
  if (!can) console.warn(`${argv[0]} cannot be used here, so the tests ${skipped} are skipped`);
  return Boolean(can);
}

export const canKill = works(["strace", "-o", "/dev/null", "true"], "that kill cw at chosen points");
export const canMount = works(["unshare", "-rm", "mount", "-t", "tmpfs", "none", "/srv"], "on disks of their own");

function worksIn(folder: string, pid: string) {
  try {
    return readlinkSync(`/proc/${pid}/cwd`).startsWith(folder);
  } catch {
    return false;
  }
}

/** Runs cw under a wrapper. After a kill it also waits for any git that cw had started. */
export async function runUnder(
  home: TempHome,
  wrapper: string[],
  args: string[],
  options: RunOptions & { program?: string } = {},
) {
  const child = Bun.spawn([Bun.which(wrapper[0]), ...wrapper.slice(1), options.program ?? binary(), ...args], {
    cwd: options.cwd ?? home.dir,
    env: { ...home.env, ...options.env },
    stdin: Buffer.from(options.input ?? ""),
    stderr: "pipe",
  });
  const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  if (child.signalCode) await until(() => !readdirSync("/proc").some((pid) => worksIn(home.dir, pid)));
  return { stdout, stderr, code, signal: child.signalCode };
}

/** The system calls that are steps of a change on disk. Each kind goes by several names, not all on every processor. */
export const STEPS = ["rename,renameat,renameat2", "fsync,fdatasync", "unlink,unlinkat", "mkdir,mkdirat"];
export const WRITES = "write,pwrite64,ftruncate";

const optional = (calls: string) => calls.replaceAll(/\w+/g, "?$&");

/** Writes a line to `log` for each of some calls. */
export const logging = (calls: string, log: string) => ["strace", "-qq", "-o", log, "-e", `trace=${optional(calls)}`];

/** Kills cw as it enters its Nth call of one kind. */
export const killedAt = (calls: string, nth: number) => [
  ...logging(calls, "/dev/null"),
  ...["-e", `inject=${optional(calls)}:signal=KILL:when=${nth}`],
];

/** Runs shell lines in a private mount namespace, with cw's command line as "$@". */
export const withMounts = (script: string, namespaces = "") => [
  "unshare",
  `-rm${namespaces}`,
  "sh",
  "-ec",
  script,
  "sh",
];

/** The home is on a disk with only so many pages left. What cw leaves there is the home afterwards. */
export const fullDisk = (freePages: number, scratch: string) =>
  withMounts(`
    own=$PATH; PATH=/usr/bin:/bin
    mount --bind "$HOME" "${scratch}"
    mount -t tmpfs -o size=8m none "$HOME"
    cp -a "${scratch}/." "$HOME"
    cd "$(pwd -P)"
    cat /dev/zero > "$HOME/.filler" 2> /dev/null || true
    truncate -s -${freePages * 4096} "$HOME/.filler"
    code=0; PATH=$own "$@" || code=$?
    rm "$HOME/.filler"
    find "${scratch}" -mindepth 1 -delete
    cp -a "$HOME/." "${scratch}"
    exit $code`);

export const readOnlyDisk = withMounts('mount --bind -o ro "$HOME" "$HOME"; cd "$(pwd -P)"; exec "$@"');

/** In a user namespace with no mapping, even root is held to a file's permissions. */
export const unwritableFiles = [
  ...["sh", "-c", 'chmod -R a-w "$HOME"; unshare -U "$@"; code=$?; chmod -R u+w "$HOME"; exit $code', "sh"],
];
