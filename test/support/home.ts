import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { MadeUpSession, type MadeUpTool, type Script } from "../../scripts/made-up/session";
import { bareHost } from "../../src/platform/host";
import { binary } from "./binary";

export interface RunOptions {
  cwd?: string;
  env?: Record<string, string | undefined>;
  input?: string;
}

const WINDOWS = process.platform === "win32";
const SYSTEM_PATH = WINDOWS ? [join(process.env.SystemRoot ?? "", "System32")] : ["/usr/bin", "/bin"];

/** A `TempHome` is a scratch home with a clean environment, in which to run the compiled binary. Declare it with `using`. */
export class TempHome {
  readonly dir = realpathSync(mkdtempSync(join(tmpdir(), "cw-test-")));
  readonly bin = join(this.dir, ".test-bin");
  readonly env: Record<string, string | undefined> = {
    HOME: this.dir,
    PATH: [this.bin, ...SYSTEM_PATH].join(delimiter),
    LANG: "C.UTF-8",
    TZ: "UTC",
    // A test that wants the background process turns it on, and waits for it to end.
    CW_BACKGROUND: "off",
    // Keeps any tmux that cw starts off the user's own server.
    TMUX_TMPDIR: this.dir,
    ...(WINDOWS && { USERPROFILE: this.dir, SystemRoot: process.env.SystemRoot }),
  };

  /** The host serves to call feature functions in this process. */
  get host() {
    return bareHost(this.env, this.dir);
  }

  path(...parts: string[]) {
    return resolve(this.dir, ...parts);
  }

  mkdir(path: string) {
    mkdirSync(this.path(path), { recursive: true });
    return this.path(path);
  }

  write(path: string, content: string | Uint8Array, mode?: number) {
    this.mkdir(dirname(this.path(path)));
    writeFileSync(this.path(path), content, { mode });
    return this.path(path);
  }

  read(path: string) {
    return readFileSync(this.path(path), "utf8");
  }

  exists(path: string) {
    return existsSync(this.path(path));
  }

  /** Writes a made-up session into this home. A string stands for one prompt and its reply. */
  session(tool: MadeUpTool, script: Script | string = {}) {
    const steps = typeof script === "string" ? [{ user: script }, { reply: "Done." }] : script.steps;
    return new MadeUpSession(this.dir, tool, { ...(typeof script === "string" ? {} : script), steps });
  }

  spawn(args: string[], { cwd = this.dir, env, input }: RunOptions = {}) {
    const stdin = input === undefined ? "ignore" : Buffer.from(input);
    return Bun.spawn([binary(), ...args], { cwd, env: { ...this.env, ...env }, stdin, stdout: "pipe", stderr: "pipe" });
  }

  async run(args: string[], options?: RunOptions) {
    const child = this.spawn(args, options);
    const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
    return { stdout, stderr, code, signal: child.signalCode };
  }

  cw(...args: string[]) {
    return this.run(args);
  }

  /** Runs a command with --json and parses what it prints. */
  async json(command: string, ...args: string[]) {
    const { stdout, stderr } = await this.cw(...command.split(" "), "--json", ...args);
    if (!stdout) throw new Error(`cw ${command} printed nothing: ${stderr}`);
    return JSON.parse(stdout);
  }

  /** Puts a program on PATH that records how it was called, then runs `script` (JavaScript). */
  fakeProgram(name: string, script = "") {
    const log = JSON.stringify(join(this.bin, `${name}.calls`));
    const record = `require("fs").appendFileSync(${log}, JSON.stringify({ args: process.argv.slice(2), cwd: process.cwd(), env: process.env }) + "\\n");`;
    const source = this.write(join(this.bin, `${name}.cjs`), `${record}\n${script}`);
    const run = `"${process.execPath}" --no-env-file --config=${WINDOWS ? "NUL" : "/dev/null"} "${source}"`;
    // Bun drops a leading `--`, so one is given for it to drop.
    if (WINDOWS) return this.write(join(this.bin, `${name}.cmd`), `@${run} -- %*\r\n`);
    return this.write(join(this.bin, name), `#!/bin/sh\nexec ${run} -- "$@"\n`, 0o755);
  }

  calls(name: string): { args: string[]; cwd: string; env: Record<string, string> }[] {
    const log = join(this.bin, `${name}.calls`);
    return this.exists(log) ? Bun.JSONL.parse(this.read(log)) : [];
  }

  [Symbol.dispose]() {
    // A tmux server that cw started here would outlive its folder.
    const socket = this.path(`tmux-${process.getuid?.()}/default`);
    if (existsSync(socket)) Bun.spawnSync(["tmux", "-S", socket, "kill-server"]);
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 3 });
  }
}
