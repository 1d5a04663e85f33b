// The list, search and the stats page.
import { requireAgent } from "../agents/registry";
import type { Catalog } from "../catalog/catalog";
import { type Filter, parseTime } from "../catalog/filter";
import { listSessions } from "../catalog/listing";
import { projectFinder } from "../catalog/project";
import { activityProbe } from "../catalog/running";
import { type Hit, search } from "../catalog/search";
import { oneLine } from "../session/text";
import { collectStats } from "../stats/stats";
import { addressOf, factsOf, shownPath, toolOf } from "./describe";
import type { Activity, Filters, Listing, Row } from "./protocol";

const PAGE_ROWS = 50;
/** A screenful. Each later page doubles the list, since it repeats the search from the top. */
const FIRST_HITS = 10;

function filterOf({ project, tool, since, until }: Filters): Filter {
  return {
    project,
    tools: tool ? [requireAgent(tool).name] : undefined,
    since: since ? parseTime(since, "since") : undefined,
    until: until ? parseTime(until, "until") : undefined,
  };
}

function listing(catalog: Catalog, found: (Pick<Hit, "session"> & Partial<Hit>)[], more: boolean): Listing {
  const { host, problems } = catalog;
  const [projectAt, activityOf] = [projectFinder(), activityProbe()];
  const rows = found.map(
    ({ session, match, snippet, highlights = [] }): Row => ({
      ...factsOf(host, session, projectAt(session.cwd), activityOf(session)),
      address: addressOf(host, session),
      detail: snippet ?? session.synopsis ?? (session.turns > 1 ? session.lastWords : null) ?? "",
      highlights,
      match,
    }),
  );
  return { rows, more, problems };
}

export async function recentSessions(catalog: Catalog, filters: Filters, from: number): Promise<Listing> {
  const limit = from + PAGE_ROWS;
  const sessions = await listSessions(catalog, { ...filterOf(filters), limit });
  const rows = sessions.slice(from).map((session) => ({ session }));
  return listing(catalog, rows, sessions.length === limit);
}

export async function foundSessions(catalog: Catalog, text: string, filters: Filters, from: number): Promise<Listing> {
  const filter = filterOf(filters);
  const { hits, limited } = await search(catalog, text, { ...filter, limit: Math.max(FIRST_HITS, 2 * from) });
  return listing(catalog, hits.slice(from), limited);
}

export async function activity(catalog: Catalog, filters: Filters): Promise<Activity> {
  const { sessions, turns, tools, projects, days } = await collectStats(catalog, filterOf(filters));
  const byName = Map.groupBy(projects, ({ name }) => name);
  return {
    sessions,
    turns,
    days,
    tools: tools.map((tally) => ({ ...tally, tool: toolOf(tally.tool) })),
    projects: projects.map(({ root, name, sessions, turns }) => ({
      root,
      label: byName.get(name)?.length === 1 ? oneLine(name) : shownPath(catalog.host, root),
      sessions,
      turns,
    })),
  };
}
