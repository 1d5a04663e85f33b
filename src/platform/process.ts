import { delimiter, isAbsolute } from "node:path";
import { readShim } from "./cmd-shim";
import { CwError, errorCode } from "./errors";
import { readText } from "./files";
import type { Env, Host } from "./host";

/** A `Launch` is a program to run. `env` is laid over the host's; an undefined value unsets the variable. */
export interface Launch {
  argv: string[];
  cwd?: string;
  env?: Env;
}

/** Looks on PATH, leaving out relative entries: a program in the current directory is not to be trusted. */
export function findProgram(host: Host, name: string): string | undefined {
  const PATH = (host.env.PATH ?? host.env.Path ?? "").split(delimiter).filter(isAbsolute).join(delimiter);
  return PATH || isAbsolute(name) ? (Bun.which(name, { PATH }) ?? undefined) : undefined;
}

export function requireProgram(host: Host, name: string): string {
  const path = findProgram(host, name);
  if (!path) throw new CwError(`${name} is not on PATH`, "install it, or add its folder to PATH");
  return path;
}

/**
 * cmd.exe reads the arguments of a batch file as commands, and cannot carry a line break at all.
 * So a shim, which is what npm installs an agent as, is replaced by the program that it would start.
 */
function withoutShim(host: Host, program: string, args: string[]): { cmd: string[]; env?: Env } {
  if (host.platform !== "win32" || !/\.(cmd|bat)$/i.test(program)) return { cmd: [program, ...args] };
  const { choices = [], nodePath } = readShim(program, readText(program) ?? "") ?? {};
  for (const [name = "", ...leading] of choices) {
    const target = findProgram(host, name);
    if (!target || target === program) continue;
    const env = nodePath ? { NODE_PATH: [nodePath, host.env.NODE_PATH].filter(Boolean).join(";") } : {};
    return { env, ...withoutShim(host, target, [...leading, ...args]) };
  }
  const special = args.join("").match(/["%&|<>^\r\n]/)?.[0];
  if (special === undefined) return { cmd: [program, ...args] };
  throw new CwError(
    `${program} is a batch file, which cannot be given ${JSON.stringify(special)} safely`,
    "leave that character out, or put the program that it starts earlier on PATH",
  );
}

/** Gives what `Bun.spawn` needs to run a launch: an absolute program, a directory and a complete environment. */
export function spawnOptions(host: Host, launch: Launch): { cmd: string[]; cwd: string; env: Record<string, string> } {
  const [name = "", ...args] = launch.argv;
  const cwd = launch.cwd ?? host.cwd;
  const { cmd, env: shimEnv } = withoutShim(host, requireProgram(host, name), args);
  const layers = [host.env, cwd === host.cwd ? {} : { PWD: cwd }, shimEnv ?? {}, launch.env ?? {}];
  // To Windows, Path and PATH are one variable.
  const identity = (variable: string): string => (host.platform === "win32" ? variable.toUpperCase() : variable);
  const merged = new Map(layers.flatMap((layer) => Object.entries(layer)).map((entry) => [identity(entry[0]), entry]));
  const env = [...merged.values()].filter((entry): entry is [string, string] => entry[1] !== undefined);
  return { cmd, cwd, env: Object.fromEntries(env) };
}

/** Becomes the program, so that signals and the exit code are its own. Only Windows, with no execve, returns. */
export async function replaceProcess(host: Host, launch: Launch): Promise<number> {
  if (host.platform === "win32") return runInForeground(host, launch);
  const { cmd, cwd, env } = spawnOptions(host, launch);
  process.chdir(cwd);
  process.removeAllListeners("warning");
  // Bun ignores these two signals, and an ignored one stays ignored across exec. A handled one is reset to its default.
  for (const signal of ["SIGPIPE", "SIGXFSZ"]) process.on(signal, () => {});
  try {
    return process.execve?.(cmd[0] as string, cmd, env) ?? 1;
  } catch (error) {
    throw new CwError(`cannot start ${cmd[0]} (${errorCode(error)})`, "check that it runs by itself");
  }
}

/** Runs a program on this terminal and waits for its exit code. `onStderr` sees what it writes there. */
export async function runInForeground(host: Host, launch: Launch, onStderr?: (text: string) => void): Promise<number> {
  const child = Bun.spawn({
    ...spawnOptions(host, launch),
    stdio: ["inherit", "inherit", onStderr ? "pipe" : "inherit"],
  });
  // The terminal sends Ctrl-C to the child too; the other two reach cw alone.
  const handlers = { SIGINT: () => {}, SIGTERM: () => child.kill("SIGTERM"), SIGHUP: () => child.kill("SIGHUP") };
  for (const [signal, handler] of Object.entries(handlers)) process.on(signal, handler);
  try {
    if (onStderr && child.stderr) {
      for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) onStderr(text);
    }
    return await child.exited;
  } finally {
    for (const [signal, handler] of Object.entries(handlers)) process.off(signal, handler);
  }
}

/** Starts a program that outlives cw, such as a desktop app. */
export function startDetached(host: Host, launch: Launch): void {
  Bun.spawn({ ...spawnOptions(host, launch), stdio: ["ignore", "ignore", "ignore"], detached: true }).unref();
}

export interface Captured {
  exitCode: number;
  stdout: string;
  stderr: string;
}

interface CaptureOptions {
  input?: string;
  signal?: AbortSignal;
}

export async function capture(host: Host, launch: Launch, { input, signal }: CaptureOptions = {}): Promise<Captured> {
  const stdin = input === undefined ? "ignore" : Buffer.from(input);
  const child = Bun.spawn({ ...spawnOptions(host, launch), stdin, stdout: "pipe", stderr: "pipe", signal });
  const [stdout, stderr, exitCode] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  return { exitCode, stdout, stderr };
}

/** Quotes one word for a POSIX shell. */
export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Gives a launch as the user could type it. */
export function describeLaunch({ argv, cwd, env = {} }: Launch): string {
  const settings = Object.entries(env).map(([name, value]) =>
    value === undefined ? `-u ${name}` : `${name}=${shellQuote(value)}`,
  );
  const command = [...(settings.length > 0 ? ["env", ...settings] : []), ...argv.map(shellQuote)].join(" ");
  return cwd ? `cd ${shellQuote(cwd)} && ${command}` : command;
}

export function interactiveShell(host: Host): string[] {
  if (host.platform === "win32") return [findProgram(host, "pwsh") ?? host.env.ComSpec ?? "cmd.exe"];
  return [findProgram(host, host.env.SHELL || "sh") ?? "/bin/sh", "-i"];
}

export function shellLine(host: Host, line: string, { cwd, env }: Omit<Launch, "argv">, shell = "/bin/sh"): Launch {
  if (host.platform !== "win32") return { argv: [shell, "-c", line], cwd, env };
  // cmd.exe does not undo the quoting that an argument is given, so the line reaches it as a variable.
  return { argv: [host.env.ComSpec ?? "cmd.exe", "/d", "/c", "%CW_COMMAND%"], cwd, env: { ...env, CW_COMMAND: line } };
}
