import { expect, test } from "bun:test";
import { appendFileSync, cpSync, lstatSync, renameSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { commands } from "../../../src/ui/cli/commands";
import { binary } from "../../support/binary";
import { onWindows } from "../../support/catalog";
import { TempHome } from "../../support/home";

const CONFIG = ".config/crossweave/config.json";

test("doctor counts sessions, skipped lines, and sessions near deletion that are not archived", async () => {
  using home = new TempHome();
  const old = home.session("claude", { start: Date.now() - 27 * 86400e3 });
  appendFileSync(old.path, "broken\n");
  old.add({ user: "old" });
  home.session("claude", "new");
  const store = async () => (await home.json("doctor", "--tool", "claude")).stores[0];
  expect(await store()).toMatchObject({ status: "ok", sessions: 2, skippedLines: 1, expiring: 1 });
  expect(await home.cw("doctor")).toMatchObject({ code: 0, stdout: expect.stringContaining("run cw index") });
  await home.cw("index");
  expect(await store()).toMatchObject({ expiring: 0 });
});

test.each([
  ["files that are not JSON", ".claude/projects/p/a.jsonl", "\xff\xfe garbage\n"],
  ["records of unknown types", ".claude/projects/p/a.jsonl", '{"type":"future","cwd":"/p"}\n'],
  ["files in an unknown layout", ".codex/sessions/thread-1.jsonl", "{}\n"],
  ["a file that is no database", ".zcode/cli/db/db.sqlite", "garbage ".repeat(200)],
])("a store of %s is broken, and the others still list", async (_, path, content) => {
  using home = new TempHome();
  home.write(path, content);
  home.session("kimi", "healthy");
  expect(await home.cw("doctor")).toMatchObject({ code: 1, stdout: expect.stringContaining("broken") });
  const { stdout, stderr, code } = await home.cw();
  expect([code, stdout.includes("healthy"), stderr.split("\n").length <= 2]).toEqual([0, true, true]);
});

test("scan finds stores without reading them", async () => {
  using home = new TempHome();
  home.write(".claude/projects/p/a.jsonl", "garbage\n");
  expect(await home.json("scan", "--tool", "claude,kimi")).toMatchObject([
    { transcripts: 1, bytes: 8 },
    { exists: false },
  ]);
  expect((await home.cw("scan")).stderr).toBe("");
});

test("config is started, set, read and unset, keeping comments", async () => {
  using home = new TempHome();
  await home.cw("config", "--init");
  home.write(CONFIG, `\ufeff// mine\r\n${home.read(CONFIG)}`);
  await home.cw("config", "--init");
  await home.cw("config", "set", "limit", "30");
  expect((await home.cw("config", "get", "limit")).stdout).toBe("30\n");
  for (const args of [
    ["limit", "lots"],
    ["limt", "3"],
    ["stores.nobody", "x"],
  ])
    expect((await home.cw("config", "set", ...args)).code).not.toBe(0);
  expect(await home.json("config")).toMatchObject({ configFile: home.path(CONFIG), settings: { limit: 30 } });
  await home.cw("config", "unset", "limit");
  expect((await home.cw("config", "get", "limit")).code).toBe(1);
  expect(home.read(CONFIG)).toContain("// mine");
});

test.skipIf(onWindows)("a config file that is a link stays one", async () => {
  using home = new TempHome();
  home.mkdir(".config/crossweave");
  symlinkSync(home.write("dotfiles/cw.json", "{}"), home.path(CONFIG));
  await home.cw("config", "set", "limit", "3");
  expect(lstatSync(home.path(CONFIG)).isSymbolicLink()).toBe(true);
  expect(home.read("dotfiles/cw.json")).toContain('"limit": 3');
});

test.each([
  ["{", "not valid"],
  ['{"limit": "lots"}', "limit"],
  ['{"stors": {}}', "stors"],
  ['{"stores": {"cluade": "~/x"}}', "cluade"],
])("the config %s gets one line that names the fault", async (content, named) => {
  using home = new TempHome();
  home.write(CONFIG, content);
  expect(await home.cw()).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(new RegExp(`^cw: .*config.json.*${named}.*\n$`)),
  });
});

