// This lays out a worktree's checkpoints with a row for each turn.

import type { Checkpoint } from "../../../features/worktrees/checkpoints/log";
import { type Turn, turnsOf } from "../../../features/worktrees/checkpoints/turns";
import { andMore, formatAge, plural } from "../../../platform/format";
import { oneLine } from "../../../session/text";
import { alignColumns, clip } from "../../display/columns";

const HEADER = ["BEFORE", "AFTER", "WHEN", "TOOL", "PROMPT", "CHANGED"];
const PROMPT_COLUMNS = 44;
const FILES_NAMED = 3;

function changesIn(checkpoints: Checkpoint[]): string {
  const skipped = checkpoints.findLast(({ commit }) => !commit);
  if (skipped) return `skipped  ${skipped.note}`;
  const files = [...new Set(checkpoints.flatMap((checkpoint) => checkpoint.files ?? []))];
  const count = Math.max(files.length, ...checkpoints.map(({ changed }) => changed));
  if (files.length === 0) return count > 0 ? plural(count, "file") : "-";
  return files.slice(0, FILES_NAMED).join(", ") + andMore(count - Math.min(FILES_NAMED, files.length));
}

function cells(
  numbers: (Checkpoint | undefined)[],
  { time, tool }: Checkpoint,
  what: string,
  changes: string,
): string[] {
  const ends = numbers.map((checkpoint) => (checkpoint?.commit ? String(checkpoint.number) : "-"));
  return [...ends, formatAge(time), oneLine(tool ?? "-"), clip(oneLine(what), PROMPT_COLUMNS), oneLine(changes, 1000)];
}

function turnRow({ before, after, during }: Turn): string[] | undefined {
  const changes = after ? changesIn(before.commit ? during : [before]) : "(the turn has not ended)";
  // An agent's menu at start-up looks like a turn, and so does the moment before its hook reports one.
  return before.prompt || changes !== "-" ? cells([before, after], before, before.prompt ?? "-", changes) : undefined;
}

function loneRow(checkpoint: Checkpoint): string[] {
  const { kind, note, commit } = checkpoint;
  const what = `(${kind === "manual" ? "saved" : kind.replace("-", " ")}${note && commit ? `: ${note}` : ""})`;
  return cells([undefined, checkpoint], checkpoint, what, changesIn([checkpoint]));
}

export function turnTable(checkpoints: Checkpoint[]): string {
  const turns = turnsOf(checkpoints);
  const rows = checkpoints.flatMap((checkpoint) => {
    const turn = turns.find(({ before }) => before === checkpoint);
    const row = turn ? turnRow(turn) : !turns.some(({ after }) => after === checkpoint) && loneRow(checkpoint);
    return row ? [row] : [];
  });
  return alignColumns([HEADER, ...rows]);
}
