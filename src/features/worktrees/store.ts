// This keeps worktrees and their records. `cw notify` loads this on every hook call, so it imports little.

import { realpathSync } from "node:fs";
import { basename, join, sep } from "node:path";
import { describeError } from "../../platform/errors";
import { listDir, unlessMissing, writeAtomic } from "../../platform/files";
import type { Host } from "../../platform/host";
import { cachePath, dataPath } from "../../platform/own-files";
import { VersionedRecord } from "../../platform/versioned";

/** A `Project` is a git repository, with all its checkouts. */
export interface Project {
  name: string;
  /** `root` is the user's own checkout, which holds crossweave.config.json. */
  root: string;
  /** `repository` is the git directory that all its checkouts share. */
  repository: string;
  /** This folder holds the checkouts that cw made for the repository. */
  folder: string;
}

export interface WorktreeRecord {
  project: Omit<Project, "folder">;
  branch: string;
  /** The worktree started from this branch, and lands on it. */
  base: string;
  /** The worktree started from this commit. */
  start: string;
  created: number;
  port: number;
  /**
   * `included` holds the copies made for .worktreeinclude that git does not ignore, each with its `fileStamp` when it
   * was made.
   */
  included: Record<string, string>;
  /** The set-up command has yet to succeed. */
  needsSetup: boolean;
  /** cw had finished copying files in and setting up at this time, so a later change to a copy is someone's edit. */
  prepared?: number;
  /** cw has landed work from it. */
  landed?: boolean;
}

export interface Worktree extends WorktreeRecord {
  name: string;
  path: string;
  project: Project;
}

const WORKTREE = new VersionedRecord<WorktreeRecord>(
  1,
  ({ project, branch, base, created, included }) =>
    project?.name !== undefined && project.root && project.repository && branch && base && created && included,
);

export function shortHash(text: string, length = 8): string {
  return Bun.SHA256.hash(text, "hex").slice(0, length);
}

/** The root has its links resolved, as have the paths that git and the agents report. */
export function worktreesRoot(host: Host): string {
  const root = dataPath(host, "worktrees");
  return unlessMissing(() => realpathSync.native(root)) ?? root;
}

export function projectFolder(host: Host, { name, repository }: Pick<Project, "name" | "repository">): string {
  return join(worktreesRoot(host), `${name.replace(/[^\p{L}\p{N}_-]/gu, "-")}-${shortHash(repository)}`);
}

export function projectFile({ folder }: Pick<Project, "folder">, ...names: string[]): string {
  return join(folder, ".cw", ...names);
}

/** Gives a file of cw's own about a worktree or, with no names, the folder of them. */
export function stateFile({ project, name }: Worktree, ...names: string[]): string {
  return projectFile(project, "worktrees", name, ...names);
}

export function projectCache(host: Host, project: Project, ...names: string[]): string {
  return cachePath(host, "worktrees", basename(project.folder), ...names);
}

function recordPath(folder: string, name: string): string {
  return projectFile({ folder }, "worktrees", name, "worktree.json");
}

/** The session table reads this file, so that the sessions of a worktree that is gone keep their project. */
export function noteOwner(project: Project): void {
  writeAtomic(projectFile(project, "project"), `${project.root}\n`);
}

export function saveWorktree(worktree: Worktree): void {
  const { name: _name, path: _path, project, ...record } = worktree;
  const { folder: _folder, ...recordedProject } = project;
  WORKTREE.write(recordPath(project.folder, worktree.name), { ...record, project: recordedProject });
}

export function readWorktree(folder: string, name: string): Worktree | undefined {
  const record = WORKTREE.read(recordPath(folder, name));
  return record && { ...record, name, path: join(folder, name), project: { ...record.project, folder } };
}

/** A worktree whose record cannot be read is known only by its folder. */
export interface DamagedWorktree {
  name: string;
  folder: string;
  record: string;
  problem: string;
}

function scan(folder: string): { whole: Worktree[]; damaged: DamagedWorktree[] } {
  const [whole, damaged]: [Worktree[], DamagedWorktree[]] = [[], []];
  for (const name of listDir(projectFile({ folder }, "worktrees"))) {
    try {
      const worktree = readWorktree(folder, name);
      if (worktree) whole.push(worktree);
    } catch (error) {
      damaged.push({ name, folder, record: recordPath(folder, name), problem: describeError(error) });
    }
  }
  return { whole: whole.sort((a, b) => a.created - b.created), damaged };
}

function projectFolders(host: Host): string[] {
  const root = worktreesRoot(host);
  return listDir(root)
    .sort()
    .map((key) => join(root, key));
}

/** Gives a project's worktrees, oldest first. `damagedWorktrees` has those that are left out. */
export function worktreesOf({ folder }: Pick<Project, "folder">): Worktree[] {
  return scan(folder).whole;
}

export function allWorktrees(host: Host): Worktree[] {
  return projectFolders(host).flatMap((folder) => scan(folder).whole);
}

export function damagedWorktrees(host: Host, project?: Project): DamagedWorktree[] {
  return (project ? [project.folder] : projectFolders(host)).flatMap((folder) => scan(folder).damaged);
}

/** Reads no record, and so is quick and cannot fail on one. */
export function hasWorktrees(host: Host): boolean {
  return projectFolders(host).some((folder) => listDir(projectFile({ folder }, "worktrees")).length > 0);
}

/** Gives the worktree that a directory is in, found without running git. */
export function worktreeAt(host: Host, directory: string): Worktree | undefined {
  const root = worktreesRoot(host);
  const real = unlessMissing(() => realpathSync.native(directory));
  if (!real?.startsWith(root + sep)) return undefined;
  const [key = "", name] = real.slice(root.length + 1).split(sep);
  return name ? readWorktree(join(root, key), name) : undefined;
}
