import { rmdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { listDir } from "../../platform/files";
import type { Git } from "../../platform/git";

export interface FileChange {
  path: string;
  action: "create" | "modify" | "delete";
}

const ACTIONS: Record<string, FileChange["action"]> = { A: "create", D: "delete" };

/** Gives what turns one tree into another. Submodules are left out. */
export async function diffTrees(git: Git, from: string, to: string): Promise<FileChange[]> {
  const fields = await git.list(["diff-tree", "-r", "-z", "--name-status", "--ignore-submodules", from, to]);
  return fields.flatMap((status, at) =>
    at % 2 === 0 ? [{ path: fields[at + 1] as string, action: ACTIONS[status] ?? "modify" }] : [],
  );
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
