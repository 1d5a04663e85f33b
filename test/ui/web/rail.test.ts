import { describe, expect } from "bun:test";
import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { busyProject } from "../../features/worktrees/busy-project";
import { Repo, test } from "../../features/worktrees/support";
import { binary } from "../../support/binary";
import { noBrowser, serve, useBrowser } from "./support";

const open = useBrowser();

async function openRail(link: string, options = {}) {
  const tab = await open(link, options);
  await tab.page.locator('a[href^="/worktrees"]').click();
  return tab;
}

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

  test("shows what would land, and keeps that open and current", async () => {
    using repo = new Repo();
    const path = await repo.add("a", { "b.txt": "<b>mine</b>\n" });
    await using web = await serve(repo.home);
    await using tab = await openRail(web.link);
    const { page } = tab;
    await page.getByText("What would land").click();
    await page.locator(".added", { hasText: "+<b>mine</b>" }).waitFor();
    rmSync(join(path, "a.txt"));
    symlinkSync("b.txt", join(path, "a.txt"));
    repo.write(path, { "key.txt": `ghp_${"a1B2".repeat(9)}\n`, "long.txt": "line\n".repeat(20_000) });
    await page.getByText("cw work diff 'my app/a' shows it all").waitFor();
    await page.getByText("3 uncommitted files").waitFor();
    const file = (name: string) => page.locator(".changes section", { has: page.getByRole("heading", { name }) });
    expect(await file("key.txt").textContent()).toMatch(/not committed@@.*\n\+\[redacted\]/);
    expect(await file("b.txt").textContent()).toMatch(/^b\.txt@@.*\n-b\n/);
    expect(tab.complaints).toEqual([]);
  });

  test("on a phone, in Japanese, shows each command whole and each reason in that language", async () => {
    using repo = new Repo(undefined, { folder: "a-project-with-a-rather-long-name" });
    repo.configure({ converge: { testCommand: "true" } });
    await repo.ok("config trust -y");
    await repo.add("retry-the-login-when-the-token-has-expired", { "b.txt": "one\n" });
    repo.write(await repo.add("other", { "b.txt": "two\n" }), { "draft.txt": "" });
    repo.home.env.CW_LANG = "ja";
    await using web = await serve(repo.home);
    await using tab = await openRail(web.link, { viewport: { width: 390, height: 800 } });
    const { page } = tab;
    await page.getByText("ワークツリー other と競合しています: b.txt").waitFor();
    await page.getByText("未コミットの変更があります（draft.txt）").waitFor();
    expect((await page.locator(".reason").allTextContents()).join()).not.toMatch(/conflicts|uncommitted/);
    const hidden = (parts: Element[]) =>
      parts.map((part) => part.scrollWidth - part.clientWidth + part.scrollHeight - part.clientHeight);
    expect(await page.locator(".worktree").first().locator(".copy code").count()).toBe(3);
    expect(new Set(await page.locator(".rail .copy, .rail .copy code, body").evaluateAll(hidden))).toEqual(
      new Set([0]),
    );
  });

  test("offers only commands that work, from any folder, and a damaged record costs one row", async () => {
    using repo = new Repo({ ".gitignore": ".env\n", ".worktreeinclude": ".env\n" }, { folder: "api" });
    using site = new Repo(undefined, { home: repo.home, folder: "site" });
    site.configure({ converge: { testCommand: "true", requireCheck: true } });
    await site.add("unchecked", { "u.txt": "u" });
    repo.write(repo.root, { ".env": "KEY=1" });
    repo.write(await repo.add("edited", { "e.txt": "e" }), { ".env": "KEY=2" });
    await repo.add("done", { "d.txt": "d" });
    await repo.ok("land all -y");
    repo.write(await repo.add("left"), { "l.txt": "l" });
    rmSync(await repo.add("gone", { "g.txt": "g" }), { recursive: true });
    repo.write(await repo.add("broken"), { "../.cw/worktrees/broken/worktree.json": "{" });
    await using web = await serve(repo.home);
    await using tab = await openRail(web.link);
    const { page } = tab;
    await page.getByText("its record is damaged").waitFor();
    await page.getByText("the required check has not been run (cw check site/unchecked)").waitFor();
    const offered = async () =>
      (await page.locator(".copy code").allTextContents()).filter((line) => !line.includes("open"));
    const commands = await offered();
    expect(commands).toEqual([
      "cw work rm api/done",
      "cw land --commit api/left",
      `cd ${site.root} && cw config trust`,
    ]);
    for (const line of commands) {
      const script = `cw() { '${binary()}' "$@" -y; }; ${line}`;
      expect(Bun.spawnSync(["/bin/sh", "-c", script], { cwd: repo.home.dir, env: repo.home.env }).success, line).toBe(
        true,
      );
    }
    await page.getByRole("button", { name: "cw check site/unchecked" }).waitFor();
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