test.each([
  ["serach x", "did you mean search?"],
  ["session", "did you mean sessions?"],
  ["cluade", "did you mean claude?"],
  ["install", "did you mean setup?"],
  ["memory-status", "did you mean memory status?"],
  ["list --provider claude", "did you mean --tool?"],
  ["setup --home . --dry-run", "no option --home"],
  ["sessions --limt 3", "did you mean --limit?"],
  ["sessions --limit 0", "positive number"],
  ["sessions --tool", "needs a value"],
  ["sessions --tool gemni", "did you mean gemini?"],
  ["sessions --tool nobody", "use one of claude"],
  ["sessions --since 2027-02-30", "cannot read"],
  ["doctor now", "does not take"],
  ["show", "which session?"],
])("cw %s is wrong usage", async (typed, hint) => {
  using home = new TempHome();
  const { code, stderr } = await home.cw(...typed.split(" "));
  expect([code, stderr.split("\n").length]).toEqual([2, 2]);
  expect(stderr).toContain(hint);
});

test("help fits one screen, and every command's help has an example", async () => {
  using home = new TempHome();
  const lines = (await home.cw("--help")).stdout.trimEnd().split("\n");
  expect(lines.length).toBeLessThanOrEqual(23);
  expect(lines.filter((line) => line.length > 80)).toEqual([]);
  expect(lines.join()).not.toMatch(/peer|self-install/);
  expect((await home.cw("hooks")).stdout).not.toContain("hooks run");
  for (const { name } of commands.all)
    expect((await home.cw(...name.split(" "), "--help")).stdout).toMatch(/Examples:\n.*\b(cw|cb)\b/);
});

test("help --all has one line for each command that people type", async () => {
  using home = new TempHome();
  const { stdout } = await home.cw("help", "--all");
  expect([...stdout.matchAll(/^ {2}(\S+(?: \S+)?) {2,}\S/gm)].map(([, name]) => name).sort()).toEqual(
    commands.listed.map(({ name }) => name).sort(),
  );
  expect(stdout.split("\n").filter((line) => line.length > 80)).toEqual([]);
  expect((await home.cw("--help", "--all")).stdout).toBe(stdout);
});

test("cw export, given a session, points to cw show and writes nothing", async () => {
  using home = new TempHome();
  const { id } = home.session("claude", { cwd: home.mkdir("app-2"), steps: [{ user: "a task" }, { reply: "Done." }] });
  for (const ref of [["1"], [id], ["claude", id]]) {
    const stderr = expect.stringContaining(`cw show ${ref.join(" ")} --html`);
    expect(await home.cw("export", ...ref)).toMatchObject({ code: 2, stderr });
  }
  expect(home.exists("1") || home.exists(id)).toBe(false);
  expect(await home.json("export", "app-2")).toMatchObject({ sessions: 1 });
});

test.skipIf(onWindows)("doctor counts absent agents, and points out the profiles that cw is not reading", async () => {
  using home = new TempHome();
  for (const profile of [".claude-work", ".claude-profiles/oss", "logins/my client", "known"]) {
    home.session("claude", `in ${profile}`);
    home.mkdir(dirname(profile));
    renameSync(home.path(".claude"), home.path(profile));
  }
  home.session("claude", "at home");
  cpSync(home.path(".claude"), home.path(".claude.bak"), { recursive: true });
  home.write(".claude-plugin/notes.jsonl", "{}\n");
  home.write(".zshrc", `alias cc='CLAUDE_CONFIG_DIR="$HOME/logins/my client" claude'\n`);
  await home.cw("config", "set", "stores.claude", "known");

  const { stdout, code } = await home.cw("doctor");
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^No store: \d+ tools;/m)]);
  expect(stdout).toContain("claude: ~/.claude-work has 1 session that cw is not reading");
  const [command] = /(?<=run cw )config set .*/.exec(stdout);
  Bun.spawnSync(["sh", "-c", `"$0" ${command}`, binary()], { env: home.env, cwd: home.dir });
  expect(await home.json("full")).toHaveLength(5);
  expect((await home.json("doctor")).unreadProfiles).toEqual([]);

  const moved = await home.run(["doctor", "--json"], { env: { CLAUDE_CONFIG_DIR: home.path("known") } });
  expect(JSON.parse(moved.stdout).unreadProfiles[0]).toEqual({
    tool: "claude",
    root: home.path(".claude"),
    transcripts: 1,
  });
});
