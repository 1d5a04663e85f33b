// This gives a prompt to the agent that a worktree already has.

import { sep } from "node:path";
import type { Catalog } from "../../catalog/catalog";
import { listSessions } from "../../catalog/sessions";
import { CwError } from "../../platform/errors";
import type { Host } from "../../platform/host";
import type { Session } from "../../session/model";
import { stripControls } from "../../session/text";
import { isInTurn } from "./activity";
import type { Launcher } from "./launcher";
import { typedName } from "./lookup";
import { agentPane, observe } from "./observe";
import type { Worktree } from "./store";
import { pasteInto } from "./tmux";

/** It names no file or branch, since a repository chooses those names, and could word them as an order. */
export const RESOLVE_CONFLICTS =
  "The base branch has just been merged into this worktree, and git stopped at conflicts. `git status` lists the " +
  "files. Resolve each so that the intent of both sides is kept, remove the conflict markers, and run the tests. " +
  "Commit the merge if you can, and otherwise leave the resolved files as they are.";

/** A `WorktreeAgent` is running in a tmux pane, or else has a session to reopen. */
export interface WorktreeAgent {
  tool: string;
  pane?: string;
  session?: Session;
}

export function wasIn(worktree: Worktree, { cwd, updated }: Session): boolean {
  return (cwd + sep).startsWith(worktree.path + sep) && updated >= worktree.created;
}

export async function agentOf(catalog: Catalog, worktree: Worktree): Promise<WorktreeAgent | undefined> {
  const running = await agentPane(catalog.host, worktree);
  if (running) return running;
  const session = (await listSessions(catalog, { since: worktree.created })).find((each) => wasIn(worktree, each));
  return session && { tool: session.tool, session };
}

/**
 * Types a prompt into the running agent, or gives the launcher that reopens its session on it. A reopened agent has its
 * usual permissions, whatever it was first started with.
 */
export async function instruct(
  host: Host,
  worktree: Worktree,
  { tool, pane, session }: WorktreeAgent,
  task: string,
): Promise<Launcher | undefined> {
  if (session) return { name: tool, args: ["resume", "--", tool, session.id], task };
  // Enter would answer a question that the agent is asking, and so grant whatever it asks for.
  const isBusy = async (): Promise<boolean> => isInTurn((await observe(host, [worktree])).get(worktree.path));
  if (pane && (await pasteInto(host, pane, stripControls(task), isBusy))) return undefined;
  throw new CwError(`${tool} is in mid-turn in ${worktree.name}`, `cw work open ${typedName(host, worktree)} shows it`);
}
