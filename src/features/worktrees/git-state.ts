// This reads what git is in the middle of, from its own folders and without running it.

import { dirname, join, resolve } from "node:path";
import { listDir, readText, statOf } from "../../platform/files";
import type { Project } from "./store";

/** git keeps each of these files while an operation waits for the user. A rebase may also be in the middle of a merge. */
const MARKERS = [
  ["rebase-merge", "rebase"],
  ["rebase-apply/applying", "am"],
  ["rebase-apply", "rebase"],
  ["MERGE_HEAD", "merge"],
  ["CHERRY_PICK_HEAD", "cherry-pick"],
  ["REVERT_HEAD", "revert"],
] as const;

export type Operation = (typeof MARKERS)[number][1];

function linkedFolders({ repository }: Project): string[] {
  return listDir(join(repository, "worktrees")).map((name) => join(repository, "worktrees", name));
}

/** Gives the git directory of a linked checkout, even one whose own folder has been deleted. */
export function gitFolderOf(project: Project, checkout: string): string | undefined {
  return linkedFolders(project).find(
    (folder) => dirname(resolve(folder, readText(join(folder, "gitdir"))?.trimEnd() ?? "")) === checkout,
  );
}

export function operationIn(project: Project, checkout: string): Operation | undefined {
  const folder = gitFolderOf(project, checkout) ?? project.repository;
  return MARKERS.find(([marker]) => statOf(join(folder, marker)))?.[1];
}

/** A branch that is being rebased shows as checked out nowhere, and `git rebase --abort` would undo a landing on it. */
export function isBeingRebased(project: Project, branch: string): boolean {
  return [project.repository, ...linkedFolders(project)].some((folder) =>
    ["rebase-merge", "rebase-apply"].some(
      (kind) => readText(join(folder, kind, "head-name")) === `refs/heads/${branch}\n`,
    ),
  );
}
