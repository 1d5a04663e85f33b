import { readdirSync, readlinkSync } from "node:fs";
import { requireAgent } from "../../agents/registry";
import type { Session } from "../../session/model";

/** `open` is known, from the agent's own marker or an open file. `recent` is a guess, which --force overrides. */
export type Activity = "open" | "recent";

const RECENT_MS = 5 * 60e3;

export function isRecent({ updated }: Session, now: number = Date.now()): boolean {
  return now - updated < RECENT_MS;
}

function attempt<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    // Processes end while they are being looked at, and other users' cannot be.
    return undefined;
  }
}

/** The transcripts that other processes hold open. Only Linux says so cheaply. */
function openTranscripts(): Set<string> {
  const pids = (attempt(() => readdirSync("/proc")) ?? []).filter(
    (name) => /^\d+$/.test(name) && Number(name) !== process.pid,
  );
  const links = pids.flatMap((pid) =>
    (attempt(() => readdirSync(`/proc/${pid}/fd`)) ?? []).map((fd) => `/proc/${pid}/fd/${fd}`),
  );
  // A database is open whenever its app is, whichever session is in use.
  return new Set(
    links.map((link) => attempt(() => readlinkSync(link)) ?? "").filter((path) => path.endsWith(".jsonl")),
  );
}

/** Takes one look at what is running, and gives a test to put to any number of sessions. */
export function activityProbe(now: number = Date.now()): (session: Session) => Activity | undefined {
  const open = process.platform === "linux" ? openTranscripts() : new Set<string>();
  const marked = new Map<string, string[] | undefined>();
  return (session) => {
    const { tool, root, id, source } = session;
    if (!source) return undefined;
    const store = `${tool}:${root}`;
    if (!marked.has(store)) marked.set(store, requireAgent(tool).running?.(root));
    if (open.has(source.path) || marked.get(store)?.includes(source.parent ?? id)) return "open";
    return isRecent(session, now) ? "recent" : undefined;
  };
}
