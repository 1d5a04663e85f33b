import { join, relative } from "node:path";
import type { Archive, ArchiveRow, Indexed } from "../../../catalog/archive";
import { editsAt, type FileEdits } from "../../../catalog/archive";
import { comparablePath, type Holder, mainCheckoutPath, precedes, projectOf } from "../../../catalog/sessions";
import type { Host } from "../../../platform/host";
import { projectFolder } from "../../worktrees/store";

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

/** A worktree of cw's own that was gone before its sessions were indexed is still known by the folder that it was in. */
function editsInRemovedWorktrees(host: Host, archive: Archive, path: string): FileEdits[] {
  const { root, name, git } = projectOf(path);
  if (!git) return [];
  const folder = comparablePath(projectFolder(host, { name, repository: join(root, ".git") }));
  const wanted = comparablePath(join(folder, relative(root, mainCheckoutPath(path))));
  return editsAt(archive, folder).filter((edited) => {
    const withoutWorktree = comparablePath(edited.path)
      .slice(folder.length)
      .replace(/^\/[^/]+/, "");
    return `${folder}${withoutWorktree}/`.startsWith(`${wanted}/`);
  });
}

/** The edits of some files or folders in every worktree, oldest first. One that forks have copied comes once. */
export function editsOf(host: Host, { archive, rows }: Indexed, paths: string[]): Edit[] {
  const rowOfCopy = new Map([...rows.values()].map((row) => [row.copy, row]));
  const places = new Set(paths.flatMap((path) => [mainCheckoutPath(path), path]).map(comparablePath));
  const holders = new Map<ArchiveRow, Holder>();
  const holder = (row: ArchiveRow): Holder => {
    if (!holders.has(row)) holders.set(row, { ...row, ...archive.copy(row.copy).overview });
    return holders.get(row) as Holder;
  };
  const byPath = new Map<string, Map<number, Edit>>();
  const found = [
    ...[...places].flatMap((place) => editsAt(archive, place)),
    ...[...new Set(paths)].flatMap((path) => editsInRemovedWorktrees(host, archive, path)),
  ];
  for (const { copy, path, edits: calls } of found) {
    const row = rowOfCopy.get(copy);
    if (!row) continue;
    const edits = byPath.get(path) ?? new Map<number, Edit>();
    byPath.set(path, edits);
    for (const [seq, , time, added, removed, mark] of calls) {
      const rival = edits.get(mark)?.row;
      if (!rival || precedes(holder(row), holder(rival)))
        edits.set(mark, { row, path, seq, time: time || row.updated, added, removed });
    }
  }
  return [...byPath.values()].flatMap((edits) => [...edits.values()]).sort((a, b) => a.time - b.time || a.seq - b.seq);
}
