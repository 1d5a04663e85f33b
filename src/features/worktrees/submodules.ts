// Each checkout has a clone of its own of every submodule, so a commit made in a worktree's clone exists only there, and
// goes when the worktree does. This carries such commits between checkouts.

import { join } from "node:path";
import { isDirectory, listDir } from "../../platform/files";
import type { Git } from "../../platform/git";
import { entryAt } from "./changes";
import { gitFolderOf } from "./git-state";
import type { Repository } from "./repository";
import type { Worktree } from "./store";
import { diffEntries, GITLINK } from "./tree-diff";

const LOCAL_TRANSFER = { GIT_ALLOW_PROTOCOL: "file" };

/** A `Link` is a submodule's path from the top of the project, and the commit that is recorded for it. */
interface Link {
  path: string;
  commit: string;
}

/** A `Clone` is one checkout's repository for a submodule. Its git reads objects and refs, and needs no files. */
interface Clone extends Link {
  git: Git;
  gitFolder: string;
}

/** Gives the links in a commit, or with `since` only those that differ from another commit's. */
async function linksIn(git: Git, commit: string, since?: string): Promise<Link[]> {
  if (since) {
    const moved = (await diffEntries(git, since, commit)).filter(({ mode }) => mode === GITLINK);
    return moved.map(({ path, object }) => ({ path, commit: object }));
  }
  const { stdout } = await git.run(["ls-tree", "-r", "-z", commit]);
  const entries = stdout.matchAll(/(?<=^|\0)160000 commit (\w+)\t([^\0]+)/g);
  return Array.from(entries, ([, commit = "", path = ""]) => ({ path, commit }));
}

/** git keeps a clone under the submodule's name, and leaves it there when the submodule's files are removed. */
async function keptClone(git: Git, gitFolder: string, commit: string, path: string): Promise<string | undefined> {
  const { stdout } = await git.run(["config", "-z", "--blob", `${commit}:.gitmodules`, "--list"]);
  const entry = stdout.split("\0").find((each) => each.endsWith(`.path\n${path}`));
  const name = entry?.slice("submodule.".length, -`.path\n${path}`.length);
  return name && !name.split(/[\\/]/).includes("..") ? join(gitFolder, "modules", name) : undefined;
}

/** Gives the clones that a checkout has of a commit's submodules, and of theirs in turn, outermost first. */
async function clonesIn(repository: Repository, checkout: string, commit: string, since?: string): Promise<Clone[]> {
  const { git, project } = repository;
  const below = async (parent: Clone, links: Link[]): Promise<Clone[]> => {
    const clones: Clone[] = [];
    for (const link of links) {
      const path = parent.path ? `${parent.path}/${link.path}` : link.path;
      const beside = join(checkout, path, ".git");
      const place = entryAt(beside) ? beside : await keptClone(parent.git, parent.gitFolder, parent.commit, link.path);
      if (!place) continue;
      const own = git.with({ GIT_DIR: place, GIT_WORK_TREE: project.root });
      const found = await own.run(["rev-parse", "--absolute-git-dir"]);
      if (found.exitCode !== 0) continue;
      const clone = { path, commit: link.commit, git: own, gitFolder: found.stdout.trimEnd() };
      clones.push(clone, ...(await below(clone, await linksIn(own, link.commit))));
    }
    return clones;
  };
  const gitFolder = gitFolderOf(project, checkout) ?? project.repository;
  return below({ path: "", commit, git, gitFolder }, await linksIn(git, commit, since));
}

/** Gives a git inside a submodule, if the checkout has its files. */
function inside({ git }: Repository, checkout: string, path: string): Git | undefined {
  return entryAt(checkout, path, ".git") && git.at(join(checkout, path));
}

async function has(git: Git | undefined, commit: string): Promise<boolean> {
  return (await git?.resolve(`${commit}^{commit}`)) !== undefined;
}

/** Gives the commits that lead to some revisions, and that no remote had when it was last fetched from. */
async function unpushed({ git }: Clone, ...revisions: string[]): Promise<string[]> {
  const { stdout } = await git.run(["rev-list", ...revisions, "--not", "--remotes", "--"]);
  return stdout.split("\n").filter(Boolean);
}

/** Copies a commit into another clone, under a ref that keeps it from being pruned. */
async function fetchInto(target: Git, { gitFolder }: Clone, commit: string): Promise<void> {
  const quietly = ["--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"];
  // The clone's config names a folder of files, which may have been deleted.
  const wanted = ["--upload-pack=git --work-tree=. upload-pack", "--", gitFolder, `${commit}:refs/cw/${commit}`];
  await target.with(LOCAL_TRANSFER).text(["-c", "protocol.version=2", "fetch", ...quietly, ...wanted]);
}

async function strandedAmong(repository: Repository, clones: Clone[]): Promise<string[]> {
  const stranded: string[] = [];
  for (const clone of clones) {
    const hasHome = inside(repository, repository.project.root, clone.path);
    if (!hasHome && (await unpushed(clone, clone.commit)).length > 0) stranded.push(clone.path);
  }
  return stranded;
}

