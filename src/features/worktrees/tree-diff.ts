import { rmdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { listDir } from "../../platform/files";
import type { Git } from "../../platform/git";

export interface FileChange {
  path: string;
  action: "create" | "modify" | "delete";
}

const ACTIONS: Record<string, FileChange["action"]> = { A: "create", D: "delete" };

/** The commits that cw makes only for itself have this author, and so need no git config. */
export const OWN_IDENTITY = {
  GIT_AUTHOR_NAME: "cw",
  GIT_AUTHOR_EMAIL: "cw",
  GIT_COMMITTER_NAME: "cw",
  GIT_COMMITTER_EMAIL: "cw",
};

/** git gives this mode to the entry that names a submodule's commit. */
export const GITLINK = "160000";

/** The mode and the object are those on the second side of a comparison. */
export interface DiffEntry {
  path: string;
  status: string;
  mode: string;
  object: string;
}

export async function diffEntries(git: Git, ...args: string[]): Promise<DiffEntry[]> {
  const fields = await git.list(["diff-tree", "-r", "-z", "--ignore-submodules=none", ...args]);
  return fields.flatMap((facts, at) => {
    const [, mode = "", , object = "", status = ""] = facts.split(" ");
    return at % 2 === 0 ? [{ path: fields[at + 1] as string, status, mode, object }] : [];
  });
}

export function fileChange({ path, status }: DiffEntry): FileChange {
  return { path, action: ACTIONS[status] ?? "modify" };
}

/** Gives what turns one tree into another. Submodules are left out. */
export async function diffTrees(git: Git, from: string, to: string): Promise<FileChange[]> {
  return (await diffEntries(git, "--ignore-submodules=all", from, to)).map(fileChange);
}

/** Gives a patch that no program of the repository's has had a part in. */
export function patchBetween(git: Git, from: string, to: string): Promise<string> {
  const plain = ["--no-ext-diff", "--no-textconv", "--ignore-submodules=none"];
  return git.text(["-c", "core.quotePath=false", "diff-tree", "--patch", ...plain, from, to]);
}

/** Gives the folders that lead to a path in git's form, outermost first. */
export function parentsOf(path: string): string[] {
  const parts = path.split("/");
  return parts.slice(1).map((_, depth) => parts.slice(0, depth + 1).join("/"));
}

/** Deletes a file, and as git does, the folders that this leaves empty. */
export function removeFile(root: string, path: string): void {
  rmSync(join(root, path), { force: true });
  for (const parent of parentsOf(path).reverse()) {
    if (listDir(join(root, parent)).length > 0) return;
    rmdirSync(join(root, parent));
  }
}
