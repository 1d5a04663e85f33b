// Finding here the directory that a session had on another machine.
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import { isDirectory, statOf } from "../platform/files";
import type { Host } from "../platform/host";
import { capture, findProgram } from "../platform/process";
import { sanitize } from "../session/text";

/** A directory in terms that hold on another machine. Paths have forward slashes. */
export interface Place {
  fromHome?: string;
  /** Its git remote, as host/path. */
  repository?: string;
  fromRepository?: string;
}

/** The same for a repository's https and ssh addresses, and without any user or token in them. */
export function repositoryName(url: string): string {
  return url
    .replace(/^[\w+]+:\/\/(?:[^/]*@)?([^/:]*)(?::\d+)?|^(?:[^/]*@)?([^/:]+):\/?/, "$1$2/")
    .replace(/\/+/g, "/")
    .replace(/(?:\.git)?\/?(?:\?.*)?$/, "")
    .toLowerCase();
}

function pathWithin(base: string, path: string): string | undefined {
  const parts = relative(base, path).split(sep);
  return parts[0] === ".." || isAbsolute(parts.join(sep)) ? undefined : sanitize(parts.join("/"));
}

/** The directory at a path from another machine, if it is there and the path does not climb out of `base`. */
function directoryUnder(base: string, path: string | undefined): string | undefined {
  if (path === undefined || path.length > 1000 || /\p{Cc}/u.test(path)) return undefined;
  const parts = path.split(/[\\/]/);
  if (parts.some((part) => part === ".." || part.length > 200)) return undefined;
  return isDirectory(join(base, ...parts)) ? join(base, ...parts) : undefined;
}

function checkoutOf(directory: string): string | undefined {
  if (statOf(join(directory, ".git"))) return directory;
  return dirname(directory) === directory ? undefined : checkoutOf(dirname(directory));
}

/** Asks git once for each checkout. */
export class Directories {
  private readonly repositories = new Map<string, string | undefined>();

  constructor(private readonly host: Host) {}

  async describe(directory: string): Promise<Place> {
    if (!isAbsolute(directory)) return {};
    const checkout = checkoutOf(directory);
    const repository = checkout && (await this.repositoryOf(checkout));
    return {
      fromHome: pathWithin(this.host.home, directory),
      ...(repository && { repository, fromRepository: pathWithin(checkout, directory) }),
    };
  }

  /** A checkout of the same repository, at the same path or among `nearby`; failing that, the same path from home. */
  async find(place: Place, nearby: () => Promise<string[]>): Promise<string | undefined> {
    const twin = directoryUnder(this.host.home, place.fromHome);
    const twinRepository = twin && (await this.describe(twin)).repository;
    if (!place.repository || twinRepository === place.repository) return twin;
    for (const directory of new Set(await nearby())) {
      const checkout = isAbsolute(directory) && checkoutOf(directory);
      if (checkout && (await this.repositoryOf(checkout)) === place.repository) {
        return directoryUnder(checkout, place.fromRepository) ?? checkout;
      }
    }
    return twinRepository ? undefined : twin;
  }

  private async repositoryOf(checkout: string): Promise<string | undefined> {
    if (!this.repositories.has(checkout) && findProgram(this.host, "git")) {
      const argv = ["git", "config", "--local", "--get-regexp", "^remote\\..*\\.url$"];
      const { stdout } = await capture(this.host, { argv, cwd: checkout });
      const url = (/^remote\.origin\.url (.+)/m.exec(stdout) ?? /^\S+ (.+)/.exec(stdout))?.[1];
      this.repositories.set(checkout, url && repositoryName(url));
    }
    return this.repositories.get(checkout);
  }
}
