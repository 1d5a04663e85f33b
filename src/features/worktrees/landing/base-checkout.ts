// This finds what, in the checkout that is on a base branch, would keep a landing from going ahead.

import { entryAt, readStatus } from "../changes";
import { isBeingRebased, operationIn } from "../git-state";
import type { Obstacle } from "../obstacle";
import { checkoutOn, type Repository, type Tips } from "../repository";
import { parentsOf } from "../tree-diff";
import { hasUnfinishedLanding } from "./base-move";

/** So many paths fit any command line. */
const MOST_ASKED_ABOUT = 100;

/** `BaseCheckouts` reads each base's checkout once, however many worktrees land there. */
export class BaseCheckouts {
  private readonly conditions = new Map<string, Promise<Obstacle | undefined>>();

  constructor(
    private readonly repository: Repository,
    private readonly tips: Tips,
  ) {}

  /** `added` holds the files that the landing would create. */
  async obstaclesTo(base: string, added: string[]): Promise<Obstacle[]> {
    const checkout = checkoutOn(this.tips, base);
    const condition = await this.conditions.getOrInsertComputed(base, () => this.conditionOf(base, checkout));
    if (condition) return [condition];
    const files = checkout ? await this.untrackedAt(checkout, added) : [];
    return files.length > 0 ? [{ kind: "inTheWay", name: base, files }] : [];
  }

  private async conditionOf(name: string, checkout: string | undefined): Promise<Obstacle | undefined> {
    const { project, git } = this.repository;
    if (isBeingRebased(project, name) || (checkout && operationIn(project, checkout)))
      return { kind: "baseUnderWay", name };
    if (!checkout) return undefined;
    // The changes there may be cw's own, which the user must not be told to commit.
    if (hasUnfinishedLanding(this.repository)) return { kind: "cutShort", name };
    // A submodule's files are left as they are, and to look inside one git would run the filters of its own config.
    const changes = await readStatus(git.at(checkout), "--untracked-files=no", "--ignore-submodules=dirty");
    return changes.length > 0 ? { kind: "baseDirty", name, files: changes.map(({ path }) => path) } : undefined;
  }

  /** Gives the untracked files, ignored or not, that stand at some paths or in place of their folders. */
  private async untrackedAt(checkout: string, paths: string[]): Promise<string[]> {
    const folders = [...new Set(paths.flatMap(parentsOf))];
    const taken = [
      ...folders.filter((folder) => entryAt(checkout, folder)?.isDirectory() === false),
      ...paths.filter((path) => entryAt(checkout, path)),
    ].slice(0, MOST_ASKED_ABOUT);
    if (taken.length === 0) return [];
    return this.repository.git.at(checkout).list(["--literal-pathspecs", "ls-files", "-z", "--others", "--", ...taken]);
  }
}
