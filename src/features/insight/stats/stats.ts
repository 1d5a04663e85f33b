import type { Catalog } from "../../../catalog/catalog";
import type { CountedSession } from "../../../catalog/sessions";
import {
  CopyGraph,
  type Filter,
  matcherFor,
  newestFirst,
  type Project,
  sessionsToCount,
  sessionsWithKeys,
} from "../../../catalog/sessions";
import { type Session, topicText } from "../../../session/model";
import { dayFinder, type StatsFilter } from "./days";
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

function byDay(sessions: CountedSession[], zone?: string): Day[] {
  const dayAround = dayFinder(zone);
  return [...Map.groupBy(sessions, ({ updated }) => dayAround(updated).day)].map(([day, own]) => ({
    day,
    sessions: own.length,
    turns: tally(own).turns,
    tools: Object.fromEntries(groups(own, ({ tool }) => tool).map(([tool, { length }]) => [tool, length])),
  }));
}

function countSessions(sessions: CountedSession[], projectAt: (root: string) => Project, zone?: string): Stats {
  sessions.sort(newestFirst);
  return {
    ...tally(sessions),
    tools: groups(sessions, ({ tool }) => tool).map(([tool, own]) => ({ tool, ...tally(own) })),
    projects: byProject(sessions, projectAt),
    directories: groups(sessions, ({ cwd }) => cwd).map(([cwd, own]) => ({ cwd, ...tally(own) })),
    days: byDay(sessions, zone),
  };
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
async function currentSpending(
  catalog: Catalog,
  filter: StatsFilter,
): Promise<{ sessions: CountedSession[]; spending: Spending[] }> {
  await catalog.refresh();
  const sessions = await sessionsToCount(catalog, { tools: filter.tools, hidden: true });
  return { sessions, spending: catalog.snapshot(() => spendingOf(catalog, sessions, filter)) };
}

/** A session that was migrated or pulled again counts once, unless the filter asks for all. */
function counted(catalog: Catalog, sessions: CountedSession[], filter: Filter): CountedSession[] {
  const matches = matcherFor(filter);
  if (filter.hidden) return sessions.filter(matches);
  return new CopyGraph(catalog.copyLinks).countedOnce(sessions.filter(({ hidden }) => !hidden)).filter(matches);
}

/** Gives the keys of the sessions that a filter counts. */
export async function countedKeys(catalog: Catalog, filter: Filter): Promise<Set<string>> {
  const sessions = await sessionsToCount(catalog, { tools: filter.tools });
  return new Set(counted(catalog, sessions, filter).map(({ key }) => key));
}

/** Gives the keys of the sessions whose tokens a filter counts, on one model or on any. */
export async function spenderKeys(catalog: Catalog, filter: Filter, model?: string): Promise<Set<string>> {
  const { spending } = await currentSpending(catalog, filter);
  return new Set(spending.filter((one) => one.model === (model ?? one.model)).map(({ session }) => session.key));
}

export async function statsWithTokens(
  catalog: Catalog,
  filter: StatsFilter,
  sessionLimit = 10,
): Promise<Stats & { tokens: Spend }> {
  const { sessions, spending } = await currentSpending(catalog, filter);
  const counts = countSessions(counted(catalog, sessions, filter), catalog.projectAt, filter.zone);
  const tokens = countTokens(spending, catalog.projectAt);
  const uncountedTools = counts.tools
    .map(({ tool }) => tool)
    .filter((tool) => !tokens.tools.some((row) => row.tool === tool));
  return {
    ...counts,
    tokens: { ...tokens, sessions: await costliestSessions(catalog, spending, sessionLimit), uncountedTools },
  };
}
