import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { longSession } from "../../../bench/web";
import { writeDemoHome } from "../../../scripts/made-up/demo-home";
import { agents } from "../../../src/agents/registry";
import { TempHome } from "../../support/home";
import { expectRows, noBrowser, offsetInView, serve, useBrowser } from "./support";

const open = useBrowser();

describe.skipIf(noBrowser)("the demo home", () => {
  let home: TempHome;
  let web: Awaited<ReturnType<typeof serve>>;
  let checkout: { id: string };
  beforeAll(async () => {
    home = new TempHome();
    [checkout] = writeDemoHome(home.dir);
    web = await serve(home);
  });
  afterAll(async () => {
    await web[Symbol.asyncDispose]();
    home[Symbol.dispose]();
  });

  test("filters narrow the list, and survive a reload and the back button", async () => {
    await using tab = await open(web.link);
    const { page } = tab;
    await expectRows(page, 6);
    expect(page.url()).toBe(`${web.origin}/`);
    expect(await page.locator(".rows h2").first().textContent()).toMatch(/^(Today|Yesterday)$/);
    await page.getByLabel("Date", { exact: true }).selectOption({ label: "Last 7 days" });
    await expectRows(page, 5);
    await page.getByLabel("Project").selectOption({ label: "shop-api" });
    await expectRows(page, 2);
    await page.getByLabel("Tool").selectOption("codex");
    await page.reload();
    await expectRows(page, 1);
    expect(await page.locator(".row b").textContent()).toStartWith("Design a rate limiter");
    await page.goBack();
    await expectRows(page, 2);
    await page.getByLabel("Date", { exact: true }).selectOption({ label: "Date range" });
    await page.getByLabel("To", { exact: true }).fill("2001-01-01");
    await page.getByRole("link", { name: "Clear search" }).click();
    await expectRows(page, 6);
    expect(tab.complaints).toEqual([]);
  });

  test("search marks its hits, and a hit opens at the match, unfolded", async () => {
    await using tab = await open(web.link);
    const { page } = tab;
    await expectRows(page, 6);
    await page.keyboard.press("/");
    await page.keyboard.insertText("握手");
    await expectRows(page, 1);
    await page.getByPlaceholder("Search every").fill("");
    await page.keyboard.type("connection refused");
    await page.keyboard.press("ArrowDown");
    await page.locator(".row:focus").waitFor();
    expect(await page.locator(".row mark").allTextContents()).toEqual(["connection refused", "Connection refused"]);
    for (const key of ["j", "Enter"]) await page.keyboard.press(key);
    await page.locator("details[open] .output").waitFor();
    const marked = await page.evaluate(() => [...CSS.highlights.get("current-match")].map(String));
    expect(marked).toEqual(["Connection refused"]);
    await page.keyboard.press("Escape");
    expect(await page.locator(".row:focus b").textContent()).toStartWith("Design a rate limiter");
    expect(tab.complaints).toEqual([]);
  });

  test("a transcript has Markdown, diffs, folded output, an outline, files and commands to copy", async () => {
    await using tab = await open(web.link, { permissions: ["clipboard-read", "clipboard-write"] });
    const { page } = tab;
    await page.locator(".row").first().click();
    expect(await page.locator(".prose strong").textContent()).toBe("two payments");
    expect(page.url()).toBe(`${web.origin}/session/claude/${checkout.id}`);
    expect(await page.locator(".diff").innerText()).toStartWith("-await gateway.charge(order);\n+await");
    expect(await page.locator(".outline a").count()).toBe(2);
    expect(await page.locator(".files code").textContent()).toMatch(/^src.checkout\.ts$/);
    expect(await page.getByText("expected 1 charge").isVisible()).toBe(false);
    await page.keyboard.press("e");
    expect(await page.getByText("expected 1 charge").isVisible()).toBe(true);

    const ref = checkout.id.slice(0, 8);
    await page.keyboard.press("c");
    await page.getByText("Copied").waitFor();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(`cw resume ${ref}`);
    const targets = agents.filter(({ name, write, seed }) => name !== "claude" && (write || seed));
    const offered = await page.locator(".command option").evaluateAll((all) => all.map(({ value }) => value));
    expect(offered).toEqual(targets.map(({ name }) => `cw ${ref} ${name}`));
    await page.getByLabel("Continue in").selectOption({ label: "Kimi Code" });
    await page.locator(".copy").last().click();
    await page.locator(".copy").last().getByText("Copied").waitFor();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(`cw ${ref} kimi`);
    expect(tab.complaints).toEqual([]);
  });

  test("the charts count sessions and lead to them", async () => {
    await using tab = await open(web.link);
    const { page } = tab;
    await expectRows(page, 6);
    await page.keyboard.press("2");
    await page.locator(".day-chart").last().waitFor();
    expect((await page.locator(".totals dd").allTextContents()).slice(0, 3)).toEqual(["6", "11", "4"]);
    await page.locator(".bar-row", { hasText: "infra" }).first().click();
    await expectRows(page, 2);
    await page.goBack();
    await page.locator(".columns a").first().click();
    await expectRows(page, 1);
    expect(await page.locator(".row b").textContent()).toStartWith("Why does the home page shift");
    expect(tab.complaints).toEqual([]);
  });

  test("the theme follows the system until it is switched", async () => {
    await using tab = await open(web.link, { colorScheme: "dark" });
    const { page } = tab;
    const background = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
    expect(await background()).toBe("rgb(21, 22, 27)");
    await page.getByLabel("Switch between").click();
    await page.reload();
    await expectRows(page, 6);
    expect(await background()).toBe("rgb(255, 255, 255)");
  });

  test("a phone shows one pane at a time, and nothing runs off its side", async () => {
    await using tab = await open(web.link, { viewport: { width: 360, height: 740 } });
    const { page } = tab;
    await page.locator(".row").first().click();
    await page.locator(".diff").waitFor();
    expect(await page.locator(".finder").isVisible()).toBe(false);
    const overflowing = (all) => all.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.className);
    expect(await page.locator("body, .session, .scroller").evaluateAll(overflowing)).toEqual([]);
    await page.getByRole("button", { name: "Outline" }).click();
    await page.locator(".outline a").last().click();
    expect(page.url()).toEndWith("#turn-2");
    await page.getByLabel("Back to sessions").click();
    expect(await page.locator(".finder").isVisible()).toBe(true);
  });

  test("without the token the page says how to get in, and the link then lets it in", async () => {
    await using tab = await open(`${web.origin}/`);
    await tab.page.getByText("This page needs its link").waitFor();
    await tab.page.goto(web.link);
    await expectRows(tab.page, 6);
    await tab.page.goto(`${web.origin}/session/claude/gone%`);
    expect(await tab.page.locator(".pane .notice p").textContent()).toContain("no claude session");
  });
});

