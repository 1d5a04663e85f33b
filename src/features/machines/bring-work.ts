// This makes a worktree here that holds a remote session's branch and uncommitted changes.
import { writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { checkoutAround, isWithin } from "../../catalog/sessions";
import { scratchFolder } from "../../platform/drafts";
import { CwError, describeError } from "../../platform/errors";
import { isDirectory } from "../../platform/files";
import type { Git } from "../../platform/git";
import type { Host } from "../../platform/host";
import { cachePath } from "../../platform/own-files";
import { nameOnOneLine } from "../../session/text";
import { entryAt } from "../worktrees/changes";
import { createWorktrees } from "../worktrees/create";
import { requireProject } from "../worktrees/lookup";
import { openRepository, type Repository, readTips, type Tips } from "../worktrees/repository";
import { readWorktree, saveWorktree, type Worktree } from "../worktrees/store";
import { branchThere, tipHere } from "./checkout";
import { askPeer } from "./peer-request";
import type { PortableSession } from "./portable-session";
import { MAX_WORK_BYTES, type PortableWork, workSchema } from "./portable-work";

/** The other machine is told of this many recent commits and as many branches, so that it sends only what is new. */
const NAMED_COMMITS = 200;

export interface Brought {
  worktree: Worktree;
  /** This is the session's own directory within the worktree. */
  directory: string;
  /** These new files stayed on the other machine, since each holds a secret. */
  withheld: string[];
}

async function commitsHere(git: Git, head: string): Promise<string[]> {
  if (await git.resolve(`${head}^{commit}`)) return [head];
  const recent = await git.text(["rev-list", `--max-count=${NAMED_COMMITS}`, "--all"]);
  const tips = await git.text(["rev-list", "--no-walk", "--branches", "--remotes"]);
  return [...new Set([...recent.split("\n"), ...tips.split("\n").slice(0, NAMED_COMMITS)])].filter(Boolean);
}

/** A synced copy and cw 0.1.0 say only which branch it was, so the work is that branch as it is known here. */
async function fetchWork({ host, git }: Repository, fetched: PortableSession): Promise<PortableWork> {
  const { tool, id, ssh, machine } = fetched.session;
  if (!fetched.checkout) {
    const branch = branchThere(fetched);
    const head = branch && (await tipHere(git, branch));
    if (head) return { branch, head, withheld: [] };
    throw new CwError(
      `${machine} did not send the session's checkout, and ${branch ? `there is no branch ${branch} here` : "its branch is not recorded"}`,
      "fetch the branch with git, or leave out --worktree",
    );
  }
  const have = await commitsHere(git, fetched.checkout.head);
  return askPeer(host, ssh ?? machine, { ask: "work", tool, id, have }, workSchema, MAX_WORK_BYTES * 3);
}

function freeName({ project }: Repository, { branches }: Tips, branch = "pulled"): string {
  const words = branch.replace(/^cw\//, "").match(/[\p{L}\p{N}_]+/gu) ?? [];
  const stem =
    words
      .join("-")
      .replace(/^[_-]+/, "")
      .slice(0, 50) || "pulled";
  for (let count = 1; ; count++) {
    const name = count === 1 ? stem : `${stem}-${count}`;
    const isTaken = branches.has(`cw/${name}`) || entryAt(project.folder, name) || readWorktree(project.folder, name);
    if (!isTaken && name !== "all") return name;
  }
}

/**
 * The worktree is on the branch itself only if that is new here, since `cw work rm` deletes a worktree's branch. Otherwise
 * it keeps the branch that cw gives it, and lands on the user's.
 */
async function worktreeAtHead(
  repository: Repository,
  directory: string,
  { branch, head }: PortableWork,
): Promise<Worktree> {
  const { host, git } = repository;
  const tips = await readTips(repository);
  const isNew = branch !== undefined && !tips.branches.has(branch);
  const name = freeName(repository, tips, branch);
  const { worktrees } = await createWorktrees({ ...host, cwd: directory }, [name], isNew ? undefined : branch);
  const made = worktrees[0] as Worktree;
  const own = isNew ? branch : made.branch;
  await git.at(made.path).text(["checkout", "--quiet", "--force", "-B", own, head]);
  if (own !== made.branch) await git.text(["update-ref", "-d", `refs/heads/${made.branch}`, made.start]);
  const start = (await git.run(["merge-base", made.start, head])).stdout.trim() || made.start;
  const worktree = { ...made, branch: own, start };
  saveWorktree(worktree);
  return worktree;
}

/** `directory` is where the session would otherwise continue. Its checkout is left as it is. */
export async function bringWork(host: Host, fetched: PortableSession, directory: string): Promise<Brought> {
  const repository = await openRepository(host, await requireProject(host, directory));
  const work = await fetchWork(repository, fetched);
  using scratch = scratchFolder(cachePath(host, "scratch"));
  const asFile = (name: string, base64: string): string => {
    writeFileSync(join(scratch.path, name), Buffer.from(base64, "base64"));
    return join(scratch.path, name);
  };
  if (work.bundle) await repository.git.text(["bundle", "unbundle", asFile("commits.bundle", work.bundle)]);
  const worktree = await worktreeAtHead(repository, directory, work);
  if (work.patch) {
    const copies = Object.keys(worktree.included).map((path) => `--exclude=${path}`);
    const apply = ["apply", "--whitespace=nowarn", ...copies, asFile("changes.patch", work.patch)];
    await repository.git
      .at(worktree.path)
      .text(apply)
      .catch((error: unknown) => {
        throw new CwError(
          `the uncommitted changes do not apply: ${describeError(error)}`,
          `cw work rm ${worktree.name} removes the worktree`,
        );
      });
  }
  const within = join(
    worktree.path,
    fetched.place.fromRepository ?? relative(checkoutAround(directory)?.checkout ?? directory, directory),
  );
  const isInside = isWithin(within, worktree.path) && isDirectory(within);
  return { worktree, directory: isInside ? within : worktree.path, withheld: work.withheld.map(nameOnOneLine) };
}
