import { expect, test } from "bun:test";
import { renameSync } from "node:fs";
import { agents } from "../../../src/agents/registry";
import { toolOf } from "../../../src/ui/web/describe";
import { TempHome } from "../../support/home";
import { expectRows, noBrowser, serve, useBrowser } from "./support";

const open = useBrowser();

test.skipIf(noBrowser)("the stats page has tokens and cost, and a model's name stays text", async () => {
  using home = new TempHome();
  const session = home.session("pi", { steps: [{ user: "count the beans" }] });
  const usage = { input: 1_200_000, output: 30_000, cost: { total: 4.5 } };
  const message = { role: "assistant", model: "<b>big</b>", content: [], usage };
  session.addRecords([{ type: "message", id: "a", timestamp: new Date(session.clock).toISOString(), message }]);
  await using web = await serve(home);
  await using tab = await open(web.link);
  await tab.page.getByRole("link", { name: "Stats" }).click();
  const card = (title: string) => tab.page.locator("section.card", { hasText: title });
  expect(await card("Tokens by model").locator(".bar-row").textContent()).toBe("<b>big</b>1.23M$4.50");
  expect(await card("Tokens by day").locator(".columns a").getAttribute("title")).toEndWith("1.23M · $4.50");
  expect(await tab.page.locator(".totals.tokens dd").allTextContents()).toEqual([
    "1.23M",
    "1.2M",
    "30K",
    "0",
    "0",
    "$4.50",
  ]);
  await card("Tokens by tool").getByRole("link").click();
  expect(tab.page.url()).toContain("tool=pi");
  expect(tab.complaints).toEqual([]);
});

const DAY = 86400e3;

/** Writes a session with a request at each of some times. */
function spend(home: TempHome, name: string, times: number[], { cwd = home.dir, model = "big", cost = 1 } = {}) {
  const session = home.session("pi", { cwd, start: times[0] - 1000, steps: [{ user: name }] });
  for (const time of times) {
    session.clock = time;
    const message = {
      role: "assistant",
      model,
      content: [{ type: "text", text: "Done." }],
      usage: { input: 100, output: 1, cost: { total: cost } },
    };
    session.addRecords([{ type: "message", id: `${name}${time}`, timestamp: new Date(time).toISOString(), message }]);
  }
  return session;
}

const card = (page, title: string) => page.locator("section.card", { hasText: title });

async function expectListed(page, bar, titles: string[]) {
  await bar.click();
  await expectRows(page, titles.length);
  expect((await page.locator(".row b").allTextContents()).sort()).toEqual(titles);
  await page.goBack();
}

test("a migrated session keeps its cost", async () => {
  using home = new TempHome();
  const { id } = spend(home, "moved", [Date.now() - DAY]);
  const { tokens } = await home.json("show", id);
  const copy = await home.json("migrate", id, home.mkdir("new"));
  await home.cw("index");
  expect(tokens.requests).toBe(1);
  expect((await home.json("show", copy.id)).tokens).toEqual(tokens);
});

test.skipIf(noBrowser)("a bar lists a migrated session once", async () => {
  using home = new TempHome();
  const { id } = spend(home, "moved", [Date.now() - DAY]);
  await home.cw("migrate", id, home.mkdir("new"));
  await using web = await serve(home);
  await using tab = await open(web.link);
  await tab.page.getByRole("link", { name: "Stats" }).click();
  await expectListed(tab.page, card(tab.page, "Activity by day").getByTitle(": 1 session"), ["moved"]);
});

test.skipIf(noBrowser)("each bar lists just what it counted", async () => {
  using home = new TempHome();
  const now = Date.parse("2024-03-20T12:00Z");
  spend(home, "long", [now - 3 * DAY, now - DAY], { model: "small" });
  spend(home, "within", [now - 7 * DAY + 3600e3]);
  spend(home, "before", [now - 7 * DAY - 3600e3]);
  // The agent's folder for a session would stand in for the directory that it lacks.
  renameSync(
    spend(home, "nowhere", [now - 2 * DAY], { cwd: "" }).path,
    `${home.mkdir(".pi/agent/sessions/lost")}/a.jsonl`,
  );
  await using web = await serve(home);
  await using tab = await open(web.link);
  const { page } = tab;
  await page.clock.setFixedTime(now);
  await page.getByRole("link", { name: "Stats" }).click();
  await page.getByLabel("Date", { exact: true }).selectOption({ label: "Last 7 days" });
  const oldest = card(page, "Activity by day").getByTitle("Mar 13, 2024: 1 session");
  await expectListed(page, oldest, ["within"]);
  await expectListed(page, card(page, "Tokens by day").getByTitle("Mar 17"), ["long"]);
  await expectListed(page, card(page, "Tokens by model").getByText("big"), ["nowhere", "within"]);
  await expectListed(page, page.getByRole("link", { name: "No directory" }).first(), ["nowhere"]);

  await card(page, "Tokens by day").getByTitle("Mar 17").click();
  await page.getByRole("button", { name: "Sessions that used tokens" }).click();
  await page.getByText("No session matches").waitFor();
  expect(tab.complaints).toEqual([]);
});

