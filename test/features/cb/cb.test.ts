import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { binary } from "../../support/binary";
import { TempHome } from "../../support/home";
import { GuiStores } from "./support";

const MINUTE = 60e3;
const START = Date.now() - 3 * 86400e3;

/** Newest first: a desktop row a day later, then desktop, VS Code and CLI rows within an hour in one directory. */
function threeClients(home: TempHome) {
  const gui = new GuiStores(home);
  const app = home.mkdir("数据 app");
  const cli = home.session("codebuddy", { cwd: app, start: START, steps: [{ user: "add retry" }, { reply: "Done." }] });
  gui.vscode("aa11", app, START + 20 * MINUTE, "write the backoff");
  gui.desktop("bb22", app, START + 50 * MINUTE, "Retry limits");
  gui.transcript("bb22", "CodeBuddyIDE", [
    ["user", [{ type: "text", text: "<user_info>linux</user_info>\n<user_query>cap the retries</user_query>" }]],
    ["assistant", [{ type: "tool-call", toolCallId: "1", toolName: "run", args: { command: "make check" } }]],
    ["tool", [{ type: "tool-result", toolCallId: "1", result: "all green" }]],
    ["assistant", "Capped at five."],
  ]);
  gui.desktop("cc33", home.mkdir("数据 app-two"), START + 1440 * MINUTE, "Dark theme");
  return { gui, app, cli };
}

const ids = (rows) => rows.map((row) => row.id);

test("the three clients list together, and a plain cw has the CLI's rows alone", async () => {
  using home = new TempHome();
  const { gui, app, cli } = threeClients(home);
  home.write(join(gui.storage, "file-changes/aa11/a/retry.ts"), "");
  expect(await home.json("cb")).toMatchObject([
    { row: 1, client: "desktop", id: "cc33", title: "Dark theme", transcript: false, hidden: null },
    { row: 2, client: "desktop", id: "bb22", title: "Retry limits", cwd: app, turns: 1, transcript: true },
    { row: 3, client: "vscode", id: "aa11", title: "write the backoff", cwd: app, changedFiles: 1 },
    { row: 4, client: "cli", id: cli.id, title: "add retry" },
  ]);
  const { stdout, stderr } = await home.cw("cb", "--full-id");
  expect(stdout).toMatch(/CLIENT[\s\S]*3 +vscode .* - +write the backoff \[no transcript, 1 changed file\]/);
  expect([stdout.includes(cli.id), stderr]).toEqual([true, ""]);
  expect(ids(await home.json("search", "all green"))).toEqual(["bb22"]);
  expect(ids(await home.json("full", "--all"))).toEqual([cli.id]);
});

test("filters, order and limit", async () => {
  using home = new TempHome();
  const { app, cli } = threeClients(home);
  expect(ids(await home.json("cb", "--client", "cli", "--client", "vscode"))).toEqual(["aa11", cli.id]);
  expect(ids(await home.json("cb", "--cwd", app, "--limit", "2"))).toEqual(["bb22", "aa11"]);
  expect(await home.json("cb", "--cwd", home.dir)).toHaveLength(4);
  expect(ids(await home.json("cb full", "--sort", "tool"))).toEqual([cli.id, "cc33", "bb22", "aa11"]);
  for (const flag of ["--client", "--sort", "--window"])
    expect(await home.cw("cb", flag, "zed")).toMatchObject({ code: 2, stderr: expect.stringContaining('"zed"') });
});

test("a cluster keeps to one directory and its window, and has one row of a client", async () => {
  using home = new TempHome();
  const { gui, app, cli } = threeClients(home);
  gui.desktop("dd44", app, START + 55 * MINUTE, "A second go");
  const groups = async (...args: string[]) =>
    (await home.json("cb", "--cluster", ...args)).map((cluster) => ids(cluster.sessions));
  expect(await groups()).toEqual([["cc33"], ["dd44"], [cli.id, "aa11", "bb22"]]);
  expect(await groups("--window", "25")).toEqual([["cc33"], ["dd44"], ["bb22"], [cli.id, "aa11"]]);
  expect((await home.cw("cb", "--cluster")).stdout).not.toContain("cc33");
  expect((await home.cw("cb", "1", "--dry-run")).stdout).toContain(cli.id);
});

