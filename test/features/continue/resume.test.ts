import { describe, expect, test } from "bun:test";
import { workbuddy } from "../../../src/agents/adapters/workbuddy";
import { plainStart } from "../../../src/agents/kit/arguments";
import { onWindows } from "../../support/catalog";
import { TempHome } from "../../support/home";

test.each([
  ["claude", "012e4567", ["--resume", "012e4567", "go on"]],
  ["codex", "012e4567", ["resume", "012e4567", "go on"]],
  ["codebuddy", "012e4567", ["-r", "012e4567", "go on"]],
  ["kimi", "session_012e4567", ["-S", "session_012e4567", "-p", "go on"]],
] as const)("%s gets the full id and the words, in the session's directory", async (tool, id, args) => {
  using home = new TempHome();
  const cwd = home.mkdir("my.app_v2 数据");
  home.session(tool, { id, cwd, steps: [{ user: "fix it" }] });
  home.fakeProgram(tool);
  expect((await home.cw("resume", tool, "--yes", "012e4", "go", "on")).code).toBe(0);
  expect(home.calls(tool)[0]).toMatchObject({ args, cwd });
});

test("a word with a dash inside a prompt, title, query or memory is part of it", async () => {
  using home = new TempHome();
  home.session("claude", { id: "abc-1", steps: [{ user: "what is the -h flag for" }] });
  const said = async (line: string) => (await home.cw(...line.split(" "))).stdout;
  for (const prompt of ["add a -h flag", "add a --help flag", "try ls -la --color there"])
    expect(await said(`abc-1 ${prompt} --dry-run`)).toEndWith(`--resume abc-1 '${prompt}'\n`);
  expect(await said("abc-1 --dry-run fix it --cwd .")).not.toContain("--cwd");
  expect(await home.json("search", "the", "-h", "flag")).toMatchObject([{ id: "abc-1", match: "exact" }]);
  expect(await said("show abc-1 --grep -h")).toContain("the -h flag for");
  expect(await said("abc-1 rename the -h flag")).toEndWith("-> the -h flag\n");
  await said("memory save pass --force always");
  expect(await home.json("memory search")).toMatchObject([{ text: "pass --force always" }]);

  for (const line of [
    "abc-1 -h",
    "abc-1 fix it --help",
    "abc-1 codex -h now",
    "search -h lock",
    "search --tool --help",
  ])
    expect(await said(line)).toContain("Examples:");
  expect((await home.cw("search", "lock", "--limt", "5")).stderr).toContain("did you mean --limit?");
});

test("every form of reference", async () => {
  using home = new TempHome();
  home.session("claude", { id: "abc-1", steps: [{ user: "one" }] });
  home.session("codex", { id: "abc-2", steps: [{ user: "two" }] });
  const plan = async (...args: string[]) => (await home.cw(...args)).stdout.replace(/.* && /, "").trim();
  expect((await home.cw("1")).stderr).toContain("run cw first");
  await home.cw();
  expect(await plan("2", "--dry-run")).toBe("claude --resume abc-1");
  expect(await plan("2", "claude", "--dry-run")).toBe("claude --resume abc-1");
  expect(await plan("abc-2", "--dry-run")).toBe("codex resume abc-2");
  expect(await plan("resume", "codex", "abc", "--dry-run")).toBe("codex resume abc-2");
  expect(await plan("resume", "2", "rename", "--dry-run")).toBe("claude --resume abc-1 'rename '");
  // The bare word would run Claude Code's own update command.
  expect(await plan("2", "update", "--dry-run")).toBe("claude --resume abc-1 'update '");
  expect(await plan("2", "--dry-run", "--", "--help me")).toBe("claude --resume abc-1 -- '--help me'");
  expect(await plan("resume", "claude", "--dry-run")).toBe("claude --resume");
  expect(await home.cw("abc-")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/two[\s\S]*one[\s\S]*2 sessions/),
  });
  expect(await home.cw("9")).toMatchObject({ code: 1, stderr: expect.stringContaining("no row 9") });
});

test("a mistyped --cwd is refused, and not sent as a prompt", async () => {
  using home = new TempHome();
  const { id } = home.session("claude", "fix it");
  home.fakeProgram("claude");
  expect((await home.cw(id, "--cwd", "elsewher")).stderr).toContain("elsewher is not there");
  expect(home.calls("claude")).toEqual([]);
});

test("a missing directory, a missing agent and an id that poses as an option each get one line", async () => {
  using home = new TempHome();
  home.session("claude", { id: "gone-1", cwd: home.path("gone"), steps: [{ user: "x" }] });
  home.session("claude", { id: "here-1", steps: [{ user: "x" }] });
  home.session("claude", { id: "--evil", steps: [{ user: "x" }] });
  expect((await home.cw("gone-1")).stderr).toMatch(/^cw: .*gone.*cw migrate gone-1.*\n$/);
  expect((await home.cw("here-1")).stderr).toMatch(/^cw: claude is not on PATH.*\n$/);
  await home.cw();
  expect((await home.cw("1")).stderr).toMatch(/^cw: "--evil" is not an id.*\n$/);
});

describe("WorkBuddy", () => {
  const session = (root: string) => ({ id: "a b", root, cwd: "/p" });

  test.skipIf(onWindows).each([
    ["darwin", "/h/.workbuddy", ["open", "workbuddy://chat/a%20b"]],
    ["linux", "/h/.workbuddy-ai", ["xdg-open", "workbuddy-ai://chat/a%20b"]],
  ])("on %s opens the edition's own link", async (platform, root, argv) => {
    using home = new TempHome();
    home.fakeProgram("xdg-open");
    expect(await workbuddy.resume(session(root), plainStart(), { ...home.host, platform })).toMatchObject({
      argv,
      detached: true,
    });
  });

  test.skipIf(onWindows)("on Windows uses the registered handler, else the installer's path", async () => {
    using home = new TempHome();
    const installed = home.write("Programs/WorkBuddy/WorkBuddy.exe", "");
    const host = { ...home.host, platform: "win32", env: { ...home.env, LOCALAPPDATA: home.dir } };
    expect((await workbuddy.resume(session("/h/.workbuddy"), plainStart(), host)).argv[0]).toBe(installed);
    const registered = home.write("Other Place/wb.exe", "");
    home.fakeProgram("reg", `console.log('(Default) REG_SZ "${registered}" "%1"')`);
    expect((await workbuddy.resume(session("/h/.workbuddy"), plainStart(), host)).argv[0]).toBe(registered);
  });

  test("takes no words, directory, launch or handoff", async () => {
    using home = new TempHome();
    const [own, other] = [home.session("workbuddy", "x"), home.session("claude", "x")];
    for (const args of [
      [own.id, "go on"],
      [own.id, "--cwd", home.mkdir("p")],
      ["workbuddy"],
      [other.id, "workbuddy"],
    ]) {
      expect(await home.cw(...args)).toMatchObject({ code: 1, stderr: expect.stringMatching(/^cw: WorkBuddy.*\n$/) });
    }
  });
});
