import { type Change, uncommitted } from "./changes";
import { hasWork, pairsOf, type Standing } from "./converge";
import type { Repository } from "./repository";

/** A `Footprint` is a worktree's standing, with what is in its folder as well. */
export interface Footprint extends Standing {
  changes: Change[];
  /** `touched` holds all the files that the worktree changes and has not landed, committed or not. */
  touched: string[];
}

export interface Overlap {
  worktrees: [string, string];
  files: string[];
}

export async function footprintOf(repository: Repository, standing: Standing, known?: Change[]): Promise<Footprint> {
  const changes = known ?? (standing.evidence ? await uncommitted(repository, standing.worktree) : []);
  const committed = hasWork(standing) ? standing.evidence.files : [];
  return { ...standing, changes, touched: [...new Set([...committed, ...changes.map(({ path }) => path)])].sort() };
}

export function overlapsOf(footprints: Footprint[]): Overlap[] {
  const sets = footprints.map(({ worktree, touched }) => ({ name: worktree.name, touched: new Set(touched) }));
  return pairsOf(sets).flatMap(([one, other]): Overlap[] => {
    const files = [...one.touched.intersection(other.touched)];
    return files.length > 0 ? [{ worktrees: [one.name, other.name], files }] : [];
  });
}
