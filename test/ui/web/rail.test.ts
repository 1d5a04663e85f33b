import { describe, expect } from "bun:test";
import { busyProject } from "../../features/worktrees/busy-project";
import { Repo, test } from "../../features/worktrees/support";
import { noBrowser, serve, useBrowser } from "./support";

const open = useBrowser();

describe.skipIf(noBrowser)("the worktrees page", () => {
  test("follows the worktrees, gives commands that work anywhere, and leads to the latest session", async () => {
    using repo = await busyProject();
    await using web = await serve(repo.home);
    expect((await fetch(`${web.origin}/api/rail`)).status).toBe(401);
    await using tab = await open(web.link, { permissions: ["clipboard-read", "clipboard-write"] });
    const { page } = tab;
    await page.getByRole("link", { name: "Worktrees" }).click();
    const card = (name: string) => page.locator(".worktree", { has: page.getByRole("heading", { name }) });
    await card("fix-login").getByText("conflicts with worktree rate-limit in login.ts").waitFor();
    expect(await page.locator(".card h2").allTextContents()).toEqual(["api~/api", "site~/site"]);

    const land = card("fix-login").getByRole("button", { name: "cw land" });
    await land.click();
    await repo.ok("notify ask", { cwd: repo.paths.docs });
    await card("docs").getByText("asking").waitFor();
    expect(await land.evaluate((button) => button === document.activeElement)).toBe(true);

    const copied = await page.evaluate(() => navigator.clipboard.readText());
    await repo.site.ok(`${copied.replace("cw ", "")} -y`);
    await card("fix-login").getByRole("button", { name: "cw work rm api/fix-login" }).waitFor();
    await card("rate-limit").getByText("conflict", { exact: true }).waitFor();
    expect(await card("rate-limit").getByRole("button", { name: "cw land" }).count()).toBe(0);

    await page.setViewportSize({ width: 375, height: 700 });
    for (const part of ["body", ".rail"])
      expect(await page.locator(part).evaluate((one) => one.scrollWidth - one.clientWidth)).toBe(0);
    await card("fix-login").getByRole("link").click();
    await page.getByText("Done.").first().waitFor();
    expect(tab.complaints).toEqual([]);
  });

  test("is asked for only while on show, keeps names as text, and says when cw has stopped", async () => {
    using repo = new Repo();
    await using web = await serve(repo.home);
    await using tab = await open(web.link);
    const { page } = tab;
    await page.getByText("No sessions yet").waitFor();
    expect(tab.requests.filter((url) => url.includes("/api/rail"))).toEqual([]);
    await page.keyboard.press("3");
    await page.getByText("No worktrees yet").waitFor();

    const name = "<img src=x onerror=alert(1)>";
    for (const worktree of ["a", "b"]) await repo.add(worktree, { [name]: worktree });
    await page.getByText(`overlaps with b in ${name}`).waitFor();
    expect([await page.locator("img").count(), tab.complaints]).toEqual([0, []]);
    await web[Symbol.asyncDispose]();
    await page.getByText("cw web has stopped").waitFor();
    expect(await page.locator(".worktree").count()).toBe(0);
  });
});
