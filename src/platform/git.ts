import { devNull } from "node:os";
import { CwError } from "./errors";
import type { Env, Host } from "./host";
import { debug } from "./log";
import { type Captured, spawnOptions } from "./process";

/** A `RepositoryCommand` is a command that a repository asks to have run, under the name of the setting that holds it. */
export interface RepositoryCommand {
  key: string;
  command: string;
}

export interface GitOptions {
  input?: string;
  /** Puts git out of reach of the signals that end cw, and gives its pid. */
  detached?(pid: number): void;
}

const ALWAYS = [
  `core.hooksPath=${devNull}`,
  "core.fsmonitor=false",
  "log.showSignature=false",
  "maintenance.auto=false",
  "gc.auto=0",
  "submodule.recurse=false",
].flatMap((setting) => ["-c", setting]);

const ENVIRONMENT: Env = {
  // git exports these variables to its hooks, and they would point every call at the repository of the hook that
  // started cw.
  GIT_DIR: undefined,
  GIT_COMMON_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
  GIT_OBJECT_DIRECTORY: undefined,
  // `git status` otherwise rewrites the index, and its lock can fail someone else's commit.
  GIT_OPTIONAL_LOCKS: "0",
  // A partial clone fetches what it lacks, through whatever program its config names.
  GIT_ALLOW_PROTOCOL: "none",
};

const DRIVER = /^(filter\..+\.(clean|smudge|process)|merge\..+\.driver|gpg\.(.+\.)?(program|defaultkeycommand))$/s;
/** Newer gits also run hooks that the config names, whatever core.hooksPath is. */
const CONFIGURED_HOOK = /^hook\..*\.command$/s;

/** Gives the settings that keep a driver from running. A merge or a signature that needs one then fails. */
function withoutDriver({ key }: RepositoryCommand): [string, string][] {
  if (!key.startsWith("filter.")) return [[key, "false"]];
  return [
    [key, ""],
    [key.replace(/\w+$/, "required"), "false"],
  ];
}

/** Passes settings as variables, since `-c` cannot carry a name with `=` in it. They go after any that the user has set. */
function settingsEnvironment(host: Host, settings: [string, string][]): Env {
  let count = Number(host.env.GIT_CONFIG_COUNT) || 0;
  const env: Env = {};
  for (const [key, value] of settings) {
    env[`GIT_CONFIG_KEY_${count}`] = key;
    env[`GIT_CONFIG_VALUE_${count++}`] = value;
  }
  return { ...env, GIT_CONFIG_COUNT: String(count) };
}

export function nulSeparated(items: string[]): string {
  return items.map((item) => `${item}\0`).join("");
}

type CapturedBytes = Omit<Captured, "stdout"> & { stdout: Buffer };

async function spawnGit(
  host: Host,
  cwd: string,
  env: Env,
  args: string[],
  options: GitOptions,
): Promise<CapturedBytes> {
  const { input, detached } = options;
  const child = Bun.spawn({
    ...spawnOptions(host, { argv: ["git", ...ALWAYS, ...args], cwd, env: { ...ENVIRONMENT, ...env } }),
    stdio: [input ? Buffer.from(input) : "ignore", "pipe", "pipe"],
    detached: detached !== undefined,
  });
  detached?.(child.pid);
  const [stdout, stderr, exitCode] = await Promise.all([child.stdout.bytes(), child.stderr.text(), child.exited]);
  debug("git", { command: args[0], exitCode });
  return { exitCode, stdout: Buffer.from(stdout), stderr };
}

async function runGit(host: Host, cwd: string, env: Env, args: string[], options: GitOptions = {}): Promise<Captured> {
  const result = await spawnGit(host, cwd, env, args, options);
  return { ...result, stdout: result.stdout.toString() };
}

/**
 * A `Configuration` is what git's config is in one checkout. A conditional include or a config.worktree makes it differ
 * in another.
 */
interface Configuration {
  config: Map<string, string>;
  disabled: RepositoryCommand[];
  /** Switches off those drivers, and every hook. */
  guard: Env;
}

type Allows = (driver: RepositoryCommand) => boolean;

