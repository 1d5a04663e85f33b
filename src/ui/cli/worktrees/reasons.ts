// The command line words a worktree's obstacles, in English as its other messages are.

import { isInTurn } from "../../../features/worktrees/activity";
import { observe } from "../../../features/worktrees/observe";
import type { Obstacle } from "../../../features/worktrees/obstacle";
import type { Worktree } from "../../../features/worktrees/store";
import type { Host } from "../../../platform/host";
import { shellQuote } from "../../../platform/process";
import { obstacleTexts } from "../../display/obstacles";
import { strings } from "../../i18n/catalogues/en";
import { Wording } from "../../i18n/wording";
import { question } from "../words";

export const english = new Wording({ locale: "en", strings });

/** Gives each reason with the command that gets past it, in which the worktree is called by `reference`. */
export function reasonsFor(obstacles: Obstacle[], reference: string, root: string): string[] {
  return obstacleTexts(english, obstacles, { reference: shellQuote(reference), root: shellQuote(root) });
}

/** Gives the question to ask before changing the files of a worktree whose agent is in mid-turn. */
export async function midTurnQuestion(host: Host, worktree: Worktree): Promise<string | undefined> {
  const activity = (await observe(host, [worktree])).get(worktree.path);
  return isInTurn(activity) ? question("changeMidTurn", { name: worktree.name }) : undefined;
}