test.skipIf(noBrowser)("a session's facts leave most of a phone to its transcript", async () => {
  using home = new TempHome();
  const cwd = home.mkdir("projects/storefront/.claude/worktrees/retry-the-checkout");
  home.session("claude", { cwd, branch: "worktree-retry-the-checkout", steps: [{ user: "Retry it" }] });
  await using web = await serve(home);
  await using tab = await open(web.link, { viewport: { width: 740, height: 360 } });
  const { page } = tab;
  const heightOfFacts = async () => (await page.locator(".facts .meta").boundingBox()).height;
  await page.click(".row");
  expect(await heightOfFacts()).toBeLessThan(25);
  await page.setViewportSize({ width: 390, height: 800 });
  expect(await heightOfFacts()).toBeLessThan(45);
  await page.getByRole("button", { name: "Outline" }).click();
  await page.getByText("worktree-retry-the-checkout").waitFor();
});

test.skipIf(noBrowser)("10,000 messages: links and find reach any of them, and few are in the document", async () => {
  using home = new TempHome();
  const session = longSession(home.dir, 10_000);
  session.add({ run: "cat log", output: `${"filler\n".repeat(2000)}the buried line` });
  await using web = await serve(home);
  await using tab = await open(web.link);
  const { page } = tab;
  await expectRows(page, 1);
  await page.goto(`${web.origin}/session/claude/${session.id}#turn-1501`);
  // The chunk above arrives after the jump, and must not move it.
  await page.locator("#turn-1500").waitFor();
  expect(await offsetInView(page, "#turn-1501")).toBeWithin(0, 30);
  await page.keyboard.press("]");
  expect(await page.locator(".outline [aria-current] span").textContent()).toBe("Look at case 1502.");

  await page.getByLabel("Find in session").fill("buried line");
  await page.getByText("the buried line").waitFor();
  await page.locator("#turn-1501").waitFor({ state: "detached" });
  expect(await page.locator(".find output").textContent()).toBe("1 of 1");
  expect(await page.locator(".entry").count()).toBeLessThan(200);
  expect(tab.complaints).toEqual([]);
});

