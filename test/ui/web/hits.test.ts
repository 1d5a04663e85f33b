import { describe, expect, test } from "bun:test";
import { TempHome } from "../../support/home";
import { inTwoTerminals, withBuriedHit, withRun } from "../../support/places";
import { noBrowser, serve, shows, useBrowser } from "./support";

const open = useBrowser();

describe.skipIf(noBrowser)("a hit on the page", () => {
  test("opens at its place, after a reload too, and a typo is named", async () => {
    using home = new TempHome();
    withBuriedHit(home);
    await using web = await serve(home);
    await using tab = await open(web.link);
    const { page } = tab;
    await page.fill(".finder input[type=search]", "pelicans migartion ");
    await page.getByText('Searched for "migration" instead of "migartion".').waitFor();
    await page.click(".row");
    await shows(page, "pelican migration");
    await page.reload();
    await shows(page, "pelican migration");
    expect(await page.locator(".row[aria-current]").count()).toBe(1);
    expect(tab.complaints).toEqual([]);
  });

  test("is marked, and opens, in a subagent's run and on another branch", async () => {
    using home = new TempHome();
    withRun(home, [{ reply: "A race condition in der Straße." }]);
    inTwoTerminals(home);
    await using web = await serve(home);
    await using tab = await open(web.link);
    const { page } = tab;
    await page.fill(".finder input[type=search]", "STRASSE");
    await page.click(".row:has([data-mark=run])");
    await shows(page, "Straße");
    expect(await page.textContent(".part")).toContain('run under "review the queue"');
    await page.fill(".finder input[type=search]", "walr");
    await page.click(".row:has([data-mark=branch])");
    await page.getByText("It leaks tusks.").waitFor();
    await page.click(".part a");
    await page.getByText("The narwhal cache is in.").waitFor();
    await page.getByLabel("Matching").selectOption("prompts");
    await page.getByText("No session matches").waitFor();
    expect(tab.complaints).toEqual([]);
  });
});
