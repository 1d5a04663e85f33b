import { CwError, UsageError } from "../../platform/errors";
import type { Host } from "../../platform/host";
import { debug } from "../../platform/log";
import { spawnOptions } from "../../platform/process";
import { oneLine } from "../../session/text";
import { cwCommand, NO_CW_EXIT, OUTPUT_MARK, SHELL_PROBE, type Shell, shellFromProbe } from "./remote-command";

export const CONNECT_OPTIONS = ["-o", "ConnectTimeout=8"];
/** An alias may carry a tunnel's forwards, which another connection holds. */
export const BATCH_OPTIONS = ["-o", "BatchMode=yes", ...CONNECT_OPTIONS, "-o", "ClearAllForwardings=yes"];
const SSH_FAILED = 255;
export const DESTINATION = /^\w[\w.@:%/+[\]-]{0,254}$/;

const DEFAULT_TIMEOUT_SECONDS = 15;
const LONG_CALL_SECONDS = 1800;
const STDERR_CHARS = 16 << 10;

export function checkTarget(target: string): string {
  if (DESTINATION.test(target)) return target;
  throw new UsageError(`"${oneLine(target)}" is not an ssh destination`, "give a host, user@host or an ssh alias");
}

export function timeoutSeconds({ env }: Host): number {
  const seconds = Number(env.CROSSWEAVE_SSH_TIMEOUT || DEFAULT_TIMEOUT_SECONDS);
  if (seconds > 0 && seconds <= LONG_CALL_SECONDS) return seconds;
  throw new UsageError(
    `CROSSWEAVE_SSH_TIMEOUT cannot be "${env.CROSSWEAVE_SSH_TIMEOUT}"`,
    `give 1 to ${LONG_CALL_SECONDS} seconds`,
  );
}

export interface Call {
  input?: string | Blob;
  maxBytes: number;
  /** The timeout applies to the whole call, to a silence in its output, or only to connecting. */
  timed: "call" | "silence" | "connection";
  /** Connecting may take this long, where that is less than usual. */
  connectSeconds?: number;
  /** Takes stdout as it comes, in place of `Reply.stdout`. */
  onOutput?(chunk: Uint8Array): void;
}

export interface Reply {
  exitCode: number;
  stdout: string;
  stderr: string;
}

export function lastLine(text: string): string {
  return oneLine(text.trim().split("\n").at(-1) ?? "");
}

/** This error means that ssh would have had to ask the user something. */
export class NeedsTerminal extends CwError {}

function connectionFailure(target: string, stderr: string): CwError {
  if (/Permission denied|Too many authentication/.test(stderr)) {
    return new NeedsTerminal(
      `${target} wants a password, or a key that ssh does not have`,
      `run ssh-copy-id ${target}`,
    );
  }
  if (/Host key verification failed/.test(stderr)) {
    return new NeedsTerminal(`${target} has a host key that ssh does not trust`, `run ssh ${target} to check it`);
  }
  if (/Could not resolve hostname/.test(stderr)) {
    return new CwError(`${target} does not reach anything`, `add a "Host ${target}" entry to ~/.ssh/config`);
  }
  if (/timed out during banner exchange/.test(stderr))
    return new CwError(`${target} is too slow: it never greeted ssh`);
  const reason = /^ssh: .*/m.exec(stderr)?.[0] ?? stderr;
  return new CwError(`${target} is down or unreachable (${lastLine(reason)})`);
}

/**
 * A `Remote` is a machine that ssh reaches without asking anything. Each failure is a CwError that names it and says
 * which.
 */
export class Remote {
  constructor(
    private readonly host: Host,
    readonly target: string,
    private knownShell?: Shell,
  ) {
    checkTarget(target);
  }

  async shell(): Promise<Shell> {
    this.knownShell ??= shellFromProbe((await this.run(SHELL_PROBE, { maxBytes: 1e6, timed: "call" })).stdout);
    return this.knownShell;
  }

