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

/** A count takes sessions one at a time, so that one pass over them fills every table. */
class Count {
  sessions = 0;
  turns = 0;
  private oldest = Number.POSITIVE_INFINITY;
  private newest: CountedSession | undefined;

  add(session: CountedSession): void {
    this.sessions++;
    this.turns += session.turns;
    this.oldest = Math.min(this.oldest, session.updated);
    if (!this.newest || newestFirst(session, this.newest) < 0) this.newest = session;
  }

  /** Of two counts with as many sessions, the one that was used last comes first. */
  static largestFirst(a: Count, b: Count): number {
    return b.sessions - a.sessions || newestFirst(a.newest as CountedSession, b.newest as CountedSession);
  }

  tally(): Tally {
    const { sessions, turns, oldest, newest } = this;
    if (!newest) return { sessions, turns, oldest: null, newest: null };
    return { sessions, turns, oldest: new Date(oldest).toISOString(), newest: new Date(newest.updated).toISOString() };
  }
}

type Counts = Map<string, Count>;

const newCount = (): Count => new Count();
const newCounts = (): Counts => new Map();

function largestFirst(counts: Counts): [string, Count][] {
  return [...counts].sort((a, b) => Count.largestFirst(a[1], b[1]));
}

function dayOfCounts(day: string, byTool: Counts): Day {
  const row: Day = { day, sessions: 0, turns: 0, tools: {} };
  for (const [tool, { sessions, turns }] of largestFirst(byTool)) {
    row.sessions += sessions;
    row.turns += turns;
    row.tools[tool] = sessions;
  }
  return row;
}

function countSessions(sessions: CountedSession[], projectAt: (root: string) => Project, zone?: string): Stats {
  const [all, tools, projects, directories] = [new Count(), newCounts(), newCounts(), newCounts()];
  const [days, dayOf] = [new Map<string, Counts>(), dayFinder(zone)];
  for (const session of sessions) {
    all.add(session);
    tools.getOrInsertComputed(session.tool, newCount).add(session);
    projects.getOrInsertComputed(session.project, newCount).add(session);
    directories.getOrInsertComputed(session.cwd, newCount).add(session);
    days
      .getOrInsertComputed(dayOf(session.updated), newCounts)
      .getOrInsertComputed(session.tool, newCount)
      .add(session);
  }
  return {
    ...all.tally(),
    tools: largestFirst(tools).map(([tool, count]) => ({ tool, ...count.tally() })),
    projects: largestFirst(projects).map(([root, count]) => ({ ...projectAt(root), ...count.tally() })),
    directories: largestFirst(directories).map(([cwd, count]) => ({ cwd, ...count.tally() })),
    days: [...days].map(([day, byTool]) => dayOfCounts(day, byTool)).sort((a, b) => (a.day < b.day ? 1 : -1)),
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
