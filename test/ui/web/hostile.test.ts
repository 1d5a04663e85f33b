import { expect, test } from "bun:test";
import { pathToFileURL } from "node:url";
import { TempHome } from "../../support/home";
import { noBrowser, serve, useBrowser } from "./support";

const open = useBrowser();

const MARKUP = `"'></title></style></script><script>window.ran=1</script><img src=x onerror="window.ran=1"><!--`;
const MARKDOWN = [
  MARKUP,
  "[one](javascript:window.ran=1) [two](&#106;avascript:window.ran=1) [three](data:text/html,x) [four](/stats)",
  '![pixel](http://127.0.0.1:1/pixel.png) [safe](https://example.test/"onclick="window.ran=1)',
  '<iframe src="/"></iframe><form action="/"></form><base href="/x"><svg onload="window.ran=1"></svg>',
  `\`\`\`"><script>window.ran=1</script>\n${MARKUP}\n\`\`\``,
  `| ${MARKUP} |\n|---|\n| &lt;b&gt; |`,
].join("\n\n");

function hostileSession(home: TempHome) {
  return home.session("claude", {
    cwd: home.path(MARKUP),
    branch: MARKUP,
    steps: [
      { user: `needle ${MARKUP}` },
      { reply: MARKDOWN },
      { reply: `${">".repeat(5000)} deep` },
      { run: MARKUP, output: `\x1b[31m${MARKUP}`, failed: true },
      { edit: MARKUP, from: MARKUP, to: MARKUP },
      { todos: { [MARKUP]: "pending" } },
      { title: MARKUP },
    ],
  });
}

async function expectInert({ page, complaints }) {
  expect(
    await page.locator("body :is(script, img, iframe, form, base, style, [onerror], [onload], [onclick])").count(),
  ).toBe(0);
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
  expect(complaints).toEqual([]);
}

async function expectShownAsText(tab) {
  const { page } = tab;
  expect(await page.locator("h1").textContent()).toBe(MARKUP);
  expect(await page.locator(".prompt .prose").textContent()).toBe(`needle ${MARKUP}`);
  expect(await page.locator("[data-failed] pre.output").textContent()).toBe(MARKUP);
  expect(await page.locator("#entry-2").textContent()).toEndWith("> deep");
  const links = await page.locator(".prose a").evaluateAll((all) => all.map((link) => [link.host, link.rel]));
  expect(links).toEqual([
    ["127.0.0.1:1", "noreferrer"],
    ["example.test", "noreferrer"],
  ]);
  await expectInert(tab);
}

test.skipIf(noBrowser)("hostile text stays text in the list, in search, in the transcript and in stats", async () => {
  using home = new TempHome();
  hostileSession(home);
  await using web = await serve(home);
  // The page must be safe without its content security policy too.
  await using tab = await open(web.link, { bypassCSP: true });
  const { page } = tab;
  await page.getByPlaceholder("Search every").fill("<script>window");
  expect(await page.locator(".snippet mark").textContent()).toBe("<script>window");
  await page.locator(".row").click();
  await expectShownAsText(tab);
  await page.getByRole("link", { name: "Stats" }).click();
  await page.locator(".day-chart").last().waitFor();
  await expectInert(tab);
  expect(tab.requests.filter((url) => !url.startsWith(`${web.origin}/`))).toEqual([]);
});

test.skipIf(noBrowser)("the page's policy keeps any string from being parsed as HTML", async () => {
  using home = new TempHome();
  await using web = await serve(home);
  await using tab = await open(web.link);
  const failure = await tab.page
    .evaluate(() => document.body.insertAdjacentHTML("beforeend", "<b>x</b>"))
    .catch(String);
  expect(failure).toContain("TrustedHTML");
});

test.skipIf(noBrowser)("an exported page is one styled file, in which hostile text stays text", async () => {
  using home = new TempHome();
  const { stdout } = await home.cw("show", hostileSession(home).id, "--html");
  const link = pathToFileURL(home.write("session.html", stdout)).href;
  await using tab = await open(link);
  await expectShownAsText(tab);
  expect(await tab.page.title()).toBe(MARKUP);
  expect(await tab.page.evaluate(() => getComputedStyle(document.body).display)).toBe("grid");
  expect(tab.requests).toEqual([link]);
});

test("an exported page is whole, and masked unless asked otherwise", async () => {
  using home = new TempHome();
  const key = `ghp_${"a1B2".repeat(9)}`;
  const { id } = home.session("codex", {
    steps: [{ user: "go" }, { run: "env", output: `${"x\n".repeat(9000)}last ${key}` }],
  });
  const { stdout } = await home.cw("show", id, "--html");
  expect(stdout).toContain("x\nlast ");
  expect(stdout).not.toContain(key);
  expect((await home.cw("show", id, "--html", "--no-redact")).stdout).toContain(key);
  expect((await home.cw("show", id, "--html", "--json")).code).toBe(2);
});
