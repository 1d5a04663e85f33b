// cw can look in home folders other than the user's own, such as a Windows profile seen from WSL.
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { UsageError } from "./errors";
import { isDirectory } from "./files";
import { expandPath, type Host } from "./host";

const LAYOUTS: [NodeJS.Platform, string][] = [
  ["win32", "AppData"],
  ["darwin", "Library/Application Support"],
];

const viewsOf = new WeakMap<Host, Host[]>();

function layoutOf(host: Host, home: string): NodeJS.Platform {
  const has = (folder: string): boolean => existsSync(join(home, folder));
  return LAYOUTS.find(([, folder]) => has(folder))?.[0] ?? (has(".config") || has(".local") ? "linux" : host.platform);
}

/** Gives each extra home as the agents that write there see it: with its own OS, and none of this shell's variables. */
export function extraHomes(host: Host): Host[] {
  if (!host.config.homes) return [];
  const views =
    viewsOf.get(host) ??
    [...new Set(host.config.homes.map((home) => expandPath({ ...host, cwd: host.home }, home)))]
      .filter((home) => home !== host.home)
      .map((home) => ({ ...host, home, platform: layoutOf(host, home), env: {}, config: {} }));
  viewsOf.set(host, views);
  return views;
}

export function withHomes(host: Host, homes: string[]): Host {
  if (homes.length === 0) return host;
  return { ...host, config: { ...host.config, homes: [...new Set([...(host.config.homes ?? []), ...homes])] } };
}

export function requireHome(host: Host, typed: string): string {
  const home = expandPath(host, typed);
  if (typed && isDirectory(home)) return home;
  throw new UsageError(`the home "${typed}" is not a folder`, "give a user's home folder, as in /mnt/c/Users/NAME");
}

/** Tells where a recorded directory is on this machine. Windows drives are taken to be mounted beside the profile's own. */
export function localDirectory(host: Host, recorded: string): string {
  const [, drive, rest = ""] = /^([a-z]):[\\/](.*)/i.exec(recorded) ?? [];
  if (!drive || host.platform === "win32") return recorded;
  const mounts = extraHomes(host).flatMap(({ home }) => /^(.*\/)[a-z]\/Users\/[^/]+$/i.exec(home)?.[1] ?? []);
  const places = mounts.map((mount) => posix.resolve(mount, drive.toLowerCase(), ...rest.split(/[\\/]/)));
  return places.find((place) => existsSync(place)) ?? recorded;
}
