import { constants, copyFileSync, mkdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { CwError, UsageError } from "../../platform/errors";
import { makePrivateDir, statOf } from "../../platform/files";
import type { Host } from "../../platform/host";
import { lock } from "../../platform/lock";
import { shellLine, spawnOptions } from "../../platform/process";
import { entryAt, fileStamp, readStatus } from "./changes";
import { startCheckpoints } from "./checkpoints/snapshot";
import { cacheFolder, freePortBlock, isolationEnvironment } from "./isolation";
import { requireProject } from "./lookup";
import type { Repository } from "./repository";
import { openRepository } from "./repository";
import { readSettings } from "./settings";
import type { Worktree } from "./store";
import { saveWorktree, stateFile, worktreeAt, worktreesOf, worktreesRoot } from "./store";
import { parentsOf } from "./tree-diff";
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

async function addCheckout(repository: Repository, name: string, base: string, start: string): Promise<Worktree> {
  const { host, git, project } = repository;
  const [path, branch] = [join(project.folder, name), `cw/${name}`];
  using _lock = await lockWorktrees(host);
  // macOS and Windows take two names that differ in case for one folder.
  const twin = worktreesOf(project).find((other) => other.name.toLowerCase() === name.toLowerCase());
  if (twin) throw new CwError(`the worktree ${twin.name} exists already`, `cw work open ${twin.name} opens it`);
  if (entryAt(path)) throw new CwError(`${path} exists already`, "move it away, or choose another name");
  if (await git.resolve(`refs/heads/${branch}`)) {
    throw new CwError(`the branch ${branch} exists already`, "delete it, or choose another name");
  }
  const record = { branch, base, start, created: Date.now(), port: freePortBlock(host) };
  const worktree = { ...record, name, path, project, included: {}, needsSetup: true };
  rmSync(stateFile(worktree), { recursive: true, force: true });
  // The record comes first, so that cw work rm can clear away whatever a kill leaves.
  saveWorktree(worktree);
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

/**
 * Copies in the untracked files that .worktreeinclude names, and gives the record's `included`. The repository writes
 * that file, so nothing is replaced, and no link is followed on either side.
 */
async function copyIncluded({ git, project }: Repository, worktree: Worktree): Promise<Worktree["included"]> {
  if (!statOf(join(project.root, ".worktreeinclude"))) return {};
  for (const path of await git.list(["ls-files", "-z", "--others", "--ignored", "--exclude-from=.worktreeinclude"])) {
    const [from, to] = [join(project.root, path), join(worktree.path, path)];
    const source = entryAt(from);
    const blocked = parentsOf(path).some((parent) => entryAt(worktree.path, parent)?.isDirectory() === false);
    if (!source || source.isDirectory() || blocked || entryAt(to)) continue;
    mkdirSync(dirname(to), { recursive: true });
    if (source.isSymbolicLink()) symlinkSync(readlinkSync(from), to);
    else copyFileSync(from, to, constants.COPYFILE_FICLONE);
  }
  const visible = await readStatus(git.at(worktree.path), "--untracked-files=all");
  return Object.fromEntries(visible.map(({ path }) => [path, fileStamp(join(worktree.path, path))]));
}

/** Makes a branch and a checkout of it for the project that cw runs in. `runSetup` comes next. */
export async function createWorktree(host: Host, name: string, base?: string): Promise<Worktree> {
  checkName(name);
  // The root is made first, so that the project's folder is named with its links resolved.
  makePrivateDir(worktreesRoot(host));
  const repository = await openRepository(host, await requireProject(host));
  // Without its filters the files would be checked out wrong.
  requireTrust(repository.project, repository.git.disabled);
  const added = await addCheckout(repository, name.normalize(), ...(await chooseBase(repository, base)));
  makePrivateDir(cacheFolder(host, added));
  await startCheckpoints(repository, added);
  // git reads again every file that is as new as the index, which each one of a fresh checkout may be.
  await repository.git.at(added.path).run(["update-index", "-q", "--refresh"]);
  const included = await copyIncluded(repository, added);
  const worktree = { ...added, included, needsSetup: repository.settings.setup !== undefined };
  saveWorktree(worktree);
  return worktree;
}

/** Runs the set-up command unless it has succeeded before, with its output on stderr. Throws when it is not trusted. */
export async function runSetup(host: Host, worktree: Worktree): Promise<{ exitCode: number }> {
  const settings = worktree.needsSetup ? await readSettings(worktree.project.root) : {};
  if (!settings.setup) return { exitCode: 0 };
  requireTrust(worktree.project, [{ key: "setup", command: settings.setup }]);
  const place = { cwd: worktree.path, env: isolationEnvironment(host, worktree, settings) };
  const launch = spawnOptions(host, shellLine(host, settings.setup, place));
  const exitCode = await Bun.spawn({ ...launch, stdio: ["ignore", 2, 2] }).exited;
  if (exitCode === 0) saveWorktree({ ...worktree, needsSetup: false });
  return { exitCode };
}
