import { resolve } from "node:path";
import { CwError } from "../../platform/errors";
import { isDirectory } from "../../platform/files";
import { Git } from "../../platform/git";
import type { Host } from "../../platform/host";
import { readSettings, type Settings } from "./settings";
import type { Project, Worktree } from "./store";
import { isTrusted } from "./trust";

export interface Repository {
  host: Host;
  project: Project;
  /** This git runs in the user's own checkout. */
  git: Git;
  settings: Settings;
}

export interface Checkout {
  path: string;
  head: string;
  /** There is no branch when HEAD is detached. */
  branch?: string;
}

/** `Tips` says where every checkout and branch stood at one moment. */
export interface Tips {
  checkouts: Checkout[];
  branches: Map<string, string>;
}

export function repositoryExists({ root, repository }: Project): boolean {
  return isDirectory(root) && isDirectory(repository);
}

/** With `lenient`, settings that cannot be read give way to the defaults. */
export async function openRepository(host: Host, project: Project, { lenient = false } = {}): Promise<Repository> {
  if (!repositoryExists(project)) {
    throw new CwError(`the repository at ${project.root} is gone`, "move it back, or use cw work rm NAME --force");
  }
  const [git, settings] = await Promise.all([
    Git.open(host, project.root, (driver) => isTrusted(project, driver)),
    readSettings(project.root).catch((error: unknown) => (lenient ? {} : Promise.reject(error))),
  ]);
  return { host, project, git, settings };
}

export async function readTips({ git }: Repository): Promise<Tips> {
  const [listing, refs] = await Promise.all([
    git.text(["worktree", "list", "--porcelain", "-z"]),
    git.text(["for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/heads"]),
  ]);
  const checkouts = listing.split("\0\0").flatMap((entry) => {
    const [, path, head, branch] =
      /^worktree ([^\0]+)\0HEAD (\w+)(?:\0branch refs\/heads\/([^\0]+))?/.exec(entry) ?? [];
    return path && head && !entry.includes("\0prunable") ? [{ path: resolve(path), head, branch }] : [];
  });
  return { checkouts, branches: new Map(refs.split("\n").map((line) => line.split(" ") as [string, string])) };
}

export function checkoutOf({ checkouts }: Tips, worktree: Worktree): Checkout | undefined {
  return checkouts.find(({ path }) => path === worktree.path);
}

export function checkoutOn({ checkouts }: Tips, branch: string): string | undefined {
  return checkouts.find((checkout) => checkout.branch === branch)?.path;
}

export function requireFolder({ name, path }: Worktree): void {
  if (!isDirectory(path)) throw new CwError(`the folder of ${name} is gone`, `cw work rm ${name} clears it away`);
}

/** `git merge-tree --write-tree`, on which every trial rests, came with this version. */
const OLDEST_GIT = "2.38";

export async function requireNewGit({ git }: Repository): Promise<void> {
  const version = /\d+\.\d+\.\d+/.exec(await git.text(["version"]))?.[0];
  if (!version || Bun.semver.satisfies(version, `>=${OLDEST_GIT}`)) return;
  throw new CwError(
    `worktrees need git ${OLDEST_GIT} or later, and this is git ${version}`,
    "nothing was made; install a newer git",
  );
}
