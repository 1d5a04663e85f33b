import { describe, expect, test } from "bun:test";
import { TempHome } from "../../support/home";
import { inTwoTerminals, withBuriedHit, withRun } from "../../support/places";
import { noBrowser, reachesTurn, serve, shows, useBrowser } from "./support";

const open = useBrowser();

const positionIs = (page, position: string) =>
  page.locator(".find output").getByText(position, { exact: true }).waitFor();

describe.skipIf(noBrowser)("find in a session", () => {
  test("stops at every match that is shown, and at no other", async () => {
    using home = new TempHome();
    home.session("claude", {
      steps: [
        { user: "go" },
        { run: "gh pr list", output: `Error one\n${"filler\n".repeat(900)}ERROR two, stderr` },
        { reply: "It made **two** payments.\n\n- sl\n- ow" },
        { recap: "We met a heron." },
        { edit: home.path("src/wren.ts"), from: "a", to: "b" },
      ],
    });
    await using web = await serve(home);
    await using tab = await open(web.link);
    const { page } = tab;
    await page.click(".row");
    const field = page.getByLabel("Find in session");
    await field.fill("err");
    for (const [position, text] of [
      ["1 of 3", "Err"],
      ["2 of 3", "ERR"],
      ["3 of 3", "err"],
      ["1 of 3", "Err"],
    ]) {
      await positionIs(page, position);
      await shows(page, text);
      await field.press("Enter");
    }
    for (const text of ["gh", "two payments", "heron", "wren.ts"]) {
      await field.fill(text);
      await shows(page, text);
      await positionIs(page, "1 of 1");
    }
    for (const text of ["slow", "**"]) {
      await field.fill("");
      await page.locator(".find output:empty").waitFor({ state: "attached" });
      await field.fill(text);
      await positionIs(page, "No match");
    }
    expect(tab.complaints).toEqual([]);
  });

  test("starts, and goes on, from where the reader is", async () => {
    using home = new TempHome();
    withBuriedHit(home);
    await using web = await serve(home);
    await using tab = await open(web.link);
    const { page } = tab;
    await page.click(".row");
    await page.click(".outline [href='#turn-30']");
    await reachesTurn(page, 30);
    await page.getByLabel("Find in session").fill("a pelican");
    await positionIs(page, "30 of 100");
    await shows(page, "a pelican");
    await page.click(".outline [href='#turn-80']");
    await reachesTurn(page, 80);
    await page.keyboard.press("N");
    await positionIs(page, "79 of 100");
  });
});

test.skipIf(noBrowser)("runs, other branches and the rest of a thread open from a session's side panel", async () => {
  using home = new TempHome();
  const parent = withRun(home, [{ reply: "Found a fault." }]);
  const forked = inTwoTerminals(home);
  home.fakeProgram("codex");
  await home.cw(parent.id, "codex");
  await using web = await serve(home);
  await using tab = await open(web.link);
  const { page } = tab;
  const panel = (name: string) => page.getByRole("navigation", { name });
  await page.locator(".row", { hasText: "Claude Code→Codex" }).click();
  await panel("This thread").getByText("Claude Code").click();
  await panel("Subagent runs").getByText("look for faults").click();
  await page.getByText("Found a fault.").waitFor();
  await page.click(`.row[href*='${forked.id}']`);
  await panel("Other branches").getByText("measure the first").click();
  await page.getByText("It leaks tusks.").waitFor();
  expect(tab.complaints).toEqual([]);
});
