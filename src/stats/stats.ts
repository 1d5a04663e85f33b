import type { Catalog } from "../catalog/catalog";
import type { Filter } from "../catalog/filter";
import { listSessions } from "../catalog/listing";
import type { Session } from "../session/model";

export interface Tally {
  sessions: number;
  turns: number;
  /** The last activity of its least and most recently used session, as ISO times; null with no sessions. */
  oldest: string | null;
  newest: string | null;
}

export interface Stats extends Tally {
  /** Each with the most sessions first. */
  tools: (Tally & { tool: string })[];
  directories: (Tally & { cwd: string })[];
}

/** `sessions` are newest first. */
function tally(sessions: Session[]): Tally {
  const time = (session: Session | undefined): string | null =>
    session ? new Date(session.updated).toISOString() : null;
  const turns = sessions.reduce((sum, session) => sum + session.turns, 0);
  return { sessions: sessions.length, turns, oldest: time(sessions.at(-1)), newest: time(sessions[0]) };
}

function groups(sessions: Session[], field: "tool" | "cwd"): [string, Session[]][] {
  return [...Map.groupBy(sessions, (session) => session[field])].sort(([, a], [, b]) => b.length - a.length);
}

export async function collectStats(catalog: Catalog, filter: Filter & { hidden?: boolean }): Promise<Stats> {
  const sessions = await listSessions(catalog, filter);
  return {
    ...tally(sessions),
    tools: groups(sessions, "tool").map(([tool, own]) => ({ tool, ...tally(own) })),
    directories: groups(sessions, "cwd").map(([cwd, own]) => ({ cwd, ...tally(own) })),
  };
}
