import { expect, test } from "bun:test";
import { appendFileSync, cpSync, rmSync } from "node:fs";
import { MadeUpSession } from "../../scripts/made-up/session";
import { TempHome } from "../support/home";
import { jsonl } from "../support/jsonl";
import { openPicker } from "../ui/tui/support";
import { noBrowser, serve, useBrowser } from "../ui/web/support";

const open = useBrowser();
const init = (id: string, ch = "cli") => ({
  dir: "in",
  ch,
  raw: jsonl({ type: "keep_alive" }, { type: "system", subtype: "init", session_id: id }),
});
const RECORDING = ".companion/recordings/page-1_claude_2027-01-01T10-00-00.000Z_a1b2c3.jsonl";
const field = async (home: TempHome, name: string) => (await home.json("sessions")).map((row) => row[name]);

test("Companion's id comes from its recordings, as they grow, and outlives them", async () => {
  using home = new TempHome();
  const [first, cleared, plain] = ["one", "two", "three"].map((prompt) => home.session("claude", prompt));
  expect(await field(home, "companion")).toEqual([null, null, null]);
  home.write(RECORDING, `${jsonl({ _header: true }, init(first.id), init(plain.id, "browser"))}{broken\n`);
  expect(await field(home, "companion")).toEqual([null, null, "page-1"]);
  appendFileSync(home.path(RECORDING), jsonl(init(cleared.id)));
  expect(await home.cw()).toMatchObject({
    stdout: expect.stringMatching(/three\n.*two \[C\]\n.*one \[C\]/),
    stderr: "",
  });
  rmSync(home.path(RECORDING));
  expect(await field(home, "companion")).toEqual([null, "page-1", "page-1"]);
});

test("Companion's launcher file and its Codex homes name sessions too", async () => {
  using home = new TempHome();
  const claude = home.session("claude", "one");
  new MadeUpSession(home.path("made"), "codex", { steps: [{ user: "two" }] });
  cpSync(home.path("made/.codex"), home.path(".companion/codex-home/page-2"), { recursive: true });
  home.env.COMPANION_SESSION_DIR = home.path("state");
  home.write("state/launcher.json", JSON.stringify([{ sessionId: "page-1", cliSessionId: claude.id }, null, {}]));
  expect(await home.json("sessions")).toMatchObject([
    { tool: "codex", companion: "page-2" },
    { tool: "claude", companion: "page-1" },
  ]);
});

test.skipIf(process.platform === "win32")("a session opens in Companion from the CLI and the picker", async () => {
  using home = new TempHome();
  const plain = home.session("claude", "plain");
  const marked = home.session("claude", "marked");
  home.write(RECORDING, jsonl(init(marked.id)));
  const opener = process.platform === "darwin" ? "open" : "xdg-open";
  home.fakeProgram(opener);
  const printed = await home.run([marked.id, "--companion", "--dry-run"], { env: { COMPANION_PORT: "4000" } });
  expect(printed.stdout).toContain("http://localhost:4000/#/session/page-1");
  expect(await home.cw(plain.id, "--companion")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no record"),
  });

  using ui = await openPicker(home);
  expect(ui.selected).toContain("marked [C]");
  ui.type("\x1bo");
  while (home.calls(opener).length === 0) await Bun.sleep(20);
  expect(home.calls(opener)).toMatchObject([{ args: ["http://localhost:3456/#/session/page-1"] }]);
});

test("a session's account is the last one switched to before it started", async () => {
  using home = new TempHome();
  const ts = Math.floor(Date.now() / 1000) - 86400;
  const steps = [{ user: "work" }, { reply: "Done." }];
  for (const after of [-100, 100, 300]) home.session("claude", { start: (ts + after) * 1000, steps });
  home.session("codex", { start: (ts + 400) * 1000, steps });
  new MadeUpSession(home.path("profile"), "claude", { start: (ts + 500) * 1000, steps });
  await home.cw("config", "set", "stores.claude", "profile/.claude");
  home.env.SWAPDEX_ROOT = home.dir;
  const events = [
    { ts, account: "team", action: "use" },
    { ts: ts + 50, account: "proxy", action: "serve" },
    { ts: ts + 200, account: "个人\x1b[31m" },
  ].map((event) => ({ tool: "claude-code", ...event }));
  home.write(".local/share/swapdex/timeline.jsonl", `${jsonl(...events)}{broken\n`);
  expect(await field(home, "account")).toEqual([null, null, "个人", "team", null]);
  expect(await home.cw()).toMatchObject({ stdout: expect.stringContaining("work @team\n"), stderr: "" });
});

test.skipIf(noBrowser)("the web page marks a session's row and heading with both", async () => {
  using home = new TempHome();
  home.write(RECORDING, jsonl(init(home.session("claude", "marked").id)));
  home.env.SWAPDEX_ROOT = home.dir;
  home.write(".local/share/swapdex/timeline.jsonl", jsonl({ ts: 1, tool: "claude-code", account: "<b>team" }));
  await using web = await serve(home);
  await using tab = await open(web.link);
  await tab.page.locator(".row").click();
  await tab.page.locator(".facts").waitFor();
  for (const place of [".row", ".facts"])
    expect(await tab.page.locator(`${place} .mark[title]`).allTextContents()).toEqual(["[C]", "@<b>team"]);
});
