// A snapshot keeps a worktree's files as a commit in a git directory of cw's own, with its own index. The repository's
// refs, index and objects are never written, so nothing in a checkpoint can be pushed.
//
// Only the files of the first commit are borrowed from the repository, whose base branch keeps them. Later snapshots
// are taken with its objects out of sight, so that no `git gc` there can take anything from them.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { CwError } from "../../../platform/errors";
import { listDir, readText, writeAtomic } from "../../../platform/files";
import { formatBytes } from "../../../platform/format";
import type { Git } from "../../../platform/git";
import { lock } from "../../../platform/lock";
import { borrowedObjects, type Change, entryAt, isDeletion, readStatus, UNTRACKED, updateIndex } from "../changes";
import { type Repository, requireFolder } from "../repository";
import { stateFile, type Worktree } from "../store";
import { OWN_IDENTITY } from "../tree-diff";

const DEFAULT_MAX_MEGABYTES = 50;
const MAX_CHANGED_FILES = 25_000;
/** Bytes are kept as they are on disk, whatever the repository's attributes would convert. */
const RAW_BYTES = "* -text -filter -ident -working-tree-encoding\n";

export function lockCheckpoints(worktree: Worktree): Promise<Disposable> {
  return lock(stateFile(worktree, "checkpoints.lock"));
}

/** `Snapshots` has exclusive use of a worktree's private git directory. Declare it with `using`. */
export class Snapshots {
  /** Reads snapshots. */
  readonly git: Git;
  private readonly writer: Git;
  private readonly folder: string;

  private constructor(
    private readonly repository: Repository,
    readonly worktree: Worktree,
    private readonly held: Disposable,
  ) {
    this.folder = stateFile(worktree, "checkpoints.git");
    const place = { GIT_DIR: this.folder, GIT_WORK_TREE: worktree.path, GIT_ALTERNATE_OBJECT_DIRECTORIES: undefined };
    this.writer = repository.git.at(worktree.path).with({ ...place, ...OWN_IDENTITY });
    this.git = this.writer.with(borrowedObjects(repository));
  }

  static async open(repository: Repository, worktree: Worktree): Promise<Snapshots> {
    requireFolder(worktree);
    return new Snapshots(repository, worktree, await lockCheckpoints(worktree));
  }

  private async prepare(): Promise<void> {
    const { git, project } = this.repository;
    const attributes = join(this.folder, "info/attributes");
    if (!entryAt(attributes)) {
      const format = `--object-format=${git.config.get("extensions.objectformat") ?? "sha1"}`;
      await git.text(["init", "--quiet", "--bare", "--template=", format, this.folder]);
      // A reflog would keep every dropped checkpoint from being pruned.
      await this.writer.text(["config", "core.logAllRefUpdates", "false"]);
      const excludes = git.config.get("core.excludesfile");
      if (excludes) await this.writer.text(["config", "core.excludesFile", excludes]);
      writeAtomic(attributes, RAW_BYTES);
    }
    const excluded = readText(join(project.repository, "info/exclude")) ?? "";
    writeAtomic(join(this.folder, "info/exclude"), excluded, { disposable: true });
    // The lock is held, so these were left by a kill.
    for (const name of listDir(this.folder)) if (name.endsWith(".lock")) rmSync(join(this.folder, name));
  }

  /** Gives what differs from the index, by the repository's idea of ignored: matched by a pattern, and not tracked. */
  private async pendingChanges(): Promise<Change[]> {
    const matched = ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"];
    const [status, kept, tracked] = await Promise.all([
      readStatus(this.git.with({ GIT_OPTIONAL_LOCKS: "1" }), "--untracked-files=all", "--ignore-submodules=all"),
      this.git.list(matched).then((paths) => new Set(paths)),
      this.repository.git
        .at(this.worktree.path)
        .list(matched)
        .then((paths) => new Set(paths)),
    ]);
    const dropped = kept.difference(tracked);
    const forced = [...tracked.difference(kept)].filter((path) => entryAt(this.worktree.path, path)?.isFile());
    return [
      // A name that ends in a slash is a repository of its own.
      ...status.filter(({ code, path }) => code[1] !== " " && !path.endsWith("/") && !dropped.has(path)),
      ...[...dropped].map((path) => ({ code: " D", path })),
      ...forced.map((path) => ({ code: UNTRACKED, path })),
    ];
  }

  private refuseOversized(paths: string[]): void {
    const limit = (this.repository.settings.checkpoints?.maxMegabytes ?? DEFAULT_MAX_MEGABYTES) * 1e6;
    if (paths.length > MAX_CHANGED_FILES) {
      throw new CwError(`too large: ${paths.length} files are new or changed`, "have git ignore the generated ones");
    }
    const sizes = paths.map((path) => ({ path, bytes: entryAt(this.worktree.path, path)?.size ?? 0 }));
    const total = sizes.reduce((sum, { bytes }) => sum + bytes, 0);
    if (total <= limit) return;
    const [largest] = sizes.sort((a, b) => b.bytes - a.bytes);
    throw new CwError(
      `too large: ${formatBytes(total)} is new or changed, over the limit of ${formatBytes(limit)}`,
      `have git ignore ${largest?.path}, or raise checkpoints.maxMegabytes`,
    );
  }

  private async commitIndex(): Promise<string> {
    const tree = await this.writer.text(["write-tree", "--missing-ok"]);
    const commit = await this.writer.text(["commit-tree", "-m", "checkpoint", tree]);
    // With HEAD at the index, `git status` has only the files left to compare.
    await this.writer.text(["update-ref", "--no-deref", "HEAD", commit]);
    return commit;
  }

  /** Reads a checkout that nobody has changed yet. */
  async takeFirst(): Promise<void> {
    await this.prepare();
    // The repository has only pointers to these, so they would have to be copied.
    this.refuseOversized(
      await this.repository.git.at(this.worktree.path).list(["ls-files", "-z", ":(attr:filter=lfs)"]),
    );
    await updateIndex(this.git, await this.pendingChanges());
    await this.commitIndex();
  }

  /** Gives a commit of the files as they are now, or throws with nothing stored when too much has changed. */
  async take(): Promise<string> {
    await this.prepare();
    const changes = await this.pendingChanges();
    this.refuseOversized(changes.filter((change) => !isDeletion(change)).map(({ path }) => path));
    await updateIndex(this.writer, changes);
    return this.commitIndex();
  }

  [Symbol.dispose](): void {
    this.held[Symbol.dispose]();
  }
}

/** Does the slow first reading when a worktree is made, so that no turn waits for it. */
export async function startCheckpoints(repository: Repository, worktree: Worktree): Promise<void> {
  using snapshots = await Snapshots.open(repository, worktree);
  await snapshots.takeFirst().catch((error: unknown) => {
    // The worktree is of use without checkpoints, and each that is skipped says why.
    if (!(error instanceof CwError)) throw error;
  });
}
