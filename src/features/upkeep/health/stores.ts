import { join } from "node:path";
import { requireAgent } from "../../../agents/registry";
import type { Catalog } from "../../../catalog/catalog";
import type { ReadOutcome, Store } from "../../../catalog/sessions";
import { outcomesOfSources, unarchivedIn } from "../../../catalog/sessions";
import { listFiles } from "../../../platform/files";
import { findProgram } from "../../../platform/process";

/** What a store holds, as far as can be told without reading a transcript. */
export interface StoreSurvey {
  tool: string;
  root: string;
  exists: boolean;
  /** Subagent runs and empty sessions included. */
  transcripts: number;
  bytes: number;
  modified: string | null;
  /** The agent's command, if it is on PATH. */
  program: string | null;
}

export interface StoreHealth extends StoreSurvey {
  status: "ok" | "empty" | "absent" | "broken";
  sessions: number;
  hidden: number;
  skippedLines: number;
  /** This counts the records and items of each kind that the reader does not know, and so passes over. */
  unknownKinds: Record<string, number>;
  /** Sessions that the agent will soon delete and that the archive does not hold as they now stand. */
  expiring: number;
  faults: string[];
}

const DAY_MS = 86400e3;
const WARNING_DAYS = 7;
/** One or two sessions with no words are normal. A store of nothing else means that the format has moved on. */
const PLAUSIBLY_EMPTY = 2;

export function surveyStore({ host }: Catalog, { tool, root, exists, sources }: Store): StoreSurvey {
  let [bytes, modified] = [0, 0];
  for (const { size, mtime } of sources.values()) [bytes, modified] = [bytes + size, Math.max(modified, mtime)];
  const { program } = requireAgent(tool);
  return {
    tool,
    root,
    exists,
    transcripts: sources.size,
    bytes,
    modified: modified ? new Date(modified).toISOString() : null,
    program: (program && findProgram(host, program)) || null,
  };
}

/** How many files look like transcripts in a store that gives no conversation at all. */
function unrecognisedFiles(store: Store, sessions: ReadOutcome[]): number {
  if (store.hasForgotten || sessions.some((session) => session.hidden !== "empty")) return 0;
  if (sessions.length > 0) {
    const understood = sessions.length <= PLAUSIBLY_EMPTY && sessions.every(({ cwd, skipped }) => cwd && skipped === 0);
    return understood ? 0 : sessions.length;
  }
  const folder = requireAgent(store.tool).transcriptFolder;
  return folder ? listFiles(join(store.root, folder)).filter((path) => /\.jsonl(\.\w+)?$/.test(path)).length : 0;
}

function countExpiring(catalog: Catalog, store: Store, sessions: ReadOutcome[]): number {
  const days = requireAgent(store.tool).retentionDays?.(store.root);
  if (days === undefined) return 0;
  const idleSince = Date.now() - Math.max(0, days - WARNING_DAYS) * DAY_MS;
  const unarchived = new Set(catalog.ifReadable(() => unarchivedIn(catalog, store)) ?? store.sources.values());
  return sessions.filter(
    ({ source, hidden }) => source && !hidden && source.mtime <= idleSince && unarchived.has(source),
  ).length;
}

function unknownKindsIn(sessions: ReadOutcome[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const { unknownKinds = {} } of sessions)
    for (const [kind, count] of Object.entries(unknownKinds)) counts[kind] = (counts[kind] ?? 0) + count;
  return Object.fromEntries(Object.entries(counts).sort(([, a], [, b]) => b - a));
}

export async function checkStore(catalog: Catalog, store: Store): Promise<StoreHealth> {
  const known = catalog.problems.length;
  const sessions = await outcomesOfSources(catalog, [...store.sources.values()]);
  const problems = [...store.problems, ...catalog.problems.slice(known).filter(({ tool }) => tool === store.tool)];
  const faults = problems.map(({ path, message }) => `cannot read ${path}: ${message}`);
  const transcribed = sessions.filter(({ source }) => !source?.withoutTranscript);
  const unrecognised = store.exists && faults.length === 0 ? unrecognisedFiles(store, transcribed) : 0;
  if (unrecognised > 0) {
    faults.push(
      `${unrecognised} transcript files give no session; the agent's format may have changed, so try cw update`,
    );
  }
  const hidden = sessions.filter((session) => session.hidden).length;
  return {
    ...surveyStore(catalog, store),
    status: faults.length > 0 ? "broken" : !store.exists ? "absent" : sessions.length === 0 ? "empty" : "ok",
    sessions: sessions.length - hidden,
    hidden,
    skippedLines: sessions.reduce((sum, session) => sum + session.skipped, 0),
    unknownKinds: unknownKindsIn(sessions),
    expiring: countExpiring(catalog, store, sessions),
    faults,
  };
}
