import { rmSync } from "node:fs";
import { join } from "node:path";
import { CwError, UsageError } from "../../platform/errors";
import { makePrivateDir } from "../../platform/files";
import type { Host } from "../../platform/host";
import { lock } from "../../platform/lock";
import { shellLine, spawnOptions } from "../../platform/process";
import { entryAt, fileStamp, readStatus } from "./changes";
import { startCheckpoints } from "./checkpoints/snapshot";
import { copyIncluded, editedCopies, preparedNow } from "./copies";
import { cacheFolder, freePortBlock, isolationEnvironment } from "./isolation";
import { findLacks, type Lacks } from "./lacks";
import { requireProject } from "./lookup";
import { openRepository, type Repository, requireNewGit } from "./repository";
import { readSettings } from "./settings";
import {
  noteOwner,
  projectFile,
  readWorktree,
  saveWorktree,
  stateFile,
  type Worktree,
  worktreeAt,
  worktreesOf,
  worktreesRoot,
} from "./store";
import { lendUnpushedSubmodules } from "./submodules";
import { requireTrust } from "./trust";

/** A name has to serve as a folder and as the end of a branch's name. */
function checkName(name: string): void {
  if (name === "all") throw new UsageError('a worktree cannot be named "all"', "cw land all means every worktree");
  if (/^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.-]{0,59}$/u.test(name) && !/\.\.|\.(lock)?$/.test(name)) return;
  throw new UsageError(
    `${JSON.stringify(name)} cannot name a worktree`,
    "use up to 60 letters, digits, dashes, underscores and inner dots, as in fix-login",
  );
}

async function chooseBase({ host, git, settings }: Repository, asked?: string): Promise<[string, string]> {
  const base =
    asked ??
    settings.converge?.baseBranch ??
    worktreeAt(host, host.cwd)?.base ??
    (await git.at(host.cwd).text(["branch", "--show-current"]));
  if (!base) throw new CwError("this checkout is not on a branch", "name one to start from with --base BRANCH");
  const { stdout } = await git.run(["show-ref", "--verify", "--hash", `refs/heads/${base}`]);
  if (stdout) return [base, stdout.trim()];
  throw new CwError(`there is no local branch "${base}" with a commit`, "commit first, or name another with --base");
}

/** Held while a worktree is added or removed: it guards the ports, and git's own list of worktrees. */
export function lockWorktrees(host: Host): Promise<Disposable> {
  return lock(join(worktreesRoot(host), ".lock"));
}

async function refuseTaken({ git, project }: Repository, name: string): Promise<void> {
  const path = join(project.folder, name);
  // macOS and Windows take two names that differ in case for one folder.
  const twin =
    readWorktree(project.folder, name) ??
    worktreesOf(project).find((other) => other.name.toLowerCase() === name.toLowerCase());
  if (twin) throw new CwError(`the worktree ${twin.name} exists already`, `cw work open ${twin.name} opens it`);
  if (entryAt(path)) throw new CwError(`${path} exists already`, "move it away, or choose another name");
  if (await git.resolve(`refs/heads/cw/${name}`)) {
    throw new CwError(`the branch cw/${name} exists already`, "delete it, or choose another name");
  }
}

async function addCheckout(repository: Repository, name: string, base: string, start: string): Promise<Worktree> {
  const { host, git, project } = repository;
  const [path, branch] = [join(project.folder, name), `cw/${name}`];
  using _lock = await lockWorktrees(host);
  await refuseTaken(repository, name);
  const record = { branch, base, start, created: Date.now(), port: freePortBlock(host) };
  const worktree = { ...record, name, path, project, included: {}, needsSetup: true };
  rmSync(stateFile(worktree), { recursive: true, force: true });
  // The record comes first, so that cw work rm can clear away whatever a kill leaves.
  saveWorktree(worktree);
  noteOwner(project);
  try {
    // The files come second, since which filters apply can only be read from inside the new checkout.
    await git.text(["worktree", "add", "--quiet", "--no-checkout", "-b", branch, path, start]);
    await git.at(path).text(["reset", "--quiet", "--hard"]);
  } catch (error) {
    await git.run(["worktree", "remove", "--force", path]);
    await git.run(["update-ref", "-d", `refs/heads/${branch}`, start]);
    rmSync(stateFile(worktree), { recursive: true, force: true });
    throw error;
  }
  return worktree;
}

