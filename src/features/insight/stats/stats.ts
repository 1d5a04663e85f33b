import type { Catalog } from "../../../catalog/catalog";
import type { CountedSession } from "../../../catalog/sessions";
import {
  type Filter,
  matcherFor,
  newestFirst,
  type Project,
  sessionsToCount,
  sessionsWithKeys,
} from "../../../catalog/sessions";
import { type Session, topicText } from "../../../session/model";
import { dayFinder } from "./days";
import { type Spending, spendingOf } from "./ledger";
import { costliest, countTokens, type TokenStats, type Tokens } from "./tokens";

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

export interface Spend extends TokenStats {
  /** The costliest first. */
  sessions: (Tokens & Pick<Session, "tool" | "id" | "title"> & { topic: string })[];
  /** These tools have sessions and no record of tokens, so no figure includes them. */
  uncountedTools: string[];
}

/** `sessions` are newest first. */
function tally(sessions: CountedSession[]): Tally {
  const time = (session: CountedSession | undefined): string | null =>
    session ? new Date(session.updated).toISOString() : null;
  const turns = sessions.reduce((sum, session) => sum + session.turns, 0);
  return { sessions: sessions.length, turns, oldest: time(sessions.at(-1)), newest: time(sessions[0]) };
}

function groups(sessions: CountedSession[], keyOf: (session: CountedSession) => string): [string, CountedSession[]][] {
  return [...Map.groupBy(sessions, keyOf)].sort(([, a], [, b]) => b.length - a.length);
}

function byProject(sessions: CountedSession[], projectAt: (root: string) => Project): Stats["projects"] {
  return groups(sessions, ({ project }) => project).map(([root, own]) => ({
    ...projectAt(root),
    ...tally(own),
  }));
}

function byDay(sessions: CountedSession[]): Day[] {
  const dayAround = dayFinder();
  return [...Map.groupBy(sessions, ({ updated }) => dayAround(updated).day)].map(([day, own]) => ({
    day,
    sessions: own.length,
    turns: tally(own).turns,
    tools: Object.fromEntries(groups(own, ({ tool }) => tool).map(([tool, { length }]) => [tool, length])),
  }));
}

function countSessions(sessions: CountedSession[], projectAt: (root: string) => Project): Stats {
  sessions.sort(newestFirst);
  return {
    ...tally(sessions),
    tools: groups(sessions, ({ tool }) => tool).map(([tool, own]) => ({ tool, ...tally(own) })),
    projects: byProject(sessions, projectAt),
    directories: groups(sessions, ({ cwd }) => cwd).map(([cwd, own]) => ({ cwd, ...tally(own) })),
    days: byDay(sessions),
  };
}

/** Sessions and turns alone, which need no index. */
export async function collectStats(catalog: Catalog, filter: Filter): Promise<Stats> {
  return countSessions(await sessionsToCount(catalog, filter), catalog.projectAt);
}

async function costliestSessions(catalog: Catalog, spending: Spending[], limit: number): Promise<Spend["sessions"]> {
  const top = costliest(spending, limit);
  const sessions = await sessionsWithKeys(
    catalog,
    top.map(({ key }) => key),
  );
  return top.flatMap(({ key, ...tokens }) => {
    const session = sessions.get(key);
    return session
      ? { tool: session.tool, id: session.id, title: session.title, topic: topicText(session), ...tokens }
      : [];
  });
}

/** Brings the index up to date first. Tokens are those of hidden sessions too: a subagent's are spent like any. */
export async function statsWithTokens(
  catalog: Catalog,
  filter: Filter,
  sessionLimit = 10,
): Promise<Stats & { tokens: Spend }> {
  await catalog.refresh();
  const sessions = await sessionsToCount(catalog, { tools: filter.tools, hidden: true });
  const spending = catalog.snapshot(() => spendingOf(catalog, sessions, filter));
  const counts = countSessions(sessions.filter(matcherFor(filter)), catalog.projectAt);
  const tokens = countTokens(spending, catalog.projectAt);
  const uncountedTools = counts.tools
    .map(({ tool }) => tool)
    .filter((tool) => !tokens.tools.some((row) => row.tool === tool));
  return {
    ...counts,
    tokens: { ...tokens, sessions: await costliestSessions(catalog, spending, sessionLimit), uncountedTools },
  };
}
