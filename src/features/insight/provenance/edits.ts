import { join, relative } from "node:path";
import { editsAt, type FileEdits, originalsFirst } from "../../../catalog/archive";
import type { Catalog } from "../../../catalog/catalog";
import type { ArchivedRow } from "../../../catalog/sessions";
import { comparablePath, mainCheckoutPath, projectOf } from "../../../catalog/sessions";
import { projectFolder } from "../../worktrees/store";

/** One call's change to one file. */
export interface Edit {
  /** The session, or subagent run, that made it. */
  row: ArchivedRow;
  /** As the session named it. */
  path: string;
  seq: number;
  /** The session's last activity stands in when the store does not date its calls. */
  time: number;
  added: number;
  removed: number;
}

/** A worktree of cw's own that was gone before its sessions were indexed is still known by the folder that it was in. */
function editsInRemovedWorktrees(catalog: Catalog, path: string): FileEdits[] {
  const { root, name, git } = projectOf(path);
  if (!git) return [];
  const folder = comparablePath(projectFolder(catalog.host, { name, repository: join(root, ".git") }));
  const wanted = comparablePath(join(folder, relative(root, mainCheckoutPath(path))));
  return editsAt(catalog, folder).filter((edited) => {
    const withoutWorktree = comparablePath(edited.path)
      .slice(folder.length)
      .replace(/^\/[^/]+/, "");
    return `${folder}${withoutWorktree}/`.startsWith(`${wanted}/`);
  });
}

/** The edits of some files or folders in every worktree, oldest first. One that forks have copied comes once. */
export function editsOf(catalog: Catalog, paths: string[]): Edit[] {
  const places = new Set(paths.flatMap((path) => [mainCheckoutPath(path), path]).map(comparablePath));
  const order = originalsFirst(catalog);
  const rows = new Map<string, ArchivedRow>();
  const byPath = new Map<string, Map<number, Edit>>();
  const found = [
    ...[...places].flatMap((place) => editsAt(catalog, place)),
    ...[...new Set(paths)].flatMap((path) => editsInRemovedWorktrees(catalog, path)),
  ];
  for (const { row: own, path, edits: calls } of found) {
    const row = rows.getOrInsert(own.key, own);
    const edits = byPath.get(path) ?? new Map<number, Edit>();
    byPath.set(path, edits);
    for (const [seq, , time, added, removed, mark] of calls) {
      const rival = edits.get(mark)?.row;
      if (!rival || order(row, rival) < 0)
        edits.set(mark, { row, path, seq, time: time || row.updated, added, removed });
    }
  }
  return [...byPath.values()].flatMap((edits) => [...edits.values()]).sort((a, b) => a.time - b.time || a.seq - b.seq);
}
