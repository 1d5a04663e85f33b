import * as z from "zod";
import { messagesOf } from "../../catalog/archive";
import type { Catalog } from "../../catalog/catalog";
import { phraseOf, search } from "../../catalog/search";
import { parseFilter, shortIds } from "../../catalog/sessions";
import { BUDGETS, sessionExcerpt } from "../../features/context/load/bundle";
import { pageOf } from "../../features/context/load/pages";
import { quoted, sessionLine } from "../../features/context/quote";
import { CwError } from "../../platform/errors";
import type { Session } from "../../session/model";
import { indexInTime, listInTime } from "./freshness";
import { defineTool, limitInput, sessionFrom } from "./tool";

const PAGE_BYTES = 16_000;

const filterInput = {
  project: z.string().optional().describe('Only the project that holds this directory; "." is the current one'),
  cwd: z.string().optional().describe("Only sessions started in exactly this directory"),
  tool: z.string().optional().describe("Only this agent, such as claude or codex"),
  since: z.string().optional().describe("An age (12h, 2d, 1w) or a date"),
  until: z.string().optional().describe("An age or a date"),
  branch: z.string().optional(),
  limit: limitInput(10),
};

/** A line for each session, opening with the id that `read-session` takes, and its details below. */
export function sessionList(catalog: Catalog, rows: { session: Session; details: string[] }[]): string {
  const ids = shortIds(
    catalog,
    rows.map(({ session }) => session),
  );
  return rows
    .flatMap(({ session, details }) => [
      sessionLine(session, ids.get(session.id) as string, catalog.host),
      ...details.map((detail) => `  ${detail}`),
    ])
    .join("\n");
}

export function lastWordsOf({ lastWords }: Session): string[] {
  return lastWords ? [`last words: ${lastWords}`] : [];
}

export const searchSessions = defineTool({
  name: "search-sessions",
  description:
    "Search what was said and run in past sessions of every coding agent on this machine, in all projects unless " +
    "one is given. Exact matches come first, then sessions that have every word. Each line opens with an id for read-session.",
  input: { query: z.string().describe("Plain text: a phrase, or a few distinctive words"), ...filterInput },
  async run(catalog, { query, ...filters }) {
    const options = { ...parseFilter(catalog.host, filters), limit: filters.limit };
    const { hits, caveat } = await indexInTime(catalog, (signal) => search(catalog, query, { ...options, signal }));
    const rows = hits.map(({ session, snippet }) => ({ session, details: [snippet] }));
    return [rows.length > 0 ? quoted("Matching sessions", sessionList(catalog, rows)) : "No session matches.", caveat];
  },
});

export const listSessions = defineTool({
  name: "list-sessions",
  description:
    "List the newest sessions of every coding agent, in all projects unless one is given. Each line opens with an id for read-session.",
  input: filterInput,
  async run(catalog, filters) {
    const { items, caveat } = await listInTime(catalog, {
      ...parseFilter(catalog.host, filters),
      limit: filters.limit,
    });
    const rows = items.map((session) => ({ session, details: lastWordsOf(session) }));
    return [rows.length > 0 ? quoted("Sessions", sessionList(catalog, rows)) : "There are no such sessions.", caveat];
  },
});

export const readSession = defineTool({
  name: "read-session",
  description:
    "Read a past session. With only an id it gives an overview: the opening, the latest recap and the newest turns. " +
    "Give page to read all of it in order, or find to get the page where some text first occurs.",
  input: {
    id: z.string().describe("A session id, or the start of one"),
    page: z.int().min(1).optional(),
    find: z.string().optional().describe("Plain text, in any case"),
  },
  async run(catalog, { id, page: number, find }) {
    const session = await sessionFrom(catalog, id);
    const wanted = find ? phraseOf(find).pattern : number;
    if (wanted === undefined) {
      const overview = quoted("Session", await sessionExcerpt(catalog, session, BUDGETS.summary));
      return [overview, "Where this says elided or trimmed, page and find give the rest."];
    }
    const { page, pages } = pageOf(await messagesOf(catalog, session), wanted, PAGE_BYTES);
    if (!page)
      throw new CwError(
        find ? "the session does not have that text" : "there is no such page",
        `its pages are 1 to ${pages}`,
      );
    const next = page.number < pages ? `Next: page ${page.number + 1}.` : "This is the last page.";
    return [quoted(`Page ${page.number} of ${pages}`, page.text), next];
  },
});
