// The names, summaries and marks that cw keeps for sessions, each in a file of its own.
import type { Host } from "../../platform/host";
import { lock } from "../../platform/lock";
import { dataPath } from "../../platform/own-files";
import { isTableOf, VersionedRecord } from "../../platform/versioned";

const NAMES = new VersionedRecord<{ names: Record<string, string> }>(1, ({ names = {} }) =>
  isTableOf(names, (name) => typeof name === "string"),
);

export function namesPath(host: Host): string {
  return dataPath(host, "names.json");
}

export function readNames(host: Host): Map<string, string> {
  return new Map(Object.entries(NAMES.read(namesPath(host))?.names ?? {}));
}

/** Sets a session's name, or removes it for undefined. The caller holds the archive lock. */
export function keepName(host: Host, key: string, name: string | undefined): void {
  const names = readNames(host);
  if (name !== undefined) names.set(key, name);
  else if (!names.delete(key)) return;
  NAMES.write(namesPath(host), { names: Object.fromEntries(names) });
}

export interface Summary {
  text: string;
  /** The session's `updated` when it was summarized. */
  covers: number;
}

const SUMMARIES = new VersionedRecord<{ summaries: Record<string, Summary> }>(1, ({ summaries = {} }) =>
  isTableOf(summaries, (summary) => typeof summary?.text === "string" && typeof summary.covers === "number"),
);

export function summariesPath(host: Host): string {
  return dataPath(host, "summaries.json");
}

/** By session key. */
export function readSummaries(host: Host): Record<string, Summary> {
  return SUMMARIES.read(summariesPath(host))?.summaries ?? {};
}

/** Sets sessions' summaries, or removes them for undefined. The caller holds the archive lock. */
export function keepSummaries(host: Host, changes: [key: string, summary: Summary | undefined][]): void {
  const summaries = readSummaries(host);
  if (!changes.some(([key, summary]) => summary || summaries[key])) return;
  Object.assign(summaries, Object.fromEntries(changes));
  SUMMARIES.write(summariesPath(host), { summaries });
}

/** A pinned session is at the top of tables, and a hidden one is not in them. */
export type Mark = "pinned" | "hidden";

const MARKS = new VersionedRecord<{ marks: Record<string, Mark> }>(
  1,
  ({ marks = {} }) => isTableOf(marks, (mark) => mark === "pinned" || mark === "hidden"),
  'correct it, so that each mark is "pinned" or "hidden", or move it away',
);

export function marksPath(host: Host): string {
  return dataPath(host, "marks.json");
}

export function readMarks(host: Host): Map<string, Mark> {
  return new Map(Object.entries(MARKS.read(marksPath(host))?.marks ?? {}));
}

/** Sets sessions' marks, or removes them for undefined. They have a lock of their own, so a pin never waits for indexing. */
export async function keepMarks(host: Host, changes: [key: string, mark: Mark | undefined][]): Promise<void> {
  using _ = await lock(dataPath(host, "marks.lock"));
  const marks = readMarks(host);
  if (changes.some(([key, mark]) => mark !== marks.get(key)))
    MARKS.write(marksPath(host), { marks: Object.fromEntries([...marks, ...changes]) as Record<string, Mark> });
}
