import { join } from "node:path";
import { CwError } from "../../platform/errors";
import { readJsonIfValid, statOf, writeAtomic } from "../../platform/files";
import type { Host } from "../../platform/host";

const SUMMARIES_VERSION = 1;

export interface Summary {
  text: string;
  /** The session's `updated` when it was summarized. */
  covers: number;
}

export function summariesPath(host: Host): string {
  return join(host.dataDir, "summaries.json");
}

/** By session key. */
export function readSummaries(host: Host): Record<string, Summary> {
  const path = summariesPath(host);
  if (!statOf(path)) return {};
  const stored = readJsonIfValid<{ version?: number; summaries?: Record<string, Summary> }>(path);
  if (stored?.version === SUMMARIES_VERSION) return stored.summaries ?? {};
  throw new CwError(`${path} is damaged or from a newer cw`, "correct it, or run cw update");
}

/** Sets sessions' summaries, or removes them for undefined. The caller holds the archive lock. */
export function keepSummaries(host: Host, changes: [key: string, summary: Summary | undefined][]): void {
  const summaries: Record<string, Summary | undefined> = readSummaries(host);
  if (!changes.some(([key, summary]) => summary || summaries[key])) return;
  Object.assign(summaries, Object.fromEntries(changes));
  writeAtomic(summariesPath(host), JSON.stringify({ version: SUMMARIES_VERSION, summaries }));
}
