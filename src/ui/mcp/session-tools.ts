import * as z from "zod";
import { messagesOf } from "../../catalog/archive";
import type { Catalog } from "../../catalog/catalog";
import { type Hit, PARTS, phraseOf } from "../../catalog/search";
import { newestThreads, parseFilter, sessionOrRun, shortIds } from "../../catalog/sessions";
import { BUDGETS, sessionExcerpt } from "../../features/context/load/bundle";
import { type Paged, pageOf, type Wanted } from "../../features/context/load/pages";
import { quoted, sessionLine } from "../../features/context/quote";
import { CwError } from "../../platform/errors";
import type { Session } from "../../session/model";
import { correctionsText, hitMarksText } from "../display/hits";
import { ENGLISH, wordingOf } from "../i18n/choose";
import { listInTime, searchInTime } from "./freshness";
import { foundElsewhere, machineNotices, searchEverywhere } from "./machines";
import { defineTool, limitInput, sessionFrom } from "./tool";

const PAGE_BYTES = 16_000;

const filterInput = {
  project: z
    .string()
    .optional()
    .describe('Only the project with this name, or that holds this directory; "." is the current one'),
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

function lastWordsOf({ lastWords }: Session): string[] {
  return lastWords ? [`last words: ${lastWords}`] : [];
}

/** Gives the arguments with which `read-session` opens at a hit. */
function placeLine({ session, place }: Hit): string[] {
  if (!place) return [];
  const { run, branch, message, start } = place;
  const input = { id: run ?? session.id, branch: branch ?? undefined, message, offset: start || undefined };
  return [`read-session ${JSON.stringify(input)}`];
}

export const searchSessions = defineTool({
  name: "search-sessions",
  description:
    "Search what was said and run in past sessions of every coding agent on this machine, in all projects unless " +
    "one is given. The sessions that the query is most about come first, and later ones may have only some of its " +
    "words. Word forms and typos are forgiven, and a date favours that time. Each hit has a snippet, and the " +
    "arguments with which read-session opens at it.",
  input: {
    query: z.string().describe("Plain text: a question, a phrase or a few distinctive words"),
    exact: z.boolean().optional().describe("Only sessions that hold the query as typed, newest first"),
    in: z.enum(PARTS).optional().describe("Look only in the user's prompts, the agent's replies or tool traffic"),
    machines: z.boolean().optional().describe("Also search the user's other machines, if they allow it; it is slower"),
    ...filterInput,
  },
  async run(catalog, { query, exact, in: part, machines, ...filters }) {
    const options = {
      ...(await parseFilter(catalog, filters)),
      forTable: true,
      limit: filters.limit,
      exact,
      in: part,
    };
    const { hits, corrections, caveat } = await searchInTime(
      catalog,
      query,
      options,
      machines ? searchEverywhere : undefined,
    );
    const words = await wordingOf(ENGLISH);
    const rows = hits.map((hit) => ({
      session: hit.session,
      details: [hitMarksText(hit, words) + hit.snippet, ...placeLine(hit)],
    }));
    const list = sessionList(catalog, rows) || "No session matches.";
    // A correction repeats the query, and it is by the quoting that a later search knows to leave this answer out.
    const isQuoted = rows.length > 0 || corrections.length > 0;
    return [
      isQuoted ? quoted("Matching sessions", list) : list,
      correctionsText(corrections, words),
      caveat,
      machines ? machineNotices(catalog) : undefined,
    ];
  },
});

export const listSessions = defineTool({
  name: "list-sessions",
  description:
    "List the newest sessions of every coding agent, in all projects unless one is given. Each line opens with an id for read-session.",
  input: filterInput,
  async run(catalog, filters) {
    const options = { ...(await parseFilter(catalog, filters)), limit: filters.limit };
    const { items, caveat } = await listInTime(catalog, (signal) => newestThreads(catalog, { ...options, signal }));
    const rows = items.map((session) => ({ session, details: lastWordsOf(session) }));
    return [rows.length > 0 ? quoted("Sessions", sessionList(catalog, rows)) : "There are no such sessions.", caveat];
  },
});

async function pageIn(catalog: Catalog, session: Session, wanted: Wanted, branch?: number | null): Promise<Paged> {
  // Another machine has sent just the branch that was asked for.
  return pageOf(await messagesOf(catalog, session, session.machine ? {} : { branch }), wanted, PAGE_BYTES);
}

async function pageReply(
  session: Session,
  { page, pages }: Required<Paged>,
  branch?: number | null,
): Promise<string[]> {
  const { place } = (await wordingOf(ENGLISH)).strings.transcript;
  const notes = [
    session.hidden === "subagent" && "This is a subagent's run.",
    branch && `${place.branch} Give branch ${branch} for its other pages too.`,
    page.number < pages ? `Next: page ${page.number + 1}.` : "This is the last page.",
  ];
  return [quoted(`Page ${page.number} of ${pages}`, page.text), notes.filter(Boolean).join(" ")];
}

/** Looks for text that a session's live branch lacks in its other branches and its subagents' runs. */
async function findAside(catalog: Catalog, session: Session, text: string): Promise<string[] | undefined> {
  const [hit] = (await searchInTime(catalog, text, { exact: true, keys: new Set([session.key]) })).hits;
  if (!hit?.place) return undefined;
  const { run, branch, message, start } = hit.place;
  const holder = await sessionOrRun(catalog, session, run);
  const { page, pages } = await pageIn(catalog, holder, { message, offset: start }, branch);
  return page && [quoted("Found at", placeLine(hit).join()), ...(await pageReply(holder, { page, pages }, branch))];
}

export const readSession = defineTool({
  name: "read-session",
  description:
    "Read a past session. With only an id it gives an overview: the opening, the latest recap and the newest turns. " +
    "Give the arguments of a hit from search-sessions to open there, page to read all of it in order, or find to " +
    "get the page where some text first occurs.",
  input: {
    id: z.string().describe("A session id, or the start of one"),
    page: z.int().min(1).optional(),
    find: z.string().optional().describe("Plain text, in any case"),
    message: z.int().min(0).optional().describe("The number of a hit's message"),
    offset: z.int().min(0).optional().describe("Where in that message the hit is"),
    branch: z.int().min(1).optional().describe("A hit's branch, which is read in place of the live one"),
  },
  async run(catalog, { id, page: number, find, message, offset = 0, branch }) {
    const session = (await foundElsewhere(catalog, id.trim(), branch)) ?? (await sessionFrom(catalog, id));
    const notices = session.machine && machineNotices(catalog);
    const atMessage = message === undefined ? undefined : { message, offset };
    const wanted = find ? phraseOf(find) : (number ?? atMessage ?? (branch && 1));
    if (wanted === undefined) {
      const overview = quoted("Session", await sessionExcerpt(catalog, session, BUDGETS.summary));
      return [overview, "Where this says elided or trimmed, page and find give the rest.", notices];
    }
    const { page, pages } = await pageIn(catalog, session, wanted, branch);
    const reply = page
      ? await pageReply(session, { page, pages }, branch)
      : find && !session.machine && (await findAside(catalog, session, find));
    if (reply) return [...reply, notices];
    const lacking = find ? "the session does not have that text" : `there is no such ${number ? "page" : "message"}`;
    throw new CwError(lacking, `its pages are 1 to ${pages}`);
  },
});
