// This keeps worktrees and their records. `cw notify` loads this on every hook call, so it imports little.

import { realpathSync } from "node:fs";
import { basename, join, sep } from "node:path";
import { listDir, unlessMissing } from "../../platform/files";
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
}

export interface Worktree extends WorktreeRecord {
  name: string;
  path: string;
  project: Project;
}

const WORKTREE = new VersionedRecord<WorktreeRecord>(1, ({ project, branch }) => project && branch);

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

export function saveWorktree(worktree: Worktree): void {
  const { name: _name, path: _path, project, ...record } = worktree;
  const { folder: _folder, ...recordedProject } = project;
  WORKTREE.write(stateFile(worktree, "worktree.json"), { ...record, project: recordedProject });
}

function readWorktree(folder: string, name: string): Worktree | undefined {
  const record = WORKTREE.read(projectFile({ folder }, "worktrees", name, "worktree.json"));
  return record && { ...record, name, path: join(folder, name), project: { ...record.project, folder } };
}

/** Gives a project's worktrees, oldest first. */
export function worktreesOf({ folder }: Pick<Project, "folder">): Worktree[] {
  return listDir(projectFile({ folder }, "worktrees"))
    .flatMap((name) => readWorktree(folder, name) ?? [])
    .sort((a, b) => a.created - b.created);
}

export function allWorktrees(host: Host): Worktree[] {
  const root = worktreesRoot(host);
  return listDir(root)
    .sort()
    .flatMap((key) => worktreesOf({ folder: join(root, key) }));
}

/** Reads no record, and so is quick and cannot fail on one. */
export function hasWorktrees(host: Host): boolean {
  const root = worktreesRoot(host);
  return listDir(root).some((key) => listDir(projectFile({ folder: join(root, key) }, "worktrees")).length > 0);
}

/** Gives the worktree that a directory is in, found without running git. */
export function worktreeAt(host: Host, directory: string): Worktree | undefined {
  const root = worktreesRoot(host);
  const real = unlessMissing(() => realpathSync.native(directory));
  if (!real?.startsWith(root + sep)) return undefined;
  const [key = "", name] = real.slice(root.length + 1).split(sep);
  return name ? readWorktree(join(root, key), name) : undefined;
}
