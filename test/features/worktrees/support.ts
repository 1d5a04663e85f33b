import { test as anyTest, expect } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type RunOptions, TempHome } from "../../support/home";
import { until } from "../../support/until";

/** The fixtures are shell scripts. */
export const test = anyTest.skipIf(process.platform === "win32");

/** An agent that shows whatever the file `screen` holds, until that says quit. */
export const SHOWS_A_FILE = `let shown;
setInterval(() => {
  const text = require("fs").readFileSync(process.env.HOME + "/screen", "utf8");
  if (text === "quit") process.exit();
  if (text && text !== shown) process.stdout.write("\\x1b[2J\\x1b[H" + (shown = text));
}, 20);`;

const REAL_GIT = Bun.which("git") as string;

/** A repository in a scratch home, with a tmux server of its own or no tmux at all. Declare it with `using`. */
export class Repo {
  readonly root: string;

  constructor(
    files: Record<string, string> = { "a.txt": "one\ntwo\nthree\n", "b.txt": "b\n" },
    readonly options: { tmux?: boolean; home?: TempHome; folder?: string } = {},
    readonly home = options.home ?? new TempHome(),
  ) {
    this.root = home.mkdir(options.folder ?? "my app");
    Object.assign(home.env, { SHELL: "/bin/bash", GIT_CONFIG_NOSYSTEM: "1" });
    if (!options.tmux && !options.home) {
      for (const name of ["git", "sh", "cat", "sleep", "touch", "grep", "env", "uname", "basename", "sed"])
        home.write(join(home.bin, name), `#!/bin/sh\nexec ${Bun.which(name)} "$@"\n`, 0o755);
      home.env.PATH = home.bin;
    }
    home.write(".gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n");
    this.git(this.root, "init", "-q");
    this.commit(this.root, files);
  }

  git(cwd: string, ...args: string[]) {
    const { stdout, stderr, success } = Bun.spawnSync([REAL_GIT, ...args], { cwd, env: this.home.env });
    if (!success) throw new Error(`git ${args.join(" ")}: ${stderr}`);
    return stdout.toString().trimEnd();
  }

  tmux(...args: string[]) {
    return Bun.spawnSync(["tmux", ...args], { env: this.home.env }).stdout.toString();
  }

  write(checkout: string, files: Record<string, string>) {
    for (const [path, text] of Object.entries(files)) this.home.write(join(checkout, path), text);
  }

  read(checkout: string, path: string) {
    return existsSync(join(checkout, path)) ? this.home.read(join(checkout, path)) : undefined;
  }

  commit(checkout: string, files: Record<string, string>) {
    this.write(checkout, files);
    this.git(checkout, "add", "-A");
    this.git(checkout, "commit", "-q", "--allow-empty", "-m", `Change ${Object.keys(files)[0]}`);
  }

  configure(settings: object) {
    this.commit(this.root, { "crossweave.config.json": JSON.stringify(settings) });
  }

  /** Everything about the user's checkout that a refusal must leave alone. */
  get state() {
    const asked = [["for-each-ref"], ["status", "--porcelain", "-uall"], ["diff", "HEAD"]];
    return asked.map((args) => this.git(this.root, ...args));
  }

  run(line: string, options?: RunOptions) {
    return this.home.run(line.split(" "), { cwd: this.root, ...options });
  }

  async ok(line: string, options?: RunOptions) {
    const { code, stdout, stderr } = await this.run(line, options);
    if (code !== 0) throw new Error(`cw ${line} exited with ${code}: ${stderr}`);
    return stdout;
  }

  async json(line: string, options?: RunOptions) {
    return JSON.parse(await this.ok(`${line} --json`, options));
  }

  async refuses(line: string, reason: string | RegExp, exitCode = 1) {
    const before = this.state;
    const { code, stderr } = await this.run(line);
    expect(stderr).toMatch(reason);
    expect(code).toBe(exitCode);
    expect(this.state).toEqual(before);
  }

  /** Reports an event as an agent's hook does, and waits for the checkpoint that it takes. */
  async turn(path: string, event: "prompt" | "stop", input = {}) {
    const count = async () => (await this.json("checkpoint list", { cwd: path })).length;
    const before = await count();
    await this.ok(`notify ${event} --tool claude`, { cwd: path, input: JSON.stringify(input) });
    await until(async () => (await count()) > before);
  }

  /** Makes a worktree, commits any files in it, and gives its path. */
  async add(name: string, files?: Record<string, string>): Promise<string> {
    const { path } = await this.json(`work new ${name}`);
    if (files) this.commit(path, files);
    return path;
  }

  async row(name: string) {
    return (await this.json("work list")).find((row: { name: string }) => row.name === name);
  }

  /** Asks the rail until a row has some values. */
  async rowBecomes(name: string, wanted: object) {
    let row: object;
    const matches = async () => {
      row = await this.row(name);
      return Bun.deepMatch(wanted, row);
    };
    await until(matches, () => `no ${JSON.stringify(wanted)} in ${JSON.stringify(row)}`);
  }

  [Symbol.dispose]() {
    if (!this.options.home) this.home[Symbol.dispose]();
  }
}
