// This describes the checkout that a session worked in, so that another machine can say how its own differs.
import { readFileSync, readlinkSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import * as z from "zod";
import { checkoutAround } from "../../catalog/sessions";
import { isDirectory, statOf } from "../../platform/files";
import { Git } from "../../platform/git";
import type { Host } from "../../platform/host";
import { findProgram } from "../../platform/process";
import type { Session } from "../../session/model";
import { nameOnOneLine } from "../../session/text";
import { type Change, entryAt, readStatus } from "../worktrees/changes";
import { worktreeAt } from "../worktrees/store";
import { Directories } from "./directories";
import type { PortableSession } from "./portable-session";

const MAX_COMPARED_FILES = 1000;
/** A larger file is compared by its size alone. */
const MAX_HASHED_BYTES = 5e6;

export const commitSchema = z.string().regex(/^[\da-f]{40,64}$/);
/** git refuses what else is wrong with a name. This much keeps it from being an option or a revision. */
const branchSchema = z.string().regex(/^(?!-|HEAD$)(?!.*(?:\.\.|@\{))[^\p{C}\s~^:?*[\\]{1,200}$/u);

export const checkoutSchema = z.object({
  branch: branchSchema.optional().catch(undefined),
  head: commitSchema,
  /** Each file that is not committed comes with a fingerprint of what it holds. */
  files: z.array(z.tuple([z.string(), z.string()])).max(MAX_COMPARED_FILES),
  unlisted: z.int().nonnegative(),
});

export type CheckoutState = z.output<typeof checkoutSchema>;

/** This is a session's work as it lies in a repository. */
export interface Work extends Pick<CheckoutState, "branch" | "head"> {
  git: Git;
  changes: Change[];
}

async function gitAround(host: Host, directory: string): Promise<Git | undefined> {
  const checkout = isAbsolute(directory) && isDirectory(directory) && checkoutAround(directory)?.checkout;
  return checkout && findProgram(host, "git") ? Git.open(host, checkout) : undefined;
}

async function currentBranch(git: Git): Promise<string | undefined> {
  return (await git.text(["branch", "--show-current"])) || undefined;
}

/** If the checkout has been switched to another branch since the session, its files are no longer that session's. */
export async function workOf(host: Host, session: Session): Promise<Work | undefined> {
  const git = await gitAround(host, session.cwd);
  const head = await git?.resolve("HEAD");
  if (!git || !head) return undefined;
  const [branch, recorded] = [await currentBranch(git), branchSchema.safeParse(session.branch).data];
  if (recorded && recorded !== branch) {
    // Some agents record only the branch that a session began on. git rewrites HEAD when the branch is switched.
    const switched =
      statOf(await git.text(["rev-parse", "--path-format=absolute", "--git-path", "HEAD"]))?.mtimeMs ?? 0;
    const tip = switched > session.updated && (await git.resolve(`refs/heads/${recorded}`));
    if (tip) return { git, branch: recorded, head: tip, changes: [] };
  }
  const changes = await readStatus(git, "--untracked-files=all", "--ignore-submodules=all");
  // A name that ends in a slash is a repository of its own.
  return { git, branch, head, changes: changes.filter(({ path }) => !path.endsWith("/")) };
}

function fingerprint(checkout: string, path: string): string {
  const entry = entryAt(checkout, path);
  if (entry?.isSymbolicLink()) return `link ${Bun.hash(readlinkSync(join(checkout, path)))}`;
  if (!entry?.isFile()) return "gone";
  return `${entry.size} ${entry.size > MAX_HASHED_BYTES ? "" : Bun.hash(readFileSync(join(checkout, path)))}`;
}

export function stateOf({ git, branch, head, changes }: Work): CheckoutState {
  const listed = changes.slice(0, MAX_COMPARED_FILES);
  const files = listed.map(({ path }): [string, string] => [path, fingerprint(git.cwd, path)]);
  return { branch, head, files, unlisted: changes.length - listed.length };
}

/** This says how a directory here differs from the checkout that a remote session worked in. */
export interface Difference {
  /** The branch is null for a detached HEAD, and `branchHere` also for a directory outside git. */
  branch: string | null;
  branchHere: string | null;
  lacksCommits: boolean;
  /** These are not committed there, and are not the same here. The list is null if the other machine could not say. */
  files: string[] | null;
  /** So many more files are not committed there, and were not compared. */
  unlisted: number;
  /** A worktree with that work can be made here. */
  canBring: boolean;
}

/** Gives the commit that this repository knows a branch to be at. */
export async function tipHere(git: Git, branch: string): Promise<string | undefined> {
  return (await git.resolve(`refs/heads/${branch}`)) ?? git.resolve(`refs/remotes/origin/${branch}`);
}

async function holdsCommit(git: Git, commit: string): Promise<boolean> {
  return (await git.run(["merge-base", "--is-ancestor", commit, "HEAD"])).exitCode === 0;
}

export function branchThere({ session, checkout }: PortableSession): string | undefined {
  return checkout ? checkout.branch : branchSchema.safeParse(session.branch).data;
}

/** A worktree that was made for a branch which was here already has a branch of its own, and lands on that one. */
function standsFor(host: Host, directory: string, branch: string): boolean {
  const worktree = worktreeAt(host, directory);
  return worktree?.base === branch && worktree.branch.startsWith("cw/");
}

/** Gives undefined if the directory has all that the session's own has. */
export async function differenceFrom(
  host: Host,
  fetched: PortableSession,
  directory: string,
): Promise<Difference | undefined> {
  const { checkout, place } = fetched;
  const git = await gitAround(host, directory);
  const [branch = null, branchHere = null] = [branchThere(fetched), git && (await currentBranch(git))];
  const isInside = (path: string): boolean => !path.split(/[\\/]/).includes("..");
  const differing = checkout?.files.filter(
    ([path, theirs]) => isInside(path) && fingerprint(git?.cwd ?? directory, path) !== theirs,
  );
  const files = differing?.map(([path]) => nameOnOneLine(path)) ?? null;
  const lacksCommits = checkout !== undefined && !(git && (await holdsCommit(git, checkout.head)));
  const isOnAnotherBranch = git && branch && branch !== branchHere && !standsFor(host, directory, branch);
  const unlisted = checkout?.unlisted ?? 0;
  if (!isOnAnotherBranch && !lacksCommits && !files?.length && unlisted === 0) return undefined;
  const { repository } = await new Directories(host).describe(directory);
  const isSameRepository = !repository || !place.repository || repository === place.repository;
  const hasStart = git && (await git.resolve("HEAD")) && (checkout || (branch && (await tipHere(git, branch))));
  return { branch, branchHere, lacksCommits, files, unlisted, canBring: Boolean(isSameRepository && hasStart) };
}
