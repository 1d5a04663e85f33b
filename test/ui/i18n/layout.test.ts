import { describe, expect, test } from "bun:test";
import { serveWeb } from "../../../bench/web";
import { writeDemoHome } from "../../../scripts/made-up/demo-home";
import { binary } from "../../support/binary";
import { TempHome } from "../../support/home";
import { KEY, PickerRun } from "../tui/support";
import { noBrowser, useBrowser } from "../web/support";
import { languages } from "./support";

describe.skipIf(process.platform === "win32")("the picker at 80x24", () => {
  test.each(languages)("in %s its columns line up, and every key is on one page", async (tag, words) => {
    using home = new TempHome();
    for (const [at, hours] of [0.9, 23, 20 * 24, 340 * 24, 800 * 24].entries())
      home.session("claude", { start: Date.now() - hours * 3600e3, steps: [{ user: `Task ${at}` }] });
    const { list, actions, hints, help, legend, transcript } = words.strings.picker;
    using ui = new PickerRun(home, [], { env: { CW_LANG: tag } });
    await ui.waitFor(words.counted("sessions", 5));
    const screen = await ui.waitFor(`? ${hints.help}`);
    for (const text of [list.filterIdle, hints.resume, hints.read, hints.quit]) expect(screen).toContain(text);
    const leads = screen.match(/^.*claude.*(?=Task \d)/gm);
    expect(leads.length).toBe(5);
    expect(new Set(leads.map((lead) => Bun.stringWidth(lead))).size).toBe(1);

    const keys = await ui.press("?", help.close);
    for (const text of [...Object.values(legend), actions.leaveFilter]) expect(keys).toContain(text);
    await ui.press(KEY.escape, list.filterIdle);
    await ui.press(" ", words.strings.transcript.speakers.user);
    await ui.press("/task\r", words.fill(transcript.hit, { at: 1, total: 1 }));
  });
});

describe.skipIf(noBrowser)("the page on a phone", () => {
  const open = useBrowser();
  const widest = languages.filter(([tag]) => ["de", "es", "fr", "ru", "tr", "ja"].includes(tag));
  const PARTS = "body, .bar, .tabs, .finder, .session, .scroller, .stats, .card, dialog";
  const overflowing = (all) =>
    all.filter((one) => one.scrollWidth > one.clientWidth).map((one) => `${one.tagName}.${one.className}`);

  test.each(widest)("in %s nothing runs off its side", async (tag, { strings: { page: text } }) => {
    using home = new TempHome();
    writeDemoHome(home.dir);
    await using web = await serveWeb([binary()], { ...home.env, CW_LANG: tag });
    await using tab = await open(web.link, { viewport: { width: 360, height: 740 } });
    const { page } = tab;
    const fitsOnceShown = async (selector: string) => {
      await page.locator(selector).first().waitFor();
      expect(await page.locator(PARTS).evaluateAll(overflowing), selector).toEqual([]);
    };
    await fitsOnceShown(".row");
    expect(await page.locator("html").getAttribute("lang")).toBe(tag);
    await page.locator(".row").first().click();
    await fitsOnceShown(".diff");
    await page.getByRole("button", { name: text.transcript.showContents }).click();
    await fitsOnceShown(".outline a");
    await page.getByRole("link", { name: text.pages.stats }).click();
    await fitsOnceShown(".bar-row");
    await page.keyboard.press("?");
    await fitsOnceShown("dialog");
    expect(tab.complaints).toEqual([]);
  });
});
