// Why a worktree cannot land is plain data, which each interface words in the user's language. The page imports this.

/** A `Step` is a command that takes a worktree further. `commit` is `cw land --commit`. */
export type Step = "open" | "diff" | "check" | "update" | "commitAndUpdate" | "land" | "commit" | "remove" | "trust";

/** Each kind of obstacle has the step that gets past it. Where there is none, its wording says what to do. */
const WAYS_THROUGH = {
  damaged: null,
  unreadable: null,
  repositoryGone: null,
  folderGone: "remove",
  baseGone: null,
  conflict: "update",
  underWay: "open",
  resolved: "commit",
  offBranch: "open",
  checkNone: "check",
  checkStale: "check",
  checkFailed: "check",
  fails: "check",
  failsMerged: "update",
  uncommitted: "commit",
  nested: "open",
  submodule: null,
  midTurn: null,
  untrusted: "trust",
  baseUnderWay: null,
  baseDirty: null,
  inTheWay: null,
  cutShort: "land",
  clash: null,
} satisfies Record<string, Step | null>;

export interface Obstacle {
  kind: keyof typeof WAYS_THROUGH;
  /** The name is of the branch, worktree, setting or git command that stands in the way. */
  name?: string;
  files?: string[];
  /** The worktree has uncommitted work, which an update has to commit first. */
  uncommitted?: boolean;
}

export function wayThrough({ kind, uncommitted }: Obstacle): Step | null {
  return WAYS_THROUGH[kind] === "update" && uncommitted ? "commitAndUpdate" : WAYS_THROUGH[kind];
}
