import type { Session } from "../../session/model";
import { directoryKey } from "./rows";

/** A `Cluster` holds rows that are probably one conversation. Their ids are unrelated, so it is only ever a guess. */
export interface Cluster {
  cwd: string;
  start: number;
  end: number;
  sessions: Session[];
}

function clustersInDirectory(sessions: Session[], windowMs: number): Cluster[] {
  const clusters: Cluster[] = [];
  for (const session of sessions.toSorted((a, b) => a.started - b.started)) {
    const { tool, cwd, started, updated } = session;
    const [nearest] = clusters
      .filter((cluster) => started - cluster.end <= windowMs && cluster.sessions.every((one) => one.tool !== tool))
      .sort((a, b) => b.end - a.end);
    if (nearest) {
      nearest.sessions.push(session);
      nearest.end = Math.max(nearest.end, updated);
    } else clusters.push({ cwd, start: started, end: updated, sessions: [session] });
  }
  return clusters;
}

/** Groups rows of different clients that share a directory and lie within a window of each other, newest first. */
export function clusterRows(sessions: Session[], windowMs: number): Cluster[] {
  const directories = Map.groupBy(
    sessions.filter(({ cwd }) => cwd),
    ({ cwd }) => directoryKey(cwd),
  );
  return [...directories.values()].flatMap((rows) => clustersInDirectory(rows, windowMs)).sort((a, b) => b.end - a.end);
}
