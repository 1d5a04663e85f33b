import { Hono } from "hono";
import { CwError, errorCode } from "../../platform/errors";
import type { Host } from "../../platform/host";
import type { Wording } from "../i18n/wording";
import { Access, guard } from "./access";
import { createApi } from "./api";
import { type Asset, loadAssets } from "./assets";
import { Indexer } from "./indexer";

/** The same port on each run keeps links and bookmarks working. */
export const DEFAULT_PORT = 7429;

export interface WebServer extends AsyncDisposable {
  /** Opens the page for as long as the server runs. */
  link: string;
  /** Opens it once. */
  singleUseLink(): string;
}

/** With no port asked for, it takes the usual one, or any when that is in use. */
function listen(app: Hono, port: number | undefined): Bun.Server<undefined> {
  try {
    // A search may wait for the first indexing, longer than any timeout.
    return Bun.serve({
      hostname: "127.0.0.1",
      port: port ?? DEFAULT_PORT,
      development: false,
      idleTimeout: 0,
      fetch: app.fetch,
    });
  } catch (error) {
    const code = errorCode(error);
    if (code !== "EADDRINUSE" && code !== "EACCES") throw error;
    if (port === undefined) return listen(app, 0);
    const cause = code === "EACCES" ? "is closed to this user" : "is in use";
    throw new CwError(`port ${port} ${cause}`, "choose another, or leave out --port");
  }
}

export async function startWeb(host: Host, words: Wording, port?: number): Promise<WebServer> {
  const assets = await loadAssets();
  const access = new Access();
  const app = new Hono().use(guard);
  const server = listen(app, port);
  const stopping = new AbortController();
  const indexer = new Indexer(host, stopping.signal);

  app.route("/api", createApi(host, access, indexer, words));
  app.get("/language.json", (context) => context.json({ locale: words.locale, strings: words.strings }));
  // Every other path is the page, which holds no data and picks its view from the address.
  app.get("*", (context) => {
    const { type, text } = assets.get(context.req.path) ?? (assets.get("/") as Asset);
    return context.body(text, 200, { "Content-Type": type });
  });

  const linkWith = (secret: string): string => `${server.url.origin}/#token=${secret}`;
  return {
    link: linkWith(access.token),
    singleUseLink: () => linkWith(access.issueTicket()),
    async [Symbol.asyncDispose]() {
      stopping.abort();
      await Promise.all([server.stop(true), indexer.done]);
    },
  };
}
