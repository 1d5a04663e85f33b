import { afterAll } from "bun:test";
import { type Browser, type BrowserContextOptions, firefox } from "playwright-core";
import { findChromium, launchChromium, type RunningWeb, serveWeb } from "../../../bench/web";
import { binary } from "../../support/binary";
import type { TempHome } from "../../support/home";

export const noBrowser = !findChromium();
if (noBrowser) console.warn("Skipping the browser tests: put chromium on PATH, or name a Chrome binary in CHROMIUM.");

const FIREFOX = [process.env.FIREFOX, "firefox-esr", "firefox"].map((name) => name && Bun.which(name)).find(Boolean);
export const noFirefox = !FIREFOX;

/** Playwright drives an ordinary Firefox through WebDriver BiDi. Playwright 1.66 needs a command that ESR 153 lacks. */
export function launchFirefox() {
  const firefoxUserPrefs = { "dom.events.testing.asyncClipboard": true, "general.smoothScroll": false };
  return firefox.launch({ channel: "moz-firefox", executablePath: FIREFOX, firefoxUserPrefs });
}

export function serve(home: TempHome, port = 0) {
  return serveWeb([binary()], home.env, port);
}

export function api(web: RunningWeb, route: string, query = {}) {
  const headers = { Authorization: `Bearer ${web.token}` };
  return fetch(`${web.origin}/api/${route}?${new URLSearchParams(query)}`, { headers });
}

/** Gives a function that opens a tab with storage of its own, and notes what the tab complains of and asks for. */
export function useBrowser(launch = launchChromium) {
  let browser: Promise<Browser> | undefined;
  afterAll(async () => (await browser)?.close());
  return async (link: string, options: BrowserContextOptions = {}) => {
    browser ??= launch();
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

export async function expectRows(page, count: number) {
  await page.waitForFunction((wanted) => document.querySelectorAll(".row").length === wanted, count);
}

/** Gives how far below the top of its list or transcript an element is. */
export function offsetInView(page, selector: string) {
  return page
    .locator(selector)
    .evaluate((one) => one.getBoundingClientRect().top - one.closest(".scroller, .list").getBoundingClientRect().top);
}

/** Waits until a text is highlighted as the current match, within the window. */
export function shows(page, text: string) {
  return page.waitForFunction(
    (wanted) =>
      [...(CSS.highlights.get("current-match") ?? [])].some((range) => {
        const { top, bottom } = range.getBoundingClientRect();
        return String(range) === wanted && top > 0 && bottom < innerHeight;
      }),
    text,
  );
}

export function reachesEnd(page) {
  return page.waitForFunction(() => {
    const { scrollTop, clientHeight, scrollHeight } = document.querySelector(".scroller") ?? {};
    return scrollTop > 0 && scrollTop + clientHeight >= scrollHeight - 2;
  });
}

/** Waits until the transcript is at the start of a turn. */
export function reachesTurn(page, turn: number) {
  return page.waitForFunction((id) => {
    const top = document.getElementById(id)?.getBoundingClientRect().top;
    return Math.abs(top - document.querySelector(".scroller")?.getBoundingClientRect().top) < 30;
  }, `turn-${turn}`);
}
