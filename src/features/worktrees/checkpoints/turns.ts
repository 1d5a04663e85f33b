// This groups a worktree's checkpoints into the turns that they were taken around.

import { messagesOf } from "../../../catalog/archive";
import type { Catalog } from "../../../catalog/catalog";
import { listSessions } from "../../../catalog/sessions";
import { CwError } from "../../../platform/errors";
import { oneLine } from "../../../session/text";
import { wasIn } from "../instruct";
import type { Worktree } from "../store";
import { type Checkpoint, isSaved, listCheckpoints, type SavedCheckpoint } from "./log";

/** An agent records a prompt at about the time that its hook runs, and a turn on screen is seen a little later. */
const PROMPT_SLACK_MS = 5000;

/** A `Turn` has the checkpoints on either side of it. One that is under way has no `after`. */
export interface Turn {
  before: Checkpoint;
  /** A turn that was interrupted ends where the next one starts. */
  after?: Checkpoint;
  /** These checkpoints record its changes, and end with `after`. */
  during: Checkpoint[];
}

/** Gives the turns, oldest first. */
export function turnsOf(checkpoints: Checkpoint[]): Turn[] {
  return checkpoints.flatMap((before, at) => {
    if (before.kind !== "turn-start") return [];
    const later = checkpoints.slice(at + 1);
    const end = later.findIndex(({ kind }) => kind === "turn-start" || kind === "turn-end");
    return [{ before, after: later[end], during: later.slice(0, end + 1) }];
  });
}

/** Gives the ends of the last turn that changed any file. One that never ended has no `until`, and runs up to now. */
export function lastTurn(
  worktree: Worktree,
  checkpoints: Checkpoint[],
): { target: SavedCheckpoint; until?: SavedCheckpoint } {
  const turn = turnsOf(checkpoints).findLast(
    ({ after, during }) => !after?.commit || during.some(({ changed }) => changed > 0),
  );
  const hint = `cw checkpoint list ${worktree.name} shows what can be restored`;
  if (!turn) throw new CwError(`no turn has changed a file in ${worktree.name}`, hint);
  const { before, after } = turn;
  if (!isSaved(before)) throw new CwError(`the checkpoint before the last turn was skipped (${before.note})`, hint);
  return { target: before, until: after && isSaved(after) ? after : undefined };
}

async function promptsIn(catalog: Catalog, worktree: Worktree): Promise<{ time: number; text: string }[]> {
  const sessions = (await listSessions(catalog, { since: worktree.created })).filter((each) => wasIn(worktree, each));
  const prompts: { time: number; text: string }[] = [];
  for (const session of sessions) {
    for (const { role, kind, time, text } of await messagesOf(catalog, session))
      if (role === "user" && !kind) prompts.push({ time, text: oneLine(text) });
  }
  return prompts.sort((a, b) => a.time - b.time);
}

/** Gives the checkpoints, with each prompt that no hook reported taken from the sessions that ran in the worktree. */
export async function checkpointsWithPrompts(catalog: Catalog, worktree: Worktree): Promise<Checkpoint[]> {
  const checkpoints = listCheckpoints(worktree);
  const turns = turnsOf(checkpoints);
  if (turns.every(({ before }) => before.prompt)) return checkpoints;
  const reported = new Set(turns.map(({ before }) => before.prompt));
  const prompts = (await promptsIn(catalog, worktree)).filter(({ text }) => !reported.has(text));
  for (const [at, { before, after }] of turns.entries()) {
    const ended = turns[at - 1]?.after;
    const from = Math.max(before.time - PROMPT_SLACK_MS, ended?.kind === "turn-end" ? ended.time : 0);
    before.prompt ??= prompts.find(({ time }) => time >= from && time <= (after?.time ?? time))?.text;
  }
  return checkpoints;
}
