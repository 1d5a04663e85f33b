// These functions ask the system about other processes. Linux answers from /proc, and macOS through lsof.
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { isAlive } from "./drafts";
import { attempt } from "./errors";

/** A process id is used again, so a record of a process also says when it started or, failing that, when it was seen. */
export interface ProcessMark {
  pid: number;
  /** Linux counts the start in clock ticks since the machine came up. */
  ticks?: string;
  seen: number;
}

export interface OpenFiles {
  pid: number;
  cwd?: string;
  terminal?: string;
  /** The paths include the program itself. */
  paths: string[];
}

const BOOT_SLACK_MS = 5000;
const OWNER_WRITES = 0o200;
const TERMINAL = /^\/dev\/(?:pts\/\d+|tty\w+)$/;
const LSOF_TIMEOUT_MS = 2000;

const linkAt = (path: string): string | undefined => attempt(() => readlinkSync(path));

function statusOf(pid: number): { parent: number; leader: number; ticks?: string } | undefined {
  // The program's name comes first, in brackets, and may itself hold spaces and brackets.
  const fields = attempt(() => readFileSync(`/proc/${pid}/stat`, "utf8"))
    ?.replace(/^.*\) /s, "")
    .split(" ");
  return fields && { parent: Number(fields[1]), leader: Number(fields[3]), ticks: fields[19] };
}

export function markProcess(pid: number): ProcessMark {
  return { pid, ticks: statusOf(pid)?.ticks, seen: Date.now() };
}

export function isBeforeBoot(time: number): boolean {
  return time < Date.now() - require("node:os").uptime() * 1000 - BOOT_SLACK_MS;
}

export function isStillRunning({ pid, ticks, seen }: ProcessMark): boolean {
  if (!(Number.isInteger(pid) && pid > 0 && isAlive(pid))) return false;
  const now = ticks && statusOf(pid)?.ticks;
  return now ? now === ticks : !isBeforeBoot(seen);
}

/** Names the terminal that a process reads, such as `pts/3`. Only Linux says so without another program being run. */
export function terminalOf(pid: number): string | undefined {
  return terminalName(linkAt(`/proc/${pid}/fd/0`));
}

function terminalName(path = ""): string | undefined {
  return TERMINAL.test(path) ? path.slice("/dev/".length) : undefined;
}

/** Gives the process that lasts as long as another's terminal does, which is usually the shell that it opened with. */
export function shellOf(pid: number): number | undefined {
  const status = statusOf(pid);
  if (!status) return pid === process.pid ? process.ppid : undefined;
  return status.leader === pid ? status.parent : status.leader;
}

function otherProcesses(): number[] {
  return (attempt(() => readdirSync("/proc")) ?? []).map(Number).filter((pid) => pid > 0 && pid !== process.pid);
}

function descriptorsOf(pid: number): string[] {
  return (attempt(() => readdirSync(`/proc/${pid}/fd`)) ?? []).map((fd) => `/proc/${pid}/fd/${fd}`);
}

/** Gives the files of one kind that any process has open for writing. It looks at every open file, on Linux alone. */
export function writersOf(extension: string): Map<string, number> {
  const writers = new Map<string, number>();
  for (const pid of otherProcesses()) {
    for (const link of descriptorsOf(pid)) {
      const path = linkAt(link);
      if (path?.endsWith(extension) && (attempt(() => lstatSync(link).mode) ?? 0) & OWNER_WRITES)
        writers.set(path, pid);
    }
  }
  return writers;
}

/** lsof prints a field on each line, behind its letter: p for a process, then f and n for each file and its name. */
export function askLsof(lsof: string, program: string): OpenFiles[] {
  const cmd = [lsof, "-w", "-n", "-P", "-c", program, "-Fpfn"];
  const output = attempt(() => Bun.spawnSync(cmd, { env: { LC_ALL: "en_US.UTF-8" }, timeout: LSOF_TIMEOUT_MS }).stdout);
  return `\n${output ?? ""}`
    .split("\np")
    .slice(1)
    .map((block) => {
      const files = [...block.matchAll(/^f(.*)\nn(.*)$/gm)];
      const at = (descriptor: string): string | undefined => files.find((file) => file[1] === descriptor)?.[2];
      const paths = files.map(([, , path = ""]) => path);
      return { pid: Number.parseInt(block, 10), cwd: at("cwd"), terminal: terminalName(at("0")), paths };
    });
}

/** Gives what each process has open whose program's name starts with `program`. */
export function filesOpenIn(program: string): OpenFiles[] {
  if (process.platform === "darwin") return askLsof("/usr/sbin/lsof", program);
  return otherProcesses()
    .filter((pid) => attempt(() => readFileSync(`/proc/${pid}/comm`, "utf8"))?.startsWith(program))
    .map((pid) => ({
      pid,
      cwd: linkAt(`/proc/${pid}/cwd`),
      terminal: terminalOf(pid),
      paths: [`/proc/${pid}/exe`, ...descriptorsOf(pid)].flatMap((link) => linkAt(link) ?? []),
    }));
}
