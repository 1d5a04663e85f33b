import { Hono } from "hono";
import type { Catalog } from "../../catalog/catalog";
import { parseTime } from "../../catalog/sessions";
import { watchingCatalog } from "../../catalog/watching";
import { CwError, describeError, UsageError } from "../../platform/errors";
import type { Host } from "../../platform/host";
import type { Wording } from "../i18n/wording";
import type { Access } from "./access";
import type { Indexer } from "./indexer";
import { choices, foundSessions, recentSessions, stats } from "./listing";
import type { Address, Api } from "./protocol";
import { pulseOf } from "./pulse";
import { Reader } from "./reader";

const HURRIED_MS = 300;

type Query = Record<string, string | undefined>;

interface Call {
  catalog: Catalog;
  query: Query;
  signal: AbortSignal;
}

type Routes = { [Name in keyof Api]: (call: Call) => Api[Name]["reply"] | Promise<Api[Name]["reply"]> };

function addressIn(query: Query): Address {
  const { tool = "", id = "", root, run, branch } = query;
  return { tool, id, root, run, branch: branch && String(positionIn(query, "branch")) };
}

function positionIn(query: Query, name: string): number {
  const text = query[name] ?? "0";
  if (!/^\d{1,9}$/.test(text)) throw new UsageError(`${name} cannot be "${text}"`, "give a whole number");
  return Number(text);
}

/** The filters' own message names an option of the command line. */
async function checkTimes(query: Query, words: Wording): Promise<void> {
  for (const typed of [query.since, query.until].filter(Boolean) as string[]) {
    await parseTime(typed, "since").catch(() => {
      throw new UsageError(words.fill(words.strings.page.filters.badTime, { typed }));
    });
  }
}

function routes(access: Access, indexer: Indexer, words: Wording): Routes {
  const reader = new Reader(words);
  return {
    token: () => access.token,
    pulse: ({ catalog }) => pulseOf(catalog, indexer),
    async sessions({ catalog, query, signal }) {
      const limit = query.limit ? positionIn(query, "limit") : undefined;
      // Tokens are counted from the index, so there is no hurrying those.
      const needsIndex = query.counted === "tokens";
      if (needsIndex || query.q?.trim())
        await Promise.race([indexer.done, ...(query.hurry && !needsIndex ? [Bun.sleep(HURRIED_MS)] : [])]);
      // Searches pile up while someone types during the first indexing, and only the last is still wanted.
      signal.throwIfAborted();
      if (!query.q?.trim()) return recentSessions(catalog, query, limit);
      return foundSessions(catalog, query.q, query, limit, indexer.isRunning);
    },
    choices: ({ catalog }) => choices(catalog, indexer.isRunning),
    async stats({ catalog, query }) {
      await indexer.done;
      return stats(catalog, query, query.zone);
    },
    rail: async ({ catalog }) => (await import("./rail")).railProjects(catalog),
    changes: async ({ catalog, query }) => (await import("./rail")).changesOf(catalog.host, query.worktree ?? ""),
    session: ({ catalog, query }) => reader.detail(catalog, addressIn(query)),
    chunk: ({ catalog, query }) => reader.chunk(catalog, addressIn(query), positionIn(query, "chunk")),
    entry: ({ catalog, query }) => reader.wholeEntry(catalog, addressIn(query), positionIn(query, "at")),
    matches({ catalog, query }) {
      const spot = query.message
        ? { message: positionIn(query, "message"), start: positionIn(query, "start") }
        : undefined;
      return reader.matches(catalog, addressIn(query), query.q ?? "", spot);
    },
  };
}

export function createApi(host: Host, access: Access, indexer: Indexer, words: Wording): Hono {
  const api = new Hono().use(access.required);
  for (const [name, answer] of Object.entries(routes(access, indexer, words))) {
    api.get(`/${name}`, async (context) => {
      await checkTimes(context.req.query(), words);
      using catalog = await watchingCatalog(host);
      const reply: unknown = await answer({ catalog, query: context.req.query(), signal: context.req.raw.signal });
      return context.json(reply);
    });
  }
  api.get("*", (context) => context.body(null, 404));
  return api.onError((error, context) => context.text(describeError(error), error instanceof CwError ? 400 : 500));
}