/** Gives the submodules whose commits only the worktree has, and of which the user's checkout has no clone to take them. */
export async function strandedSubmodules(
  repository: Repository,
  worktree: Worktree,
  { base, head }: { base: string; head: string },
): Promise<string[]> {
  return strandedAmong(repository, await clonesIn(repository, worktree.path, head, base));
}

/**
 * Copies the submodule commits that `to` records, and `from` does not, from one checkout's clones to others'. Gives the
 * paths of the submodules whose commits no remote has.
 */
export async function carrySubmodules(
  repository: Repository,
  source: string,
  targets: string[],
  { from, to }: { from?: string; to: string },
): Promise<string[]> {
  const unpublished: string[] = [];
  for (const clone of await clonesIn(repository, source, to, from)) {
    if (!(await has(clone.git, clone.commit))) continue;
    for (const checkout of new Set(targets)) {
      const target = inside(repository, checkout, clone.path);
      if (target && !(await has(target, clone.commit))) await fetchInto(target, clone, clone.commit);
    }
    if ((await unpushed(clone, clone.commit)).length > 0) unpublished.push(clone.path);
  }
  return unpublished;
}

/**
 * Checks out the submodule commits that a checkout has just moved to. Left behind, a submodule would count as a change,
 * and committing that would move it back. Gives the paths of those that could not follow.
 */
export async function followSubmodules(
  repository: Repository,
  checkout: string,
  { from, to }: { from: string; to: string },
): Promise<string[]> {
  const behind: string[] = [];
  for (const { path, commit } of await clonesIn(repository, checkout, to, from)) {
    const git = inside(repository, checkout, path);
    if (!git || (await git.resolve("HEAD")) === commit) continue;
    const { exitCode } = await git.run(["checkout", "--quiet", "--no-overwrite-ignore", "--detach", commit]);
    if (exitCode !== 0) behind.push(path);
  }
  return behind;
}

/** Fills a submodule's empty folder in a new checkout from another's clone, with the same remote and no network. */
async function cloneInto({ git }: Repository, checkout: string, clone: Clone): Promise<void> {
  const folder = join(checkout, clone.path);
  if (!isDirectory(folder) || listDir(folder).length > 0 || !(await has(clone.git, clone.commit))) return;
  const options = ["--quiet", "--no-checkout", "--template=", "--origin=origin"];
  await git.with(LOCAL_TRANSFER).text(["clone", ...options, "--", clone.gitFolder, folder]);
  const copy = git.at(folder).with(LOCAL_TRANSFER);
  const fetched = "+refs/remotes/origin/*:refs/remotes/origin/*";
  await copy.text(["fetch", "--quiet", "--prune", "--no-recurse-submodules", "origin", fetched]);
  const url = (await clone.git.run(["config", "remote.origin.url"])).stdout.trim();
  if (url) await copy.text(["config", "remote.origin.url", url]);
  await copy.text(["checkout", "--quiet", "--detach", clone.commit]);
}

/** Gives a scratch checkout the submodules of its commit, from whichever checkout has each. */
export async function lendSubmodules(
  repository: Repository,
  scratch: string,
  commit: string,
  lenders: string[],
): Promise<void> {
  for (const lender of lenders) {
    for (const clone of await clonesIn(repository, lender, commit)) await cloneInto(repository, scratch, clone);
  }
}

/** Gives a new worktree the submodules whose commits it could not fetch, because the user has yet to push them. */
export async function lendUnpushedSubmodules(repository: Repository, { path, start }: Worktree): Promise<void> {
  if (!entryAt(path, ".gitmodules")) return;
  for (const clone of await clonesIn(repository, repository.project.root, start)) {
    if ((await unpushed(clone, clone.commit)).length > 0) await cloneInto(repository, path, clone);
  }
}

/** `SubmoduleWork` names the submodules of a worktree that hold commits which exist nowhere else. */
export interface SubmoduleWork {
  /** The worktree has a clone of some submodule. */
  any: boolean;
  unique: string[];
  /** The base records one of those commits, and the user's checkout has no clone to take it. */
  needed: string[];
}

export async function submoduleWork(
  repository: Repository,
  worktree: Worktree,
  { base, head }: { base?: string; head: string },
): Promise<SubmoduleWork> {
  const clones = await clonesIn(repository, worktree.path, head);
  const unique: string[] = [];
  for (const clone of clones) {
    const commits = await unpushed(clone, "HEAD", "--branches", "--glob=refs/stash*");
    const home = inside(repository, repository.project.root, clone.path);
    const input = commits.map((commit) => `${commit}\n`).join("");
    const found = input && (await home?.text(["cat-file", "--batch-check"], { input }));
    if (input && (found === undefined || found.includes(" missing"))) unique.push(clone.path);
  }
  const recorded = base && clones.length > 0 ? await clonesIn(repository, worktree.path, base) : [];
  return { any: clones.length > 0, unique, needed: await strandedAmong(repository, recorded) };
}
