import { requireAgent } from "../../agents/registry";
import type { Source } from "../../session/model";

/** Gives an order with the sessions that their agents will delete soonest first, and then the others, newest first. */
export function soonestDeleted(): (a: Source, b: Source) => number {
  const days = new Map<string, number>();
  const deletedAt = ({ tool, root, mtime }: Source): number => {
    const ask = (): number => requireAgent(tool).retentionDays?.(root) ?? Number.POSITIVE_INFINITY;
    return mtime + days.getOrInsertComputed(tool + root, ask) * 86400e3;
  };
  // Two sessions that are never deleted differ by NaN.
  return (a, b) => deletedAt(a) - deletedAt(b) || b.mtime - a.mtime;
}