async function readConfiguration(host: Host, checkout: string, allows?: Allows): Promise<Configuration> {
  const args = ["config", "--list", "--show-scope", "-z"];
  const result = await runGit(host, checkout, {}, args);
  if (result.exitCode !== 0) throw gitFailure(args, result);
  const fields = result.stdout.split("\0").slice(0, -1);
  const config = new Map<string, string>();
  const drivers = new Map<string, RepositoryCommand>();
  for (let at = 0; at < fields.length; at += 2) {
    const [, key = "", command = "true"] = /^([^\n]*)(?:\n(.*))?$/s.exec(fields[at + 1] ?? "") ?? [];
    config.set(key, command);
    if (/^(local|worktree)$/.test(fields[at] ?? "") && DRIVER.test(key)) drivers.set(key, { key, command });
  }
  const disabled = [...drivers.values()].filter((driver) => driver.command && !allows?.(driver));
  const hooks = [...config.keys()].filter((key) => CONFIGURED_HOOK.test(key));
  const withoutHooks = hooks.map((key): [string, string] => [key.replace(/\w+$/, "enabled"), "false"]);
  return { config, disabled, guard: settingsEnvironment(host, [...disabled.flatMap(withoutDriver), ...withoutHooks]) };
}

/** An `Opened` is what the runners of one repository share. */
interface Opened {
  host: Host;
  first: Configuration;
  configurationOf(checkout: string): Promise<Configuration>;
}

/**
 * Runs git with no hooks, no file monitor, no network and none of the drivers that the repository's own config names.
 * A command that shows content (diff, log -p, blame) also needs `--no-ext-diff --no-textconv`, which no setting gives.
 */
export class Git {
  private constructor(
    private readonly opened: Opened,
    readonly cwd: string,
    private readonly env: Env = {},
    /** `checkout` is the checkout whose drivers are switched off. */
    private readonly checkout: string = cwd,
  ) {}

  /** `allows` lets a driver run. Those in the user's own global config always do. */
  static async open(host: Host, cwd: string, allows?: Allows): Promise<Git> {
    const read = new Map<string, Promise<Configuration>>();
    const configurationOf = (checkout: string): Promise<Configuration> =>
      read.getOrInsertComputed(checkout, () => readConfiguration(host, checkout, allows));
    return new Git({ host, first: await configurationOf(cwd), configurationOf }, cwd);
  }

  /** Gives the settings in effect where the runner was opened. Section and variable names are in lower case. */
  get config(): ReadonlyMap<string, string> {
    return this.opened.first.config;
  }

  /** Gives the filters, merge drivers and signing programs that are switched off where the runner was opened. */
  get disabled(): RepositoryCommand[] {
    return this.opened.first.disabled;
  }

  /** Gives the same runner in another checkout of the repository. */
  at(cwd: string): Git {
    return new Git(this.opened, cwd, this.env);
  }

  /** Gives a runner for a command that runs here and does its work in another checkout. */
  workingOn(checkout: string): Git {
    return new Git(this.opened, this.cwd, this.env, checkout);
  }

  with(env: Env): Git {
    return new Git(this.opened, this.cwd, { ...this.env, ...env }, this.checkout);
  }

  /** Runs a command whose exit code is an answer, and so does not throw for it. */
  async run(args: string[], options?: GitOptions): Promise<Captured> {
    const { guard } = await this.opened.configurationOf(this.checkout);
    return runGit(this.opened.host, this.cwd, { ...guard, ...this.env }, args, options);
  }

  /** Gives what the command prints, less the final line break. A failure is thrown. */
  async text(args: string[], options?: GitOptions): Promise<string> {
    const result = await this.run(args, options);
    if (result.exitCode !== 0) throw gitFailure(args, result);
    return result.stdout.replace(/\n$/, "");
  }

  /** Gives what the command prints as it is, or nothing if it fails. */
  async bytes(args: string[]): Promise<Buffer | undefined> {
    const { guard } = await this.opened.configurationOf(this.checkout);
    const { exitCode, stdout } = await spawnGit(this.opened.host, this.cwd, { ...guard, ...this.env }, args, {});
    return exitCode === 0 ? stdout : undefined;
  }

  /** Gives the fields of a command that was given `-z`. */
  async list(args: string[], options?: GitOptions): Promise<string[]> {
    return (await this.text(args, options)).split("\0").slice(0, -1);
  }

  /** Gives the object that a revision names, if there is one. */
  async resolve(revision: string): Promise<string | undefined> {
    const { stdout } = await this.run(["rev-parse", "--verify", "--quiet", "--end-of-options", revision]);
    return stdout.trim() || undefined;
  }
}

export function gitFailure(args: string[], { exitCode, stderr }: Captured): CwError {
  const command = `git ${args.find((arg, at) => !arg.startsWith("-") && args[at - 1] !== "-c")}`;
  if (exitCode === 129) return new CwError(`this ${command} lacks an option that cw uses`, "install git 2.38 or later");
  const reason = stderr.replace(/^(fatal|error): /gm, "").trim();
  return new CwError(`${command} failed: ${reason.replace(/\s+/g, " ") || `exit code ${exitCode}`}`);
}
