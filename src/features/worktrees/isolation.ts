import { CwError, errorCode } from "../../platform/errors";
import type { Host } from "../../platform/host";
import type { Settings } from "./settings";
import { allWorktrees, projectCache, shortHash, type Worktree } from "./store";

const PORTS_EACH = 10;
/** The ports stay below 32768, where Linux starts those that it gives to outgoing connections. */
const [FIRST_PORT, LAST_PORT] = [21_000, 31_999];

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
export function freePortBlock(host: Host): number {
  const taken = new Set(allWorktrees(host).map(({ port }) => port));
  for (let first = FIRST_PORT; first < LAST_PORT; first += PORTS_EACH) {
    const block = Array.from({ length: PORTS_EACH }, (_, offset) => first + offset);
    if (!taken.has(first) && !block.some(isInUse)) return first;
  }
  throw new CwError(`no block of ports from ${FIRST_PORT} to ${LAST_PORT} is free`, "remove some with cw work rm");
}

export function cacheFolder(host: Host, { project, name }: Worktree): string {
  return projectCache(host, project, "cache", name);
}

/** Gives a name of its own that suits PostgreSQL (63 bytes), MySQL, Docker Compose and tmux alike. */
export function uniqueName({ project, name, path }: Worktree): string {
  const readable = `${project.name}_${name}`.toLowerCase().replace(/[^a-z\d]+/g, "_");
  return `cw_${readable.slice(0, 44)}_${shortHash(path, 6)}`;
}

/** Gives the variables of a worktree's shell, set-up and checks. A repository chooses which are set, never their values. */
export function isolationEnvironment(host: Host, worktree: Worktree, { isolation }: Settings): Record<string, string> {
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
