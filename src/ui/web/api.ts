import { Hono } from "hono";
import { Catalog } from "../../catalog/catalog";
import { CwError, describeError, UsageError } from "../../platform/errors";
import type { Host } from "../../platform/host";
import type { Access } from "./access";
import type { Indexer } from "./indexer";
import { activity, foundSessions, recentSessions, stats } from "./listing";
import type { Address, Api } from "./protocol";
import { Reader } from "./reader";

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

function routes(access: Access, indexer: Indexer): Routes {
  const reader = new Reader();
  return {
    token: () => access.token,
    progress: () => indexer.progress,
    async sessions({ catalog, query, signal }) {
      const from = positionIn(query, "from");
      if (!query.q?.trim()) return recentSessions(catalog, query, from);
      await indexer.done;
      // Searches pile up while someone types during the first indexing, and only the last is still wanted.
      signal.throwIfAborted();
      return foundSessions(catalog, query.q, query, from);
    },
    async activity({ catalog, query }) {
      // Counting needs every session read, which indexing is doing already.
      await indexer.done;
      return activity(catalog, query);
    },
    async stats({ catalog, query }) {
      await indexer.done;
      return stats(catalog, query);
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

export function createApi(host: Host, access: Access, indexer: Indexer): Hono {
  const api = new Hono().use(access.required);
  for (const [name, answer] of Object.entries(routes(access, indexer))) {
    api.get(`/${name}`, async (context) => {
      using catalog = new Catalog(host);
      const reply: unknown = await answer({ catalog, query: context.req.query(), signal: context.req.raw.signal });
      return context.json(reply);
    });
  }
  api.get("*", (context) => context.body(null, 404));
  return api.onError((error, context) => context.text(describeError(error), error instanceof CwError ? 400 : 500));
}