  async run(command: string, { input, maxBytes, timed, connectSeconds, onOutput }: Call): Promise<Reply> {
    const { host, target } = this;
    const seconds = timeoutSeconds(host);
    // ssh takes the first value that it is given for an option.
    const impatience = connectSeconds ? ["-o", `ConnectTimeout=${connectSeconds}`] : [];
    const argv = ["ssh", ...impatience, ...BATCH_OPTIONS, "-T", "-C", "--", target, command];
    const stdin = typeof input === "string" ? Buffer.from(input) : (input ?? "ignore");
    const child = Bun.spawn({ ...spawnOptions(host, { argv }), stdin, stdout: "pipe", stderr: "pipe" });
    const stop = new AbortController();
    const stopAfter = (limit: number): Timer =>
      setTimeout(() => stop.abort(new CwError(`${target} is too slow: no answer in ${limit} s`)), limit * 1000);
    const timers = [stopAfter(timed === "connection" ? LONG_CALL_SECONDS : seconds), stopAfter(LONG_CALL_SECONDS)];
    const chunks: Uint8Array[] = [];
    let [bytes, stderr] = [0, ""];
    const takeStdout = (chunk: Uint8Array): void => {
      bytes += chunk.length;
      if (bytes > maxBytes) throw new CwError(`${target} sent more than the limit of ${maxBytes / 1e6} MB`);
      if (timed === "silence") timers[0]?.refresh();
      if (onOutput) onOutput(chunk);
      else chunks.push(chunk);
    };
    const takeStderr = (chunk: Uint8Array): void => {
      stderr = (stderr + Buffer.from(chunk)).slice(-STDERR_CHARS);
    };
    try {
      // The streams are given up, not drained: a ProxyCommand can hold them open after ssh has gone.
      const [exitCode] = await Promise.all([
        child.exited,
        child.stdout.pipeTo(new WritableStream({ write: takeStdout }), stop),
        child.stderr.pipeTo(new WritableStream({ write: takeStderr }), stop),
        new Promise((resolve, reject) => {
          stop.signal.onabort = () => reject(stop.signal.reason);
          child.exited.then(resolve);
        }),
      ]);
      debug("ssh", { target, exitCode, bytes });
      if (exitCode === SSH_FAILED) throw connectionFailure(target, stderr);
      return { exitCode, stdout: new TextDecoder().decode(Buffer.concat(chunks)), stderr };
    } finally {
      for (const timer of timers) clearTimeout(timer);
      stop.abort();
      child.kill();
    }
  }

  /** Runs cw there, leaving its exit code to the caller. */
  async cw(args: string[], mode: "query" | "batch", call: Call): Promise<Reply> {
    const shell = await this.shell();
    const reply = await this.run(cwCommand(shell, args, mode), call);
    const missing =
      shell === "posix"
        ? reply.exitCode === NO_CW_EXIT
        : reply.exitCode !== 0 && /is not recognized|cannot find the path/.test(reply.stderr);
    if (missing) throw new CwError(`${this.target} has no cw`, `cw machines install ${this.target} puts it there`);
    const mark = reply.stdout.indexOf(`${OUTPUT_MARK}\n`);
    return mark < 0 ? reply : { ...reply, stdout: reply.stdout.slice(mark + OUTPUT_MARK.length + 1) };
  }

  /** Gives what cw prints there when it succeeds. */
  async ask(args: string[], call: Call): Promise<string> {
    const { exitCode, stdout, stderr } = await this.cw(args, "query", call);
    if (exitCode === 0) return stdout;
    if (/unknown (tool|command)/.test(stderr)) {
      throw new CwError(`${this.target} has a cw that is too old for this`, `run cw machines install ${this.target}`);
    }
    throw new CwError(`${this.target}: ${lastLine(stderr).replace(/^cw: /, "") || `cw exited with ${exitCode}`}`);
  }
}