test.skipIf(noBrowser)("clipped output is shown whole on request", async () => {
  using home = new TempHome();
  home.session("claude", { steps: [{ user: "go" }, { run: "cat log", output: `${"filler\n".repeat(2000)}the end` }] });
  await using web = await serve(home);
  await using tab = await open(web.link);
  for (const selector of [".row", "summary", ".show-all"]) await tab.page.locator(selector).click();
  expect(await tab.page.getByText("the end").textContent()).toHaveLength(14_007);
});

test.skipIf(noBrowser)("a long list loads as it is scrolled", async () => {
  using home = new TempHome();
  for (let count = 0; count < 70; count++) home.session("claude", `question ${count}`);
  await using web = await serve(home);
  await using tab = await open(web.link, { viewport: { width: 1440, height: 500 } });
  await expectRows(tab.page, 50);
  await tab.page.locator(".row").last().scrollIntoViewIfNeeded();
  await expectRows(tab.page, 70);
  expect(await tab.page.locator(".row b").last().textContent()).toBe("question 0");
  await tab.page.getByPlaceholder("Search every").fill("question");
  for (const count of [10, 20, 40]) {
    await expectRows(tab.page, count);
    await tab.page.locator(".row").last().scrollIntoViewIfNeeded();
  }
  await expectRows(tab.page, 70);
});

test.skipIf(noBrowser)("a bad address is explained in the page's own terms", async () => {
  using home = new TempHome();
  for (const id of ["abcd1", "abcd2"])
    home.session("claude", { id: `${id}000-0000-4000-8000-000000000000`, steps: [{ user: id }] });
  await using web = await serve(home);
  await using tab = await open(web.link);
  await expectRows(tab.page, 2);
  await tab.page.goto(`${web.origin}/session/claude/abcd?since=soon`);
  await tab.page.getByText('"soon" is not a date. Choose one from the Date menu.').waitFor();
  await tab.page.getByText(/2 sessions have an id .* choose one from the list/).waitFor();
});

test.skipIf(noBrowser)("a long route leaves a row its last agent, its project and its time", async () => {
  using home = new TempHome();
  home.session("claude", { cwd: home.mkdir("shop"), steps: [{ user: "add the tax" }, { reply: "Done." }] });
  for (const tool of ["codex", "claude", "gemini", "qwen"]) {
    home.fakeProgram(tool);
    await home.cw((await home.json("sessions"))[0].id, tool);
  }
  await using web = await serve(home);
  await using tab = await open(web.link, { viewport: { width: 390, height: 800 } });
  const meta = tab.page.locator(".row .meta", { hasText: "Qwen Code" });
  const cut = await meta.evaluate(
    (one) =>
      [one, one.querySelector(".project")].filter(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth).length,
  );
  expect(cut).toBe(0);
});
