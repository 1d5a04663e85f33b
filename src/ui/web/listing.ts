// The list, search and the stats page.

import type { Catalog } from "../../catalog/catalog";
import { type Hit, PARTS, search } from "../../catalog/search";
import { activityProbe, type Filter, listSessions, type Project, parseFilter } from "../../catalog/sessions";
import { collectStats, type Stats, statsWithTokens } from "../../features/insight/stats/stats";
import type { Host } from "../../platform/host";
import type { Session } from "../../session/model";
import { oneLine } from "../../session/text";
import { hitMarks, isUnfinished, matchedText } from "../display/hits";
import { leftOff } from "../display/sessions";
import { addressOf, factsOf, shownPath, toolOf } from "./describe";
import type { Activity, Api, Filters, Listing, Row, Search, Tool } from "./protocol";

const PAGE_ROWS = 50;
/** A screenful. Each later page doubles the list, since it repeats the search from the top. */
const FIRST_HITS = 10;

/** To the page, an empty project is that of the sessions with no directory. */
async function filterOf({ host }: Catalog, filters: Filters): Promise<Filter> {
  return { ...(await parseFilter(host, filters)), ...(filters.project === "" && { project: "" }) };
}

function rowMaker(catalog: Catalog): (session: Session) => Row {
  const { host } = catalog;
  const activityOf = activityProbe(host);
  return (session) => ({
    ...factsOf(host, session, activityOf(session)),
    address: addressOf(host, session),
    detail: session.summary ?? leftOff(session) ?? "",
    highlights: [],
  });
}

function withHit(row: Row, hit: Hit, query: string): Row {
  const { match, snippet, highlights, place } = hit;
  const found = { ...row, hitMarks: hitMarks(hit), detail: snippet, highlights, match };
  if (!place) return found;
  const { run, branch, message, start } = place;
  const address = { ...row.address, run: run ?? undefined, branch: branch?.toString() };
  return { ...found, address, spot: { message, start, find: matchedText(query, hit) } };
}

export async function recentSessions(catalog: Catalog, filters: Filters, from: number): Promise<Listing> {
  const limit = from + PAGE_ROWS;
  const sessions = await listSessions(catalog, {
    ...(await filterOf(catalog, filters)),
    forTable: true,
    limit,
    skip: from,
  });
  const rows = sessions.map(rowMaker(catalog));
  return { rows, more: rows.length === PAGE_ROWS, problems: catalog.problems, corrections: [] };
}

export async function foundSessions(
  catalog: Catalog,
  text: string,
  filters: Filters & Search,
  from: number,
): Promise<Listing> {
  const { hits, limited, corrections } = await search(catalog, text, {
    ...(await filterOf(catalog, filters)),
    forTable: true,
    exact: filters.only === "exact",
    in: PARTS.find((part) => part === filters.only),
    unfinished: isUnfinished(text),
    limit: Math.max(FIRST_HITS, 2 * from),
  });
  const rowOf = rowMaker(catalog);
  const rows = hits.slice(from).map((hit) => withHit(rowOf(hit.session), hit, text));
  return { rows, more: limited, problems: catalog.problems, corrections };
}

function labelled<Row extends Project>(host: Host, projects: Row[]): (Omit<Row, "name" | "git"> & { label: string })[] {
  const byName = Map.groupBy(projects, ({ name }) => name);
  return projects.map(({ name, git: _, ...row }) => ({
    ...row,
    label: byName.get(name)?.length === 1 ? oneLine(name) : shownPath(host, row.root),
  }));
}

function withTool<Row extends { tool: string }>(row: Row): Omit<Row, "tool"> & { tool: Tool } {
  return { ...row, tool: toolOf(row.tool) };
}

function toActivity(host: Host, { sessions, turns, tools, projects, days }: Stats): Activity {
  return { sessions, turns, days, tools: tools.map(withTool), projects: labelled(host, projects) };
}

export async function activity(catalog: Catalog, filters: Filters): Promise<Activity> {
  return toActivity(catalog.host, await collectStats(catalog, await filterOf(catalog, filters)));
}

export async function stats(catalog: Catalog, filters: Filters): Promise<Api["stats"]["reply"]> {
  const { host } = catalog;
  const { tokens, ...counts } = await statsWithTokens(catalog, await filterOf(catalog, filters));
  return {
    ...toActivity(host, counts),
    tokens: { ...tokens, tools: tokens.tools.map(withTool), projects: labelled(host, tokens.projects) },
  };
}
