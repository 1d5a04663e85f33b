import { CwError, errorCode } from "../../platform/errors";
import type { Host } from "../../platform/host";
import type { Settings } from "./settings";
import { allWorktrees, type Project, projectCache, shortHash, type Worktree } from "./store";

const PORTS_EACH = 10;
/** The ports stay below 32768, where Linux starts those that it gives to outgoing connections. */
const [FIRST_PORT, SCRATCH_PORT, LAST_PORT] = [21_000, 30_000, 31_999];

/** A worktree, or the scratch checkout in which a landing is tested. */
export type Isolated = Pick<Worktree, "project" | "name" | "path" | "port">;

function isInUse(port: number): boolean {
  return ["127.0.0.1", "::1"].some((hostname) => {
    try {
      Bun.listen({ hostname, port, exclusive: true, socket: { data() {} } }).stop(true);
      return false;
    } catch (error) {
      return errorCode(error) === "EADDRINUSE";
    }
  });
}

/** Gives the first port of a block that no worktree has and nothing listens on. The caller holds the creation lock. */
export function freePortBlock(host: Host, lowest = FIRST_PORT): number {
  const taken = new Set(allWorktrees(host).map(({ port }) => port));
  for (let first = lowest; first < LAST_PORT; first += PORTS_EACH) {
    const block = Array.from({ length: PORTS_EACH }, (_, offset) => first + offset);
    if (!taken.has(first) && !block.some(isInUse)) return first;
  }
  throw new CwError(`no block of ports from ${FIRST_PORT} to ${LAST_PORT} is free`, "remove some with cw work rm");
}

/** No record holds a scratch checkout's ports, so each project starts at its own place among the highest blocks. */
export function scratchPortBlock(host: Host, { folder }: Project): number {
  return freePortBlock(host, SCRATCH_PORT + PORTS_EACH * (Bun.hash.crc32(folder) % 100));
}

export function cacheFolder(host: Host, { project, name }: Isolated): string {
  return projectCache(host, project, "cache", name);
}

/** Gives a name of its own that suits PostgreSQL (63 bytes), MySQL, Docker Compose and tmux alike. */
export function uniqueName({ project, name, path }: Isolated): string {
  const readable = `${project.name}_${name}`.toLowerCase().replace(/[^a-z\d]+/g, "_");
  return `cw_${readable.slice(0, 44)}_${shortHash(path, 6)}`;
}

/** Gives the variables of a worktree's shell, set-up and checks. A repository chooses which are set, never their values. */
export function isolationEnvironment(host: Host, worktree: Isolated, { isolation }: Settings): Record<string, string> {
  return {
    CW_WORKTREE: worktree.name,
    CW_PROJECT_ROOT: worktree.project.root,
    PORT: String(worktree.port),
    CW_LAST_PORT: String(worktree.port + PORTS_EACH - 1),
    CW_CACHE_DIR: cacheFolder(host, worktree),
    ...(isolation?.database && { CW_DATABASE: uniqueName(worktree) }),
    ...(isolation?.compose && { COMPOSE_PROJECT_NAME: uniqueName(worktree) }),
  };
}
