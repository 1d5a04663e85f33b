import type { Catalog } from "../catalog/catalog";
import type { Filter } from "../catalog/filter";
import { listSessions } from "../catalog/listing";
import { type Project, projectFinder } from "../catalog/project";
import type { Session } from "../session/model";

export interface Tally {
  sessions: number;
  turns: number;
  /** The last activity of its least and most recently used session, as ISO times; null with no sessions. */
  oldest: string | null;
  newest: string | null;
}

/** The sessions that were last active on one local day, which is where a listing and `--since` place them. */
export interface Day {
  /** As in `2027-01-31`. */
  day: string;
  sessions: number;
  turns: number;
  /** Sessions, by tool. */
  tools: Record<string, number>;
}

export interface Stats extends Tally {
  /** Each with the most sessions first. */
  tools: (Tally & { tool: string })[];
  projects: (Tally & Project)[];
  directories: (Tally & { cwd: string })[];
  /** Newest first, without the days that have no session. */
  days: Day[];
}

/** `sessions` are newest first. */
function tally(sessions: Session[]): Tally {
  const time = (session: Session | undefined): string | null =>
    session ? new Date(session.updated).toISOString() : null;
  const turns = sessions.reduce((sum, session) => sum + session.turns, 0);
  return { sessions: sessions.length, turns, oldest: time(sessions.at(-1)), newest: time(sessions[0]) };
}

function groups(sessions: Session[], keyOf: (session: Session) => string): [string, Session[]][] {
  return [...Map.groupBy(sessions, keyOf)].sort(([, a], [, b]) => b.length - a.length);
}

function byProject(sessions: Session[]): Stats["projects"] {
  const projectAt = projectFinder();
  return groups(sessions, ({ cwd }) => projectAt(cwd).root).map(([, own]) => ({
    ...projectAt((own[0] as Session).cwd),
    ...tally(own),
  }));
}

function localDay({ updated }: Session): string {
  return new Date(updated - new Date(updated).getTimezoneOffset() * 60e3).toISOString().slice(0, 10);
}

function byDay(sessions: Session[]): Day[] {
  return [...Map.groupBy(sessions, localDay)].map(([day, own]) => ({
    day,
    sessions: own.length,
    turns: tally(own).turns,
    tools: Object.fromEntries(groups(own, ({ tool }) => tool).map(([tool, { length }]) => [tool, length])),
  }));
}

export async function collectStats(catalog: Catalog, filter: Filter & { hidden?: boolean }): Promise<Stats> {
  const sessions = await listSessions(catalog, filter);
  return {
    ...tally(sessions),
    tools: groups(sessions, ({ tool }) => tool).map(([tool, own]) => ({ tool, ...tally(own) })),
    projects: byProject(sessions),
    directories: groups(sessions, ({ cwd }) => cwd).map(([cwd, own]) => ({ cwd, ...tally(own) })),
    days: byDay(sessions),
  };
}
