// The list, search and the stats page.

import type { Catalog } from "../../catalog/catalog";
import { type Hit, PARTS, search } from "../../catalog/search";
import {
  activityProbe,
  type Filter,
  listSessions,
  type Project,
  parseFilter,
  sessionsToCount,
} from "../../catalog/sessions";
import { countedKeys, type Stats, spenderKeys, statsWithTokens } from "../../features/insight/stats/stats";
import type { Host } from "../../platform/host";
import type { Session } from "../../session/model";
import { oneLine } from "../../session/text";
import { hitMarks, isUnfinished, matchedText } from "../display/hits";
import { leftOff } from "../display/sessions";
import { addressOf, factsOf, shownPath, toolOf } from "./describe";
import type { Activity, Api, Choices, Counted, Filters, Listing, Row, Search, Tool } from "./protocol";

const FIRST_ROWS = 50;
const FIRST_HITS = 10;

type ListQuery = Filters & Search & Counted;

/** To the page, an empty project is that of the sessions with no directory. */
async function filterOf(catalog: Catalog, filters: Filters): Promise<Filter> {
  return { ...(await parseFilter(catalog, filters)), ...(filters.project === "" && { project: "" }) };
}

async function listFilterOf(catalog: Catalog, query: ListQuery): Promise<Filter> {
  const filter = await filterOf(catalog, query);
  if (!query.counted) return { ...filter, forTable: true };
  // A bar names the root that its sessions recorded. Once that folder is gone, it would pass for part of a repository above it.
  filter.project = query.project;
  if (query.counted !== "tokens") return { ...filter, keys: await countedKeys(catalog, filter) };
  return { tools: filter.tools, keys: await spenderKeys(catalog, filter, query.model), hidden: true };
}

function rowMaker(catalog: Catalog): (session: Session) => Row {
  const { host } = catalog;
  const activityOf = activityProbe(host);
  return (session) => ({
    ...factsOf(host, session, activityOf(session)),
    address: addressOf(host, session),
    detail: session.summary ?? leftOff(session) ?? "",
    highlights: [],
    pinned: session.pinned,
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

export async function recentSessions(catalog: Catalog, query: ListQuery, limit = FIRST_ROWS): Promise<Listing> {
  const sessions = await listSessions(catalog, { ...(await listFilterOf(catalog, query)), limit });
  const rows = sessions.map(rowMaker(catalog));
  return { rows, more: rows.length === limit, isPartial: false, problems: catalog.problems, corrections: [] };
}

/** While the first indexing is under way, only what it has reached is searched. */
export async function foundSessions(
  catalog: Catalog,
  text: string,
  query: ListQuery,
  limit = FIRST_HITS,
  isIndexing = false,
): Promise<Listing> {
  const { hits, limited, corrections } = await search(catalog, text, {
    ...(await listFilterOf(catalog, query)),
    exact: query.only === "exact",
    in: PARTS.find((part) => part === query.only),
    unfinished: isUnfinished(text),
    limit,
    signal: isIndexing ? AbortSignal.abort() : undefined,
  });
  const rowOf = rowMaker(catalog);
  const rows = hits.map((hit) => withHit(rowOf(hit.session), hit, text));
  return { rows, more: limited, isPartial: isIndexing, problems: catalog.problems, corrections };
}

/** Gives the shortest end of a path that none of its rivals has, so that what differs comes first. */
function tellingEnd(path: string, rivals: string[]): string {
  const endOf = (whole: string, folders: number): string =>
    whole
      .split(/(?<=[\\/])/)
      .slice(-folders)
      .join("");
  let folders = 2;
  const isShared = (rival: string): boolean => rival !== path && endOf(rival, folders) === endOf(path, folders);
  while (rivals.some(isShared)) folders++;
  return endOf(path, folders);
}

function labelled<Row extends Project>(host: Host, projects: Row[]): (Omit<Row, "name" | "git"> & { label: string })[] {
  const byName = Map.groupBy(projects, ({ name }) => name);
  return projects.map(({ name, git: _, ...row }) => {
    const paths = byName.get(name)?.map(({ root }) => shownPath(host, root)) ?? [];
    return { ...row, label: paths.length === 1 ? oneLine(name) : tellingEnd(shownPath(host, row.root), paths) };
  });
}

/** Counting needs every session read. While indexing is doing that already, the newest sessions stand for them all. */
export async function choices(catalog: Catalog, isIndexing: boolean): Promise<Choices> {
  const sessions = await (isIndexing ? listSessions(catalog, { limit: FIRST_ROWS }) : sessionsToCount(catalog, {}));
  const commonestFirst = (names: string[]): string[] =>
    [...Map.groupBy(names, (name) => name)].sort(([, a], [, b]) => b.length - a.length).map(([name]) => name);
  const roots = commonestFirst(sessions.map(({ project }) => project));
  return {
    tools: commonestFirst(sessions.map(({ tool }) => tool)).map(toolOf),
    projects: labelled(catalog.host, roots.map(catalog.projectAt)),
  };
}

function withTool<Row extends { tool: string }>(row: Row): Omit<Row, "tool"> & { tool: Tool } {
  return { ...row, tool: toolOf(row.tool) };
}

function toActivity(host: Host, { sessions, turns, tools, projects, days }: Stats): Activity {
  return { sessions, turns, days, tools: tools.map(withTool), projects: labelled(host, projects) };
}

export async function stats(catalog: Catalog, filters: Filters, zone?: string): Promise<Api["stats"]["reply"]> {
  const { host } = catalog;
  const { tokens, ...counts } = await statsWithTokens(catalog, { ...(await filterOf(catalog, filters)), zone }, 0);
  return {
    ...toActivity(host, counts),
    tokens: { ...tokens, tools: tokens.tools.map(withTool), projects: labelled(host, tokens.projects) },
  };
}
