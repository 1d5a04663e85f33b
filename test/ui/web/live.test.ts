import { describe, expect, test } from "bun:test";
import { open as openFile } from "node:fs/promises";
import { longSession } from "../../../bench/web";
import { freePort, hasSshd, SshClient, startSshd } from "../../../scripts/loopback-sshd";
import { Catalog } from "../../../src/catalog/catalog";
import { TempHome } from "../../support/home";
import { until } from "../../support/until";
import { expectRows, noBrowser, offsetInView, reachesEnd, reachesTurn, serve, useBrowser } from "./support";

const open = useBrowser();

describe.skipIf(noBrowser)("an open page", () => {
  test("follows the stores in its list, menus, search and stats", async () => {
    using home = new TempHome();
    const first = home.session("claude", "about apples");
    await using web = await serve(home);
    await using tab = await open(web.link);
    const { page } = tab;
    await expectRows(page, 1);
    home.session("codex", { cwd: home.mkdir("orchard"), steps: [{ user: "about pears" }] });
    await expectRows(page, 2);
    await page.getByLabel("Project").selectOption({ label: "orchard" });
    await page.getByLabel("Tool").selectOption("codex");
    await page.getByRole("link", { name: "crossweave" }).click();

    await page.getByPlaceholder("Search every").fill("quinces");
    await page.getByText("No session matches").waitFor();
    first.add({ user: "and quinces" });
    await page.click(".row");
    await page.locator("#turn-2").waitFor();
    await home.cw("rename", first.id, "Fruit");
    await page.locator("h1", { hasText: "Fruit" }).waitFor();
    await page.getByPlaceholder("Search every").fill("");
    await home.cw("pin", first.id);
    await page
      .locator("section", { hasText: /^Pinned/ })
      .getByText("Fruit")
      .waitFor();
    await home.cw("forget", first.id, "-y");
    await page.getByText("This session cannot be shown").waitFor();
    await expectRows(page, 1);

    await page.getByRole("link", { name: "Stats" }).click();
    await page.locator(".bar-row", { hasText: "Codex" }).first().waitFor();
    home.session("pi", "about plums");
    await page.locator(".bar-row", { hasText: /^Pi/i }).first().waitFor();
  });

  test("takes in new turns without moving the reader, and follows the end for one who is there", async () => {
    using home = new TempHome();
    const session = longSession(home.dir, 140);
    await using web = await serve(home);
    await using tab = await open(web.link);
    const { page } = tab;
    await page.click(".row");
    await page.getByLabel("Find in session").fill("case 24.");
    await page.getByText("1 of 1").waitFor();
    await page.click("[href='#turn-24']:has(span)");
    await reachesTurn(page, 24);
    await page.click("#entry-94 summary");
    await page.locator("#turn-24 .prose").selectText();
    const before = await offsetInView(page, "#turn-24");

    session.add({ user: "Back to case 24." }, { reply: "More.\n\n".repeat(60) });
    await page.getByText("1 of 2").waitFor();
    expect(await page.locator(".outline a").count()).toBe(29);
    expect(await offsetInView(page, "#turn-24")).toBe(before);
    expect(await page.evaluate(() => String(getSelection()).trim())).toBe("Look at case 24.");
    expect(await page.locator("#entry-94 details[open]").count()).toBe(1);

    await page.keyboard.press("G");
    await reachesEnd(page);
    session.add(...Array.from({ length: 50 }, (_, at) => ({ reply: `Note ${at + 1}.` })));
    await page.getByText("Note 50.", { exact: true }).last().waitFor();
    await page.locator("#entry-163").waitFor();
    await reachesEnd(page);

    session.add({ rewind: 10 }, { user: "Try another way." });
    await page.locator("#turn-20", { hasText: "Try another way." }).waitFor();
    await page.locator("#turn-21").waitFor({ state: "detached" });
    expect(tab.complaints).toEqual([]);
  });

  test.if(process.platform === "linux")("opens a running session at its end", async () => {
    using home = new TempHome();
    // A process that holds a transcript open for writing is taken to be its agent.
    await using _ = await openFile(longSession(home.dir, 500).path, "a");
    await using web = await serve(home);
    await using tab = await open(web.link);
    await tab.page.click(".row:has([data-mark=open])");
    await tab.page.locator("#turn-100").waitFor();
    await reachesEnd(tab.page);
  });

  test("lists a session that is resumed while the user scrolls, and keeps the rows in view still", async () => {
    using home = new TempHome();
    const [oldest] = Array.from({ length: 70 }, (_, at) => home.session("claude", `question ${at}.`));
    await using web = await serve(home);
    await using tab = await open(web.link, { viewport: { width: 1440, height: 500 } });
    const { page } = tab;
    await expectRows(page, 50);
    const row = ".row:has-text('question 50.')";
    await page.focus(row);
    const before = await offsetInView(page, row);
    oldest.clock = Date.now();
    oldest.add({ user: "once more" });
    await page.locator(".row:has-text('question 0.')").waitFor();
    expect(await offsetInView(page, row)).toBeCloseTo(before, -0.5);
    expect(await page.textContent(".row:focus b")).toBe("question 50.");
    await page.locator(".row").last().scrollIntoViewIfNeeded();
    await expectRows(page, 70);
  });

  test("asks again for whatever failed", async () => {
    using home = new TempHome();
    home.session("claude", "about apples");
    await using web = await serve(home);
    await using tab = await open("about:blank");
    const { page } = tab;
    const failOnce = (route: string, fail) => page.route(new RegExp(`/api/${route}\\b`), fail, { times: 1 });
    for (const route of ["sessions", "session", "chunk"])
      await failOnce(route, (request) => request.fulfill({ status: 500, body: "disk trouble" }));
    for (const route of ["token", "sessions", "session", "chunk"]) await failOnce(route, (request) => request.abort());
    await page.goto(web.link);
    await page.click(".row");
    await page.locator("#turn-1").waitFor();
    await page.getByText("disk trouble").waitFor({ state: "detached" });
    expect(tab.requests.filter((url) => url.includes("/api/chunk")).length).toBe(3);
  });

  test("says when its data is old, and unlocks when another tab opens a new run's link", async () => {
    using home = new TempHome();
    const session = home.session("claude", "about apples");
    const port = freePort();
    await using first = await serve(home, port);
    await using tab = await open(first.link);
    const { page } = tab;
    await page.click(".row");
    await page.locator("#turn-1").waitFor();
    await first[Symbol.asyncDispose]();
    await page.getByText(/What you see is from .* not answering/).waitFor();
    expect(await page.locator("#turn-1").count()).toBe(1);

    session.add({ user: "and pears" });
    await using second = await serve(home, port);
    await page.getByText(/What you see is from .* Open the link/).waitFor();
    const reloaded = await page.context().newPage();
    await reloaded.goto(page.url());
    await reloaded.getByText("This page needs its link").waitFor();
    await (await page.context().newPage()).goto(second.link);
    for (const one of [page, reloaded]) await one.locator("#turn-2").waitFor();
    await page.locator(".banner").waitFor({ state: "hidden" });
  });

  test("says that it is indexing, has menus meanwhile, and never calls an unfinished search empty", async () => {
    using home = new TempHome();
    home.session("claude", {
      cwd: home.mkdir("orchard"),
      start: Date.now() - 9 * 86400e3,
      steps: [{ user: "medlars" }],
    });
    using catalog = new Catalog(home.host);
    const lock = await catalog.lock();
    await using web = await serve(home);
    await using tab = await open(web.link);
    const { page } = tab;
    await page.getByText("Indexing your sessions").waitFor();
    await page.getByLabel("Project").selectOption({ label: "orchard" });
    const period = page.getByLabel("Date", { exact: true });
    await period.selectOption({ label: "Today" });
    await page.getByText("No session matches").waitFor();
    await page.getByPlaceholder("Search every").fill("medlars");
    await period.selectOption({ label: "Any time" });
    await page.getByText("No session matches").waitFor({ state: "detached" });
    lock[Symbol.dispose]();
    await page.locator(".row mark").waitFor();
    await page.locator(".banner").waitFor({ state: "hidden" });
  });

  test.skipIf(!hasSshd)("works through ssh -L on another port, and outlasts a break in the tunnel", async () => {
    using home = new TempHome();
    const session = home.session("claude", "about apples");
    await using web = await serve(home);
    const client = new SshClient(home.path("ssh"), home.bin);
    using sshd = await startSshd(client, { HOME: home.dir, SHELL: "/bin/sh" });
    client.addHost("far", sshd.port);
    const near = `http://localhost:${freePort()}`;
    const tunnel = async () => {
      const forward = `127.0.0.1:${new URL(near).port}:${new URL(web.origin).host}`;
      const ssh = Bun.spawn([`${home.bin}/ssh`, "-N", "-L", forward, "far"], { env: home.env });
      await until(() => fetch(near).catch(() => false));
      return { [Symbol.dispose]: () => ssh.kill() };
    };
    using first = await tunnel();
    await using tab = await open(`${near}/#token=${web.token}`, { permissions: ["clipboard-read", "clipboard-write"] });
    const { page } = tab;
    await page.click(".row");
    await page.locator(".copy").first().click();
    await page.getByText("Copied").waitFor();
    first[Symbol.dispose]();
    await page.getByText("not answering").waitFor();
    session.add({ user: "and pears" });
    using _second = await tunnel();
    await page.locator("#turn-2").waitFor();
  });
});
