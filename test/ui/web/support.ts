import { afterAll } from "bun:test";
import type { Browser, BrowserContextOptions } from "playwright-core";
import { findChromium, launchChromium, type RunningWeb, serveWeb } from "../../../bench/web";
import { binary } from "../../support/binary";
import type { TempHome } from "../../support/home";

export const noBrowser = !findChromium();
if (noBrowser) console.warn("Skipping the browser tests: put chromium on PATH, or name a Chrome binary in CHROMIUM.");

export function serve(home: TempHome) {
  return serveWeb([binary()], home.env);
}

export function api(web: RunningWeb, route: string, query = {}) {
  const headers = { Authorization: `Bearer ${web.token}` };
  return fetch(`${web.origin}/api/${route}?${new URLSearchParams(query)}`, { headers });
}

/** Gives a function that opens a tab with storage of its own, and notes what the tab complains of and asks for. */
export function useBrowser() {
  let browser: Promise<Browser> | undefined;
  afterAll(async () => (await browser)?.close());
  return async (link: string, options: BrowserContextOptions = {}) => {
    browser ??= launchChromium();
    const context = await (await browser).newContext({
      viewport: { width: 1440, height: 900 },
      timezoneId: "UTC",
      ...options,
    });
    const page = await context.newPage();
    const complaints: string[] = [];
    const requests: string[] = [];
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
    page.on("request", (request) => requests.push(request.url()));
    await page.goto(link);
    return { page, complaints, requests, [Symbol.asyncDispose]: () => context.close() };
  };
}
