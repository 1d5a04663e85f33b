// This times `cw web`: its replies on a given home, and the page in Chromium on a session of 10,000 messages.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Browser, chromium } from "playwright-core";
import { MadeUpSession, type Step } from "../scripts/made-up/session";
import type { Env } from "../src/platform/host";
import type { Activity, Api, Listing } from "../src/ui/web/protocol";
import { elapsed, median, quantile, type Timings, timeCall } from "./timing";

export interface RunningWeb extends AsyncDisposable {
  link: string;
  origin: string;
  token: string;
}

const RUNS = 7;
const QUERIES = {
  "absent word": "qzxjvkwy",
  "common word": "error",
  phrase: "connection refused",
  "several words": "token bucket limiter",
  "one letter": "c",
};

/** Starts `cw web` on a free port, unless given one. `cw` is the binary, or the words that run it from source. */
export async function serveWeb(cw: string[], env: Env, port = 0): Promise<RunningWeb> {
  const child = Bun.spawn([...cw, "web", "--port", `${port}`, "--no-open"], { env, cwd: env.HOME, stderr: "pipe" });
  const { value } = await child.stdout.getReader().read();
  if (!value) throw new Error(`cw web did not start: ${await child.stderr.text()}`);
  const link = new TextDecoder().decode(value).trim();
  const [origin = "", token = ""] = link.split("/#token=");
  return {
    link,
    origin,
    token,
    async [Symbol.asyncDispose]() {
      child.kill();
      await child.exited;
    },
  };
}

export function findChromium(): string | undefined {
  const names = [process.env.CHROMIUM, "chromium", "chromium-browser", "google-chrome"];
  return names.map((name) => name && Bun.which(name)).find(Boolean) ?? undefined;
}

export function launchChromium(): Promise<Browser> {
  return chromium.launch({ executablePath: findChromium() });
}

/** Each turn has five messages: a prompt, a call and its result, and two replies. */
export function longSession(home: string, messages: number): MadeUpSession {
  const steps = Array.from({ length: messages / 5 }, (_, at): Step[] => [
    { user: `Look at case ${at + 1}.` },
    { reply: `Running **case ${at + 1}** first.` },
    { run: `npm test -- case-${at + 1}`, output: "ok\n".repeat(at % 40) || "skipped" },
    { reply: `It passes.\n\n\`\`\`ts\n${"const total = sum(1, 2);\n".repeat(1 + (at % 9))}\`\`\`` },
  ]);
  return new MadeUpSession(home, "claude", { steps: steps.flat() });
}

async function timeReplies(binary: string, env: Env): Promise<Timings> {
  await using web = await serveWeb([binary], env);
  const ask = async (route: keyof Api, query: Record<string, string> = {}): Promise<unknown> => {
    const headers = { Authorization: `Bearer ${web.token}` };
    const response = await fetch(`${web.origin}/api/${route}?${new URLSearchParams(query)}`, { headers });
    if (!response.ok) throw new Error(`${route} failed: ${await response.text()}`);
    return response.json();
  };
  const timeRoute = (route: keyof Api, query?: Record<string, string>): Promise<number> =>
    timeCall(() => ask(route, query), { runs: RUNS });

  // This also waits for the index.
  const { projects } = (await ask("stats")) as Activity;
  const timings: Timings = {
    list: await timeRoute("sessions"),
    stats: await timeRoute("stats"),
    "look for changes": await timeRoute("pulse"),
  };
  for (const [name, q] of Object.entries(QUERIES)) timings[`search, ${name}`] = await timeRoute("sessions", { q });
  const inProject = { q: QUERIES["common word"], project: projects.at(-1)?.root ?? "" };
  timings["search, in one project"] = await timeRoute("sessions", inProject);
  const opening: number[] = [];
  for (const { address } of ((await ask("sessions")) as Listing).rows.slice(0, RUNS))
    opening.push(await elapsed(() => ask("session", address)));
  timings["open a session"] = median(opening);
  return timings;
}

/** This script runs in the page, and gives the time of each frame while it scrolls at about the speed of a flick. */
const SCROLL_FRAMES = `(async () => {
  const scroller = document.querySelector(".scroller");
  const frames = [];
  for (let last = await new Promise(requestAnimationFrame); frames.length < 300; ) {
    scroller.scrollTop += 120;
    const now = await new Promise(requestAnimationFrame);
    frames.push(now - last);
    last = now;
  }
  return frames;
})()`;

/** Playwright's own waits poll too seldom to time anything by. */
function frameWith(selector: string): string {
  return `(async () => {
    while (!document.querySelector(${JSON.stringify(selector)})) await new Promise(requestAnimationFrame);
  })()`;
}

async function timePage(binary: string): Promise<Timings> {
  const home = mkdtempSync(join(tmpdir(), "cw-bench-web-"));
  try {
    const { id } = longSession(home, 10_000);
    await using web = await serveWeb([binary], {
      HOME: home,
      USERPROFILE: home,
      CW_BACKGROUND: "off",
      SystemRoot: process.env.SystemRoot,
    });
    await using browser = await launchChromium();
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    const until = (selector: string, action: Promise<unknown>): Promise<unknown> =>
      action.then(() => page.evaluate(frameWith(selector)));
    await until(".row", page.goto(web.link));
    const open = await elapsed(() => until("#turn-1", page.goto(`${web.origin}/session/claude/${id}`)));
    const frames = await page.evaluate<number[]>(SCROLL_FRAMES);
    return {
      "open 10,000 messages": open,
      "scrolling frame, median": median(frames),
      "scrolling frame, 95th percentile": quantile(frames, 0.95),
      "jump to the end": await elapsed(() => until("#turn-2000", page.keyboard.press("G"))),
    };
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

/** `env` is the whole environment of `binary`, and names the home. The page's timings are left out without Chromium. */
export async function timeWeb(binary: string, env: Env): Promise<Timings> {
  return { ...(await timeReplies(binary, env)), ...(findChromium() && (await timePage(binary))) };
}
