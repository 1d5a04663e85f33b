import { chmodSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { CwError, describeError } from "../../../platform/errors";
import { gitFailure, nulSeparated } from "../../../platform/git";
import { entryAt, nameSome } from "../changes";
import type { Repository } from "../repository";
import { stateFile, type Worktree } from "../store";
import { diffTrees, type FileChange, parentsOf, removeFile } from "../tree-diff";
import { dropOldest, record, type SavedCheckpoint } from "./log";
import { Snapshots } from "./snapshot";

export interface Restore {
  files: FileChange[];
  /** This checkpoint holds how things were. It is null for a dry run, or when nothing differed. */
  returnPoint: number | null;
}

/**
 * An `UnpackedCheckpoint` holds a checkpoint's files, unpacked beside the worktree, from where each is renamed into
 * place whole.
 */
class UnpackedCheckpoint {
  readonly files: string;
  private readonly folder: string;

  constructor(
    private readonly snapshots: Snapshots,
    private readonly commit: string,
  ) {
    this.folder = stateFile(snapshots.worktree, "staging");
    this.files = join(this.folder, "files");
    this[Symbol.dispose]();
    mkdirSync(this.files, { recursive: true });
  }

  async unpack(choose: (path: string) => boolean): Promise<void> {
    const git = this.snapshots.git.with({ GIT_INDEX_FILE: join(this.folder, "index"), GIT_WORK_TREE: this.files });
    await git.text(["read-tree", this.commit]);
    const input = nulSeparated((await git.at(this.files).list(["ls-files", "-z"])).filter(choose));
    await git.at(this.files).text(["checkout-index", "--force", "-z", "--stdin"], { input });
  }

  /** Gives those of some paths that the checkpoint's own .gitignore files match. */
  async ignored(paths: string[]): Promise<Set<string>> {
    await this.unpack(isIgnoreFile);
    const git = this.snapshots.git.at(this.files).with({ GIT_WORK_TREE: this.files });
    const args = ["check-ignore", "--no-index", "-z", "--stdin"];
    // Without the dot, a name that starts with a colon would be read as a pattern.
    const result = await git.run(args, { input: nulSeparated(paths.map((path) => `./${path}`)) });
    if (result.exitCode > 1) throw gitFailure(args, result);
    return new Set(result.stdout.split("\0").map((path) => path.slice(2)));
  }

  [Symbol.dispose](): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}

function isIgnoreFile(path: string): boolean {
  return basename(path) === ".gitignore";
}

/** A file is not deleted for being absent from a checkpoint that would have ignored it. */
async function withoutIgnored(unpacked: UnpackedCheckpoint, files: FileChange[]): Promise<FileChange[]> {
  if (!files.some(({ path }) => isIgnoreFile(path))) return files;
  const ignored = await unpacked.ignored(files.filter(({ action }) => action === "delete").map(({ path }) => path));
  return files.filter(({ path }) => !ignored.has(path));
}

function firstSurvivor(root: string, path: string, deleted: Set<string>): string | undefined {
  if (!entryAt(root, path)?.isDirectory()) return deleted.has(path) ? undefined : path;
  return readdirSync(join(root, path))
    .map((name) => firstSurvivor(root, `${path}/${name}`, deleted))
    .find(Boolean);
}

/** Why a file cannot be created without harm to something that the return point would not hold. */
function obstacleTo(root: string, path: string, deleted: Set<string>): string | undefined {
  for (const parent of parentsOf(path)) {
    const found = entryAt(root, parent);
    if (!found) return undefined;
    if (found.isSymbolicLink()) return `write through the symlink ${parent}`;
    if (!found.isDirectory()) return deleted.has(parent) ? undefined : `overwrite the ignored file ${parent}`;
    if (entryAt(root, parent, ".git")) return `write into the repository ${parent}`;
  }
  const survivor = entryAt(root, path) && firstSurvivor(root, path, deleted);
  return survivor ? `overwrite the ignored file ${survivor}` : undefined;
}

function refuseHarm(root: string, files: FileChange[], target: SavedCheckpoint): void {
  const deleted = new Set(files.filter(({ action }) => action === "delete").map(({ path }) => path));
  const obstacles = files.flatMap(({ path, action }) => (action === "create" && obstacleTo(root, path, deleted)) || []);
  if (obstacles.length === 0) return;
  throw new CwError(
    `restoring checkpoint ${target.number} would ${nameSome([...new Set(obstacles)])}`,
    "nothing was changed; move that aside first",
  );
}

function moveIntoPlace(from: string, to: string): void {
  const [incoming, present] = [entryAt(from), entryAt(to)];
  // Only empty folders can be left in it.
  if (present?.isDirectory()) rmSync(to, { recursive: true });
  // git knows of no permission but "executable", and a private file has to stay private.
  if (incoming?.isFile() && present?.isFile()) {
    chmodSync(from, (present.mode & 0o666) | (incoming.mode & ((present.mode & 0o444) >> 2)));
  }
  mkdirSync(dirname(to), { recursive: true });
  renameSync(from, to);
}

/** Keeps the files that changed between two checkpoints. One that has changed again since would lose that too. */
async function changedBetween(
  { git, worktree }: Snapshots,
  files: FileChange[],
  { target, until, now }: { target: SavedCheckpoint; until: SavedCheckpoint; now: string },
): Promise<FileChange[]> {
  const pathsChanged = async (from: string, to: string): Promise<Set<string>> =>
    new Set((await diffTrees(git, from, to)).map(({ path }) => path));
  const [inTurn, since] = await Promise.all([
    pathsChanged(target.commit, until.commit),
    pathsChanged(until.commit, now),
  ]);
  const kept = files.filter(({ path }) => inTurn.has(path));
  const edited = kept.map(({ path }) => path).filter((path) => since.has(path));
  if (edited.length === 0) return kept;
  throw new CwError(
    `${nameSome(edited)} changed again after that turn`,
    `nothing was changed; cw checkpoint restore ${worktree.name} ${target.number} takes back everything since its start`,
  );
}

/**
 * Works out what would make a worktree's files those of a checkpoint, and with `apply` does it. HEAD and the index stay
 * as they are. After a kill each file is whole, old or new, and restoring either end again completes it. With `until`,
 * only what changed between the two checkpoints is taken back.
 */
export async function restoreCheckpoint(
  repository: Repository,
  worktree: Worktree,
  target: SavedCheckpoint,
  { apply, until }: { apply: boolean; until?: SavedCheckpoint },
): Promise<Restore> {
  using snapshots = await Snapshots.open(repository, worktree);
  const now = await snapshots.take().catch((error: unknown) => {
    throw new CwError(`nothing was changed, since no return point could be saved: ${describeError(error)}`);
  });
  using unpacked = new UnpackedCheckpoint(snapshots, target.commit);
  const differing = await withoutIgnored(unpacked, await diffTrees(snapshots.git, now, target.commit));
  const files = until ? await changedBetween(snapshots, differing, { target, until, now }) : differing;
  refuseHarm(worktree.path, files, target);
  if (!apply || files.length === 0) return { files, returnPoint: null };

  const written = new Set(files.filter(({ action }) => action !== "delete").map(({ path }) => path));
  await unpacked.unpack((path) => written.has(path));
  const { number } = await record(snapshots, now, { kind: "return-point", note: `before restoring ${target.number}` });
  for (const { path } of files) if (!written.has(path)) removeFile(worktree.path, path);
  for (const path of written) moveIntoPlace(join(unpacked.files, path), join(worktree.path, path));
  await dropOldest(snapshots);
  return { files, returnPoint: number };
}
