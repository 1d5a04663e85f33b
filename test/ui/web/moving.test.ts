// Scrolling, focus and copying are where browsers differ, so these run in Firefox too.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { launchChromium, longSession } from "../../../bench/web";
import { TempHome } from "../../support/home";
import {
  expectRows,
  launchFirefox,
  noBrowser,
  noFirefox,
  offsetInView,
  reachesEnd,
  reachesTurn,
  serve,
  shows,
  useBrowser,
} from "./support";

for (const [name, launch, isMissing] of [
  ["Chromium", launchChromium, noBrowser],
  ["Firefox", launchFirefox, noFirefox],
] as const) {
  describe.skipIf(isMissing)(`in ${name}`, () => {
    const open = useBrowser(launch);
    let [home, web, session] = [];
    beforeAll(async () => {
      home = new TempHome();
      for (let count = 0; count < 60; count++) home.session("codex", `question ${count}.`);
      session = longSession(home.dir, 700);
      session.clock = Date.now() - 3600e3;
      session.add({ reply: `${"A long farewell.\n\n".repeat(80)}The last line.` });
      web = await serve(home);
    });
    afterAll(async () => {
      await web[Symbol.asyncDispose]();
      home[Symbol.dispose]();
    });

    async function reading(options = {}) {
      const tab = await open(web.link, options);
      await tab.page.locator(".row").first().click();
      await tab.page.locator("#turn-1").waitFor();
      return tab;
    }

    async function expectKeysScroll(page) {
      const scroller = page.locator(".scroller");
      const top = await scroller.evaluate((one) => one.scrollTop);
      await page.keyboard.press("PageDown");
      await page.waitForFunction((was) => document.querySelector(".scroller").scrollTop > was + 300, top);
      // The browser animates the key's scroll, and would add the rest of it to a jump that came before its end.
      await scroller.evaluate(async (one) => {
        for (let last = -1; last !== one.scrollTop; await new Promise((next) => setTimeout(next, 100)))
          last = one.scrollTop;
      });
    }

    const focusIsIn = (page, selector: string) =>
      page.evaluate((wanted) => document.activeElement.closest(wanted) !== null, selector);

    test("the scroll keys work after find and after the outline, and G reaches the last line", async () => {
      await using tab = await reading();
      const { page } = tab;
      await page.keyboard.press("f");
      await page.keyboard.type("case 20.");
      await shows(page, "case 20.");
      await page.keyboard.press("Escape");
      await expectKeysScroll(page);
      await page.locator(".outline [href='#turn-90']").press("Enter");
      await reachesTurn(page, 90);
      await expectKeysScroll(page);
      await page.keyboard.press("G");
      await page.locator(".entry").getByText("The last line.").waitFor();
      await reachesEnd(page);
    });

    test("Tab goes on from what is in view, and passes the list and the side panel in one stop each", async () => {
      await using tab = await reading();
      const { page } = tab;
      for (const key of ["o", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown", "Enter"])
        await page.keyboard.press(key);
      await reachesTurn(page, 5);
      await page.keyboard.press("Shift+Tab");
      expect(await page.getAttribute(".outline :focus", "href")).toBe("#turn-5");
      await page.keyboard.press("Tab");
      expect(await focusIsIn(page, ".scroller")).toBe(true);
      await page.keyboard.press("Tab");
      expect(await focusIsIn(page, "#turn-5")).toBe(true);
      await page.locator(".row").first().press("Tab");
      expect(await focusIsIn(page, ".pane")).toBe(true);
    });

    test("a reload and Back return to the same place", async () => {
      await using tab = await reading();
      const { page } = tab;
      await page.click(".outline [href='#turn-70']");
      await reachesTurn(page, 70);
      await page.locator("#turn-73").waitFor();
      await page.locator(".scroller").evaluate((one) => one.scrollBy(0, 700));
      await page.locator(".row").last().scrollIntoViewIfNeeded();
      await expectRows(page, 61);
      const places = async () => [await offsetInView(page, "#turn-73"), await offsetInView(page, ".row >> nth=55")];
      const before = await places();
      const expectRestored = async () => {
        await expectRows(page, 61);
        for (const [at, offset] of (await places()).entries()) expect(Math.abs(offset - before[at])).toBeLessThan(2);
      };
      await page.reload();
      await expectRestored();
      await page.getByRole("link", { name: "Stats" }).click();
      await page.goBack();
      await expectRestored();
    });

    test("Back undoes a search and a choice of dates, and Stats keeps the search", async () => {
      await using tab = await open(web.link);
      const { page } = tab;
      const [field, period] = [page.getByPlaceholder("Search every"), page.getByLabel("Date", { exact: true })];
      await field.pressSequentially("farewell");
      await expectRows(page, 1);
      for (const link of ["Stats", "Sessions"]) await page.getByRole("link", { name: link, exact: true }).click();
      expect(await field.inputValue()).toBe("farewell");
      await period.selectOption({ label: "Date range" });
      await page.getByLabel("From", { exact: true }).waitFor();
      await page.goBack();
      await page.getByLabel("From", { exact: true }).waitFor({ state: "hidden" });
      expect(await period.locator(":checked").textContent()).toBe("Any time");
      for (let steps = 0; steps < 3; steps++) await page.goBack();
      await expectRows(page, 50);
      expect(page.url()).toBe(`${web.origin}/`);
    });

    test("the resume command is copied", async () => {
      await using tab = await reading();
      const { page } = tab;
      await page.keyboard.press("c");
      await page.getByText("Copied").waitFor();
      await page.keyboard.press("/");
      await page.keyboard.press("ControlOrMeta+v");
      expect(await page.getByPlaceholder("Search every").inputValue()).toBe(`cw resume ${session.id.slice(0, 8)}`);
    });

    test("a phone on its side has room for the outline, and Esc closes only that", async () => {
      await using tab = await reading({ viewport: { width: 740, height: 360 } });
      const { page } = tab;
      await page.getByRole("button", { name: "Outline" }).click();
      expect((await page.locator(".contents").boundingBox()).height).toBeGreaterThan(180);
      await page.keyboard.press("Escape");
      await page.locator(".contents").waitFor({ state: "hidden" });
      expect(await focusIsIn(page, ".scroller")).toBe(true);
    });
  });
}
