import type { Host } from "../../platform/host";
import { isInTurn, readActivity } from "./activity";
import { observe } from "./observe";
import { readWorktree, type Worktree } from "./store";

/** The start of a turn is looked for sooner than its end, so that its checkpoint comes before the first edit. */
const LOOK_AFTER_MS = { atRest: 700, inTurn: 2000 };

/**
 * Looks at a worktree shortly after its pane prints anything, and so sees the turns of an agent without hooks. It does
 * nothing while the pane is quiet, and ends with the pane.
 */
export async function watchPane(host: Host, worktree: Worktree, output: AsyncIterable<unknown>): Promise<void> {
  let timer: Timer | undefined;
  const look = async (): Promise<void> => {
    timer = undefined;
    if (readWorktree(worktree.project.folder, worktree.name)) await observe(host, [worktree]);
  };
  for await (const _ of output) {
    // A look that fails, as on a full disk, is made again at the next output.
    timer ??= setTimeout(
      () => look().catch(() => {}),
      LOOK_AFTER_MS[isInTurn(readActivity(worktree)) ? "inTurn" : "atRest"],
    );
  }
  clearTimeout(timer);
}