test.skipIf(noBrowser)("days are the browser's, in bars, filters and headings", async () => {
  using home = new TempHome();
  spend(home, "evening", [Date.parse("2024-03-10T14:00Z")]);
  spend(home, "morning", [Date.parse("2024-03-10T16:00Z")]);
  await using web = await serve(home);
  await using tab = await open(web.link, { timezoneId: "Asia/Tokyo" });
  const { page } = tab;
  await page.getByRole("link", { name: "Stats" }).click();
  await expectListed(page, card(page, "Tokens by day").getByTitle("Mar 10"), ["evening"]);
  await card(page, "Activity by day").getByTitle("Mar 11").click();
  await expectRows(page, 1);
  expect(await page.locator(".rows :is(h2, b)").allTextContents()).toEqual(["Mar 11, 2024", "morning"]);
  expect(await page.getByLabel("From", { exact: true }).inputValue()).toBe("2024-03-11");
});

test.skipIf(noBrowser)(
  "on a phone a whole year is drawn and read by touch, with small costs and like names",
  async () => {
    using home = new TempHome();
    const last = Date.parse("2024-12-30T12:00Z");
    const cwd = (client: string) => home.mkdir(`a-long-way-down-from-the-home-folder/clients/${client}/api`);
    spend(home, "january", [last - 360 * DAY], { cwd: cwd("north"), cost: 0.004 });
    spend(home, "december", [last], { cwd: cwd("south") });
    await using web = await serve(home);
    await using tab = await open(web.link, { viewport: { width: 390, height: 800 }, hasTouch: true });
    const { page } = tab;
    await page.getByRole("link", { name: "Stats" }).tap();
    const columns = card(page, "Tokens by day").locator(".columns");
    const touchJanuary = () => columns.tap({ position: { x: 20, y: 20 } });
    await touchJanuary();
    expect(await page.textContent(".readout")).toMatch(/^Jan 2\s–\s8, 2024: 101 · <\$0\.01 /);
    expect((await card(page, "Tokens by project").locator("b").allTextContents()).sort()).toEqual([
      "north/api",
      "south/api",
    ]);
    await page.getByRole("heading", { name: "Tokens by day" }).tap();
    expect(await page.locator(".readout").count()).toBe(0);
    await touchJanuary();
    await page.getByRole("link", { name: "Show the sessions" }).tap();
    await expectRows(page, 1);
    expect(await page.textContent(".row b")).toBe("january");
  },
);

test.skipIf(noBrowser)("an estimated cost is marked as one, in the stats and on its session", async () => {
  using home = new TempHome();
  const session = home.session("claude", { steps: [{ user: "count the beans" }] });
  const usage = { input_tokens: 100_000, output_tokens: 0 };
  const message = { id: "a", role: "assistant", model: "claude-sonnet-4-20250514", content: [], usage };
  session.addRecords([{ type: "assistant", timestamp: new Date(session.clock).toISOString(), message }]);
  await using web = await serve(home);
  await using tab = await open(web.link);
  const { page } = tab;
  await page.click(".row");
  await page.locator(".facts").getByText("~$0.30").waitFor();
  await page.getByRole("link", { name: "Stats" }).click();
  await page.getByText("~ is an estimate at list prices").waitFor();
  expect(await page.locator(".totals.tokens dd").last().textContent()).toBe("~$0.30");
});

test.skipIf(noBrowser)("a large cost stays inside its card", async () => {
  using home = new TempHome();
  spend(home, "dear", [Date.now() - DAY], { cost: 12345.67 });
  await using web = await serve(home);
  await using tab = await open(web.link);
  await tab.page.getByRole("link", { name: "Stats" }).click();
  const cost = tab.page.locator(".totals dd", { hasText: "$12,345.67" });
  for (const width of [1440, 740, 390]) {
    await tab.page.setViewportSize({ width, height: 800 });
    expect(await cost.evaluate((one) => one.scrollWidth - one.clientWidth)).toBe(0);
  }
});

test("no two agents have one colour", () => {
  expect(new Set(agents.map(({ name }) => toolOf(name).hue)).size).toBe(agents.length);
});
