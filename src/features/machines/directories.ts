// This finds, on this machine, the directory that a session had on another.
import { isAbsolute, join, relative, sep } from "node:path";
import * as z from "zod";
import { lineSchema } from "../../agents/formats/portable";
import type { Catalog } from "../../catalog/catalog";
import { checkoutAround, listSessions } from "../../catalog/sessions";
import { isDirectory } from "../../platform/files";
import { Git } from "../../platform/git";
import type { Host } from "../../platform/host";
import { findProgram } from "../../platform/process";
import { sanitize } from "../../session/text";

/** A `Place` is a directory in terms that hold on another machine. Paths have forward slashes. */
export interface Place {
  fromHome?: string;
  /** The repository is its git remote, written as host/path. */
  repository?: string;
  fromRepository?: string;
}

export const placeSchema = z.object({
  fromHome: z.string().optional(),
  repository: lineSchema(500).optional(),
  fromRepository: z.string().optional(),
});

/** This names a project to another machine. Its `root` is the path that it has on the machine that asks. */
export interface ProjectPlace extends Place {
  root: string;
}

const NEARBY_SESSIONS = 1000;

/** Gives the directories in which a checkout is looked for. */
export async function nearbyDirectories(catalog: Catalog): Promise<string[]> {
  return [catalog.host.cwd, ...(await listSessions(catalog, { limit: NEARBY_SESSIONS })).map(({ cwd }) => cwd)];
}

/** Tells whether another machine's directory is in a project of this one's. The result is undefined if its place cannot say. */
export function isInProject(project: ProjectPlace, { repository, fromHome }: Place): boolean | undefined {
  if (project.repository && repository) return project.repository === repository;
  if (project.fromHome === undefined || fromHome === undefined) return undefined;
  const isBelow = fromHome.startsWith(`${project.fromHome}/`) && checkoutAround(project.root) !== undefined;
  return fromHome === project.fromHome || isBelow;
}

export async function projectPlace(host: Host, root: string | undefined): Promise<ProjectPlace | undefined> {
  return root === undefined ? undefined : { ...(await new Directories(host).describe(root)), root };
}

/** Gives one name for a repository's https and ssh addresses, without any user or token in them. */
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

/** Gives the directory at a path from another machine, if it is there and the path does not climb out of `base`. */
function directoryUnder(base: string, path: string | undefined): string | undefined {
  if (path === undefined || path.length > 1000 || /\p{Cc}/u.test(path)) return undefined;
  const parts = path.split(/[\\/]/);
  if (parts.some((part) => part === ".." || part.length > 200)) return undefined;
  return isDirectory(join(base, ...parts)) ? join(base, ...parts) : undefined;
}

/** Asks git once for each checkout. */
export class Directories {
  private readonly repositories = new Map<string, string | undefined>();

  constructor(private readonly host: Host) {}

  async describe(directory: string): Promise<Place> {
    if (!isAbsolute(directory)) return {};
    const checkout = checkoutAround(directory)?.checkout;
    const repository = checkout && (await this.repositoryOf(checkout));
    return {
      fromHome: pathWithin(this.host.home, directory),
      ...(repository && { repository, fromRepository: pathWithin(checkout, directory) }),
    };
  }

  /** Gives a checkout of the same repository, at the same path or among `nearby`; failing that, the same path from home. */
  async find(place: Place, nearby: () => Promise<string[]>): Promise<string | undefined> {
    const twin = directoryUnder(this.host.home, place.fromHome);
    const twinRepository = twin && (await this.describe(twin)).repository;
    if (!place.repository || twinRepository === place.repository) return twin;
    for (const directory of new Set(await nearby())) {
      const checkout = isAbsolute(directory) && checkoutAround(directory)?.checkout;
      if (checkout && isDirectory(checkout) && (await this.repositoryOf(checkout)) === place.repository) {
        return directoryUnder(checkout, place.fromRepository) ?? checkout;
      }
    }
    return twinRepository ? undefined : twin;
  }

  private async repositoryOf(checkout: string): Promise<string | undefined> {
    if (!this.repositories.has(checkout) && findProgram(this.host, "git")) {
      // A checkout that git refuses is matched by its path alone.
      const git = await Git.open(this.host, checkout).catch(() => undefined);
      const urls = [...(git?.config ?? [])].filter(([key]) => /^remote\..+\.url$/.test(key));
      const url = git?.config.get("remote.origin.url") ?? urls[0]?.[1];
      this.repositories.set(checkout, url && repositoryName(url));
    }
    return this.repositories.get(checkout);
  }
}
