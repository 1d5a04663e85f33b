import { isAbsolute, join, resolve, sep } from "node:path";
import { type Config, loadConfig } from "./config";

export type Env = Record<string, string | undefined>;

/** A `Host` is everything cw knows of the machine it runs on. It is plain data, so a worker can be sent it. */
export interface Host {
  home: string;
  cwd: string;
  env: Env;
  platform: NodeJS.Platform;
  /** The cache is rebuilt when it is deleted. */
  cacheDir: string;
  /** The user's data is versioned, and never thrown away. */
  dataDir: string;
  configFile: string;
  config: Config;
}

/** Gives the host with default settings, for commands that must work while the config file is broken. */
export function bareHost(env: Env = { ...process.env }, cwd: string = process.cwd()): Host {
  const { platform } = process;
  const home = resolve((platform === "win32" ? env.USERPROFILE : env.HOME) || require("node:os").homedir());
  return {
    home,
    cwd,
    env,
    platform,
    cacheDir: join(xdgDir({ home, env }, "CACHE"), "crossweave"),
    dataDir: join(xdgDir({ home, env }, "DATA"), "cw"),
    configFile: join(xdgDir({ home, env }, "CONFIG"), "crossweave", "config.json"),
    config: {},
  };
}

export async function loadHost(host: Host = bareHost()): Promise<Host> {
  return { ...host, config: await loadConfig(host.configFile) };
}

const XDG_DEFAULTS = { CACHE: ".cache", CONFIG: ".config", DATA: ".local/share" };

/** The XDG specification has a relative value ignored. */
export function xdgDir(host: Pick<Host, "home" | "env">, kind: keyof typeof XDG_DEFAULTS): string {
  const value = host.env[`XDG_${kind}_HOME`];
  return value && isAbsolute(value) ? value : join(host.home, XDG_DEFAULTS[kind]);
}

/** Gives an absolute path from one as people type it: relative, or starting with `~`. */
export function expandPath(host: Host, path: string): string {
  return resolve(host.cwd, /^~($|[\\/])/.test(path) ? host.home + path.slice(1) : path);
}

export function tildePath(host: Host, path: string): string {
  return path === host.home || path.startsWith(host.home + sep) ? `~${path.slice(host.home.length)}` : path;
}