test("cb's row numbers and cw's never mix", async () => {
  using home = new TempHome();
  const { app, cli } = threeClients(home);
  const other = home.session("claude", "something else");
  home.fakeProgram("codebuddy");
  await home.cw();
  expect((await home.cw("cb", "1")).stderr).toContain("run cb first");
  await home.cw("cb");
  expect((await home.json("show", "1")).id).toBe(other.id);
  await home.cw("cb", "4");
  await home.cw("cb", "resume", `cli:${cli.id.slice(0, 4)}`);
  expect(home.calls("codebuddy")).toMatchObject(Array(2).fill({ args: ["-r", cli.id], cwd: app }));
});

test("a GUI row opens its folder, and a target that fits several lists them", async () => {
  using home = new TempHome();
  const { gui } = threeClients(home);
  expect((await home.cw("cb", "vscode:数据", "--history", "--dry-run")).stdout).toMatch(
    /code .*数据 app.* --command tencentcloud/,
  );
  expect(await home.cw("cb", "desktop:数据")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("2 sessions match"),
  });
  expect((await home.cw("cb", "1", "--to", "vscode", "--dry-run")).stdout).toMatch(/code .*app-two/);
  gui.desktop("ee55", home.path("gone"), START, "Moved");
  expect((await home.cw("cb", "ee55")).stderr).toContain("--cwd DIR");
});

test("--to cli hands over a transcript, and refuses a row that has none", async () => {
  using home = new TempHome();
  const { app } = threeClients(home);
  home.fakeProgram("codebuddy");
  expect(await home.cw("cb", "aa11", "--to", "cli")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no transcript"),
  });
  expect((await home.cw("cb", "bb22", "--to", "cli", "--dry-run")).code).toBe(0);
  expect(home.calls("codebuddy")).toEqual([]);
  await home.cw("cb", "bb22", "--to", "cli");
  const [{ args, cwd }] = home.calls("codebuddy");
  const { stdout } = await home.cw("show", args[1], "--full");
  expect(cwd).toBe(app);
  expect(stdout).toMatch(/\(handoff\) Retry limits[\s\S]*cap the retries[\s\S]*make check[\s\S]*Capped at five/);
  expect(stdout).not.toContain("user_info");
});

test("a transcript is found without its client's own records, and is read again when it grows", async () => {
  using home = new TempHome();
  const gui = new GuiStores(home);
  gui.transcript("ff66", "VSCode", [["user", "first"]]);
  expect(await home.json("cb")).toMatchObject([{ client: "vscode", title: "first", cwd: "", turns: 1 }]);
  gui.transcript("ff66", "VSCode", [
    ["user", "first"],
    ["user", "second"],
  ]);
  expect(await home.json("cb")).toMatchObject([{ turns: 2 }]);
});

test("a damaged database costs one warning line", async () => {
  using home = new TempHome();
  const { gui } = threeClients(home);
  home.write(join(gui.app, "CodeBuddy/codebuddy-sessions.vscdb"), "not a database".repeat(100));
  const { stdout, stderr, code } = await home.cw("cb");
  expect([code, stdout.includes("aa11"), stderr.trim().split("\n").length]).toEqual([0, true, 1]);
  expect(stderr).toContain("codebuddy-sessions.vscdb");
});

test.skipIf(process.platform === "win32")("under the name cb, the binary is cw cb", async () => {
  using home = new TempHome();
  threeClients(home);
  symlinkSync(binary(), home.path("cb"));
  const cb = (...args: string[]) => Bun.spawnSync([home.path("cb"), ...args], { env: home.env }).stdout.toString();
  expect(JSON.parse(cb("--json"))).toHaveLength(4);
  expect(cb("--version")).toBe((await home.cw("--version")).stdout);
  expect(cb("help", "resume")).toContain("--to <CLIENT>");
});

test("a client that keeps no transcripts is healthy, and an empty cw points to cb", async () => {
  using home = new TempHome();
  const gui = new GuiStores(home);
  for (const id of ["a1", "b2", "c3"]) gui.vscode(id, home.dir, START);
  expect((await home.json("doctor")).ok).toBe(true);
  expect((await home.cw()).stderr).toContain("cb has some");
});
