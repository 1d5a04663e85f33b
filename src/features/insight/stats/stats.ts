import { allUsage, lockArchive, useIndex } from "../../../catalog/archive";
import type { Catalog } from "../../../catalog/catalog";
import {
  allSessions,
  type Filter,
  listSessions,
  matcherFor,
  newestFirst,
  type Project,
  projectFinder,
} from "../../../catalog/sessions";
import type { Session } from "../../../session/model";
import { dayFinder } from "./days";
import { countTokens, type TokenStats } from "./tokens";

export type StatsFilter = Filter & { hidden?: boolean };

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

function byProject(sessions: Session[], projectAt: (cwd: string) => Project): Stats["projects"] {
  return groups(sessions, ({ cwd }) => projectAt(cwd).root).map(([, own]) => ({
    ...projectAt((own[0] as Session).cwd),
    ...tally(own),
  }));
}

function byDay(sessions: Session[]): Day[] {
  const dayAround = dayFinder();
  return [...Map.groupBy(sessions, ({ updated }) => dayAround(updated).day)].map(([day, own]) => ({
    day,
    sessions: own.length,
    turns: tally(own).turns,
    tools: Object.fromEntries(groups(own, ({ tool }) => tool).map(([tool, { length }]) => [tool, length])),
  }));
}

function countSessions(sessions: Session[], projectAt: (cwd: string) => Project): Stats {
  return {
    ...tally(sessions),
    tools: groups(sessions, ({ tool }) => tool).map(([tool, own]) => ({ tool, ...tally(own) })),
    projects: byProject(sessions, projectAt),
    directories: groups(sessions, ({ cwd }) => cwd).map(([cwd, own]) => ({ cwd, ...tally(own) })),
    days: byDay(sessions),
  };
}

/** Sessions and turns alone, which need no index. */
export async function collectStats(catalog: Catalog, filter: StatsFilter): Promise<Stats> {
  return countSessions(await listSessions(catalog, filter), projectFinder());
}

/** Brings the index up to date first. Tokens are those of hidden sessions too: a subagent's are spent like any. */
export async function statsWithTokens(catalog: Catalog, filter: StatsFilter): Promise<Stats & { tokens: TokenStats }> {
  using _ = await lockArchive(catalog);
  const { indexed, stored } = await useIndex(catalog, {}, (indexed) => ({
    indexed,
    stored: allUsage(indexed.archive),
  }));
  const sessions = await allSessions(catalog, indexed, filter.tools);
  const usage = sessions.map((session) => ({
    session,
    models: stored.get(indexed.rows.get(session.key)?.copy ?? 0) ?? [],
  }));
  const [matches, projectAt] = [matcherFor(filter), projectFinder()];
  const counted = sessions
    .filter((session) => (filter.hidden || !session.hidden) && matches(session))
    .sort(newestFirst);
  return { ...countSessions(counted, projectAt), tokens: countTokens(usage, filter, projectAt) };
}
