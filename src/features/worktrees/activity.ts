import { VersionedRecord } from "../../platform/versioned";
import { stateFile, type Worktree } from "./store";

/** `finished` lasts until the user has looked. */
export type ActivityState = "working" | "finished" | "asking" | "idle";

export interface Activity {
  state: ActivityState;
  /** This is false when an agent's hook reported the state. */
  inferred: boolean;
  since: number;
  tool?: string;
  /** The question came with no work before it, as a menu at start-up does, so its answer finishes nothing. */
  fromRest?: boolean;
  /** `reporter` is the tmux pane of the agent whose hooks report here, and when they last did. */
  reporter?: { pane: string; time: number };
}

const ACTIVITY = new VersionedRecord<Activity>(1, ({ state }) => state);

export function readActivity(worktree: Worktree): Activity {
  try {
    const activity = ACTIVITY.read(stateFile(worktree, "activity.json"));
    if (activity) return activity;
  } catch {
    // The file is written without a flush, and the next event replaces it.
  }
  return { state: "idle", inferred: true, since: worktree.created };
}

export function writeActivity(worktree: Worktree, activity: Activity): void {
  ACTIVITY.write(stateFile(worktree, "activity.json"), activity, { disposable: true });
}

export function markSeen(worktree: Worktree): void {
  const activity = readActivity(worktree);
  if (activity.state === "finished") writeActivity(worktree, { ...activity, state: "idle", since: Date.now() });
}

export function isInTurn(activity: Activity | undefined): boolean {
  return activity?.state === "working" || activity?.state === "asking";
}
