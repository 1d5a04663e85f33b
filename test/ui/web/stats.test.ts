import { expect, test } from "bun:test";
import { TempHome } from "../../support/home";
import { noBrowser, serve, useBrowser } from "./support";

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
