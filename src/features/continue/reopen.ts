import { basename } from "node:path";
import { isDirectory } from "../../platform/files";
import type { Host } from "../../platform/host";
import { describeLaunch } from "../../platform/process";
import type { Session } from "../../session/model";
import { ownCommand } from "../upkeep/install/build-info";
import { openWindow, typeLine } from "../worktrees/tmux";

/** From outside tmux, the windows go into a session of this name. */
export const TMUX_SESSION = "cw";

/** Each window has a shell, so that it stays when its agent ends, or when cw has something to say or ask. */
export async function openInWindows(host: Host, sessions: Session[]): Promise<void> {
  for (const { tool, id, cwd } of sessions) {
    const pane = await openWindow(host, {
      session: host.env.TMUX ? undefined : TMUX_SESSION,
      name: `${tool}:${basename(cwd)}`,
      cwd: isDirectory(cwd) ? cwd : host.home,
    });
    await typeLine(host, pane, describeLaunch({ argv: ownCommand("resume", tool, id) }));
  }
}