/** Copies in what .worktreeinclude names, and gives the record's `included`. */
async function addCopies(repository: Repository, { path: root }: Worktree): Promise<Worktree["included"]> {
  if (!(await copyIncluded(repository, root))) return {};
  const visible = await readStatus(repository.git.at(root), "--untracked-files=all");
  return Object.fromEntries(visible.map(({ path }) => [path, fileStamp(join(root, path))]));
}

async function createWorktree(repository: Repository, name: string, base: string, start: string): Promise<Worktree> {
  const added = await addCheckout(repository, name, base, start);
  makePrivateDir(cacheFolder(repository.host, added));
  await startCheckpoints(repository, added);
  // git reads again every file that is as new as the index, which each one of a fresh checkout may be.
  await repository.git.at(added.path).run(["update-index", "-q", "--refresh"]);
  await lendUnpushedSubmodules(repository, added);
  const included = await addCopies(repository, added);
  const worktree = {
    ...added,
    included,
    prepared: await preparedNow(),
    needsSetup: repository.settings.setup !== undefined,
  };
  saveWorktree(worktree);
  return worktree;
}

/**
 * Makes a branch and a checkout for each name, all from one commit, in the project that cw runs in. `runSetup` comes
 * next. The first time in a project, it also gives what its worktrees lack.
 */
export async function createWorktrees(
  host: Host,
  typed: string[],
  base?: string,
): Promise<{ worktrees: Worktree[]; lacks?: Lacks }> {
  for (const name of typed) checkName(name);
  const names = typed.map((name) => name.normalize());
  // The root is made first, so that the project's folder is named with its links resolved.
  makePrivateDir(worktreesRoot(host));
  const repository = await openRepository(host, await requireProject(host));
  await requireNewGit(repository);
  // Without its filters the files would be checked out wrong.
  requireTrust(repository.project, repository.git.disabled);
  const start = await chooseBase(repository, base);
  // The first name is looked at as its worktree is made, and no later one may fail after that.
  for (const name of names.slice(1)) await refuseTaken(repository, name);
  const isFirst = !entryAt(projectFile(repository.project, "worktrees"));
  const worktrees: Worktree[] = [];
  for (const name of names) worktrees.push(await createWorktree(repository, name, ...start));
  return { worktrees, lacks: isFirst ? await findLacks(repository, worktrees[0] as Worktree) : undefined };
}

/** Runs the set-up command unless it has succeeded before, with its output on stderr. Throws when it is not trusted. */
export async function runSetup(host: Host, worktree: Worktree): Promise<{ exitCode: number }> {
  const settings = worktree.needsSetup ? await readSettings(worktree.project.root) : {};
  if (!settings.setup) return { exitCode: 0 };
  requireTrust(worktree.project, [{ key: "setup", command: settings.setup }]);
  const place = { cwd: worktree.path, env: isolationEnvironment(host, worktree, settings) };
  const launch = spawnOptions(host, shellLine(host, settings.setup, place));
  const edited = await editedCopies(await openRepository(host, worktree.project), worktree);
  const exitCode = await Bun.spawn({ ...launch, stdio: ["ignore", 2, 2] }).exited;
  // What the set-up writes into a copy can be written again, unlike an edit that came before it.
  saveWorktree({
    ...worktree,
    needsSetup: exitCode !== 0,
    ...(edited.length === 0 && { prepared: await preparedNow() }),
  });
  return { exitCode };
}
