// The summaries that `cw summarize` keeps. In code they are synopses, since `Summary` is what a listing needs.
import { join } from "node:path";
import { CwError } from "../../platform/errors";
import { readJsonIfValid, statOf, writeAtomic } from "../../platform/files";
import type { Host } from "../../platform/host";

const SYNOPSES_VERSION = 1;

export interface Synopsis {
  text: string;
  /** The session's `updated` when it was summarized. */
  covers: number;
}

export function synopsesPath(host: Host): string {
  return join(host.dataDir, "summaries.json");
}

/** By session key. */
export function readSynopses(host: Host): Record<string, Synopsis> {
  const path = synopsesPath(host);
  if (!statOf(path)) return {};
  const stored = readJsonIfValid<{ version?: number; summaries?: Record<string, Synopsis> }>(path);
  if (stored?.version === SYNOPSES_VERSION) return stored.summaries ?? {};
  throw new CwError(`${path} is damaged or from a newer cw`, "correct it, or run cw update");
}

/** Sets sessions' synopses, or removes them for undefined. The caller holds the archive lock. */
export function keepSynopses(host: Host, changes: [key: string, synopsis: Synopsis | undefined][]): void {
  const summaries: Record<string, Synopsis | undefined> = readSynopses(host);
  if (!changes.some(([key, synopsis]) => synopsis || summaries[key])) return;
  Object.assign(summaries, Object.fromEntries(changes));
  writeAtomic(synopsesPath(host), JSON.stringify({ version: SYNOPSES_VERSION, summaries }));
}
