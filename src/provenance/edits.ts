import type { ArchiveRow } from "../catalog/archive";
import { editsAt } from "../catalog/edits";
import { comparablePath } from "../catalog/filter";
import { type Holder, precedes } from "../catalog/forks";
import { mainCheckoutPath } from "../catalog/project";
import type { Indexed } from "../catalog/refresh";

/** One call's change to one file. */
export interface Edit {
  /** The session, or subagent run, that made it. */
  row: ArchiveRow;
  /** As the session named it. */
  path: string;
  seq: number;
  /** The session's last activity stands in when the store does not date its calls. */
  time: number;
  added: number;
  removed: number;
}

/** The edits of some files or folders in every worktree, oldest first. One that forks have copied comes once. */
export function editsOf({ archive, rows }: Indexed, paths: string[]): Edit[] {
  const rowOfCopy = new Map([...rows.values()].map((row) => [row.copy, row]));
  const places = new Set(paths.flatMap((path) => [mainCheckoutPath(path), path]).map(comparablePath));
  const holders = new Map<ArchiveRow, Holder>();
  const holder = (row: ArchiveRow): Holder => {
    if (!holders.has(row)) holders.set(row, { ...row, ...archive.copy(row.copy).summary });
    return holders.get(row) as Holder;
  };
  const edits = new Map<string, Edit>();
  for (const { copy, path, edits: calls } of [...places].flatMap((place) => editsAt(archive, place))) {
    const row = rowOfCopy.get(copy);
    if (!row) continue;
    for (const [seq, , time, added, removed, mark] of calls) {
      const rival = edits.get(mark + path)?.row;
      if (!rival || precedes(holder(row), holder(rival)))
        edits.set(mark + path, { row, path, seq, time: time || row.updated, added, removed });
    }
  }
  return [...edits.values()].sort((a, b) => a.time - b.time || a.seq - b.seq);
}
