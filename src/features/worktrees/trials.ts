// This runs trial merges. Each result is kept under the two commits that it was made on, so none can be out of date.

import { availableParallelism } from "node:os";
import { unlessUnwritable } from "../../platform/errors";
import { readJsonIfValid, writeAtomic } from "../../platform/files";
import { type Git, gitFailure } from "../../platform/git";
import type { Repository } from "./repository";
import { projectCache, shortHash, type Worktree } from "./store";
import { type DiffEntry, diffEntries, GITLINK } from "./tree-diff";

const CACHE_VERSION = 2;

/** A reflog has such an entry for each commit that was made in its checkout. */
const MADE_HERE = /^(commit( \(amend\))?|cherry-pick|revert|am|.* \((pick|continue|reword|squash|fixup)\)):/;

export interface Merge {
  tree: string;
  conflicts: string[];
}

export interface BaseTrial {
  ahead: number;
  behind: number;
  /** The worktree's commits change these files. */
  files: string[];
  /** These of the files are new. */
  added: string[];
  movesSubmodules: boolean;
  conflicts: string[];
  /** The base has all its work: by a merge, or by a squash or a cherry-pick. */
  contained: boolean;
  headTree: string;
  /** `tree` is what landing the worktree alone would give. */
  tree: string;
}

/** Merges two commits in git's object store alone. */
export async function mergeCommits(git: Git, ours: string, theirs: string): Promise<Merge> {
  const args = ["merge-tree", "--write-tree", "--name-only", "-z", ours, theirs];
  const result = await git.with({ LC_ALL: "C" }).run(args);
  if (result.stderr.includes("unrelated histories")) return { tree: "", conflicts: ["(no common history)"] };
  const [tree, ...conflicts] = (result.stdout.split("\0\0")[0] ?? "").split("\0").filter(Boolean);
  if (result.exitCode > 1 || !tree) throw gitFailure(args, result);
  // Some conflicts, such as a folder renamed two ways, belong to no file.
  return { tree, conflicts: result.exitCode === 1 && conflicts.length === 0 ? ["(a renamed folder)"] : conflicts };
}

/** A branch that has merged a sibling may have parted from its base at several commits. The merge then shows its work. */
async function ownChanges(git: Git, base: string, head: string, merged: string): Promise<DiffEntry[]> {
  const [fork = base, ...others] = (await git.text(["merge-base", "--all", base, head])).split("\n");
  return others.length > 0 ? diffEntries(git, base, merged) : diffEntries(git, fork, head);
}

async function tryAgainstBase(git: Git, base: string, head: string): Promise<BaseTrial> {
  const [counts, trees] = await Promise.all([
    git.text(["rev-list", "--left-right", "--count", `${base}...${head}`]),
    git.text(["rev-parse", `${base}^{tree}`, `${head}^{tree}`]),
  ]);
  const [behind = 0, ahead = 0] = counts.split("\t").map(Number);
  const [baseTree = "", headTree = ""] = trees.split("\n");
  const { tree, conflicts } = ahead === 0 ? { tree: baseTree, conflicts: [] } : await mergeCommits(git, base, head);
  const entries = ahead > 0 && tree ? await ownChanges(git, base, head, tree) : [];
  const files = entries.map(({ path }) => path);
  const added = entries.filter(({ status, mode }) => status === "A" && mode !== GITLINK).map(({ path }) => path);
  const movesSubmodules = entries.some(({ mode }) => mode === GITLINK);
  // An empty commit is still someone's work, but a merge of the base alone is not.
  const onlyMerges = async (): Promise<boolean> => !(await git.text(["rev-list", "--no-merges", `${base}..${head}`]));
  const changesNothing = conflicts.length === 0 && tree === baseTree;
  const contained = ahead === 0 || (changesNothing && (files.length > 0 || (await onlyMerges())));
  return { ahead, behind, files, added, movesSubmodules, conflicts, contained, headTree, tree };
}

/** Works like `Promise.all` over a map, with only as many under way as there are cores to keep busy. */
export async function mapInTurn<Item, Result>(items: Item[], work: (item: Item) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  const queue = items.entries();
  const drain = async (): Promise<void> => {
    for (const [at, item] of queue) results[at] = await work(item);
  };
  await Promise.all(Array.from({ length: availableParallelism() + 1 }, drain));
  return results;
}

export class Trials {
  private readonly git: Git;
  private readonly path: string;
  private readonly known: Record<string, unknown>;
  private readonly used: Record<string, unknown> = {};

  constructor({ host, project, git }: Repository) {
    this.git = git;
    // A merge driver that is switched off gives conflicts that trusting it takes away.
    this.path = projectCache(host, project, `trials-${shortHash(JSON.stringify([CACHE_VERSION, git.disabled]))}.json`);
    this.known = readJsonIfValid(this.path) ?? {};
  }

  private async remembered<Result>(key: string, make: () => Promise<Result>): Promise<Result> {
    this.used[key] ??= this.known[key] ?? (await make());
    return this.used[key] as Result;
  }

  againstBase(base: string, head: string): Promise<BaseTrial> {
    return this.remembered(`${base}..${head}`, () => tryAgainstBase(this.git, base, head));
  }

  conflictsBetween(one: string, other: string): Promise<string[]> {
    return this.remembered(`${one}+${other}`, async () => (await mergeCommits(this.git, one, other)).conflicts);
  }

  /** Tells whether any commit that was made in the worktree leads up to `head`. */
  hasOwnCommit({ path, start }: Worktree, head: string): Promise<boolean> {
    return this.remembered(`${path}:${start}..${head}`, async () => {
      const entries = await this.git.at(path).list(["log", "-z", "--walk-reflogs", "--format=%H %gs", "HEAD", "--"]);
      const since = new Set((await this.git.text(["rev-list", `${start}..${head}`])).split("\n"));
      return entries.some((entry) => {
        const [commit = "", ...words] = entry.split(" ");
        return since.has(commit) && MADE_HERE.test(words.join(" "));
      });
    });
  }

  /** Keeps the results that were asked for, and drops the rest, whose commits have been left behind. */
  save(): void {
    if (Object.keys(this.used).every((key) => key in this.known)) return;
    unlessUnwritable(() => writeAtomic(this.path, JSON.stringify(this.used), { disposable: true }));
  }
}
