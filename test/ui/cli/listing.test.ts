import { describe, expect, test } from "bun:test";
import { cpSync, utimesSync } from "node:fs";
import { binary } from "../../support/binary";
import { onWindows } from "../../support/catalog";
import { TempHome } from "../../support/home";
import { TerminalRun } from "../../support/terminal";

const HOUR = 3600e3;

function twoProjects(home: TempHome) {
  const steps = [{ user: "排查 USB 枚举握手超时" }, { reply: "a" }, { user: "b" }, { reply: "描述符长度写错了" }];
  home.session("kimi", {
    id: "session_97946bc7-aaaa",
    cwd: home.mkdir("code/固件"),
    start: Date.now() - 3.5 * HOUR,
    steps,
  });
  home.session("codex", {
    id: "01a2d53a-7eb3",
    cwd: home.mkdir("code/a-rather-long-project-name"),
    branch: "fix",
    start: Date.now() - 50 * HOUR,
    steps: [{ user: "Design a rate limiter for the public API" }, { reply: "Done." }],
  });
  home.session("claude", {
    id: "01a2d53a-7f00",
    cwd: home.dir,
    start: Date.now() - 24 * 70 * HOUR,
    steps: [{ user: "hello" }],
  });
}

test.skipIf(onWindows)("the table", async () => {
  using home = new TempHome();
  twoProjects(home);
  expect((await home.run([], { cwd: home.path("code/固件") })).stdout).toBe(
    [
      "  #  TOOL    WHEN     ID           PROJECT                     TURNS  TITLE",
      "▸ 1  kimi    3h ago   97946bc7     固件                            2  排查 USB 枚举握手超时",
      "     ↳ 描述符长度写错了",
      "  2  codex   2d ago   01a2d53a-7e  a-rather-long-project-name      1  Design a rate limiter for the public API",
      "  3  claude  2mo ago  01a2d53a-7f  ~                               1  hello",
      "",
    ].join("\n"),
  );
  expect((await home.run([], { env: { LANG: "C" } })).stdout).toContain("> 3  claude");
});

test.skipIf(onWindows)(
  "on a narrow terminal the turns go, then the project shrinks, before the title suffers",
  async () => {
    using home = new TempHome();
    twoProjects(home);
    const at = async (columns: number) => {
      const { stdout } = await home.run([], { env: { COLUMNS: String(columns) } });
      for (const line of stdout.split("\n")) expect(Bun.stringWidth(line)).toBeLessThanOrEqual(columns);
      return stdout;
    };
    expect(await at(120)).toMatch(/TURNS[\s\S]*project-name .* public API/);
    expect(await at(104)).toMatch(/PROJECT +TITLE[\s\S]*project-name .* public API/);
    expect(await at(80)).toMatch(/a-rather-lo… +Design a rate limiter for the publ/);
    await at(30);
  },
);

test("filters, limits and CW_LIMIT", async () => {
  using home = new TempHome();
  twoProjects(home);
  const tools = async (...args: string[]) => (await home.json("sessions", ...args)).map(({ tool }) => tool).join();
  expect(await tools("--tool", "claude", "--tool", "kimi")).toBe("kimi,claude");
  expect(await tools("--cwd")).toBe("claude");
  expect(await tools("code/固件/")).toBe("kimi");
  expect(await tools("--since", "1w", "--until", "1d")).toBe("codex");
  expect(await tools("--branch", "fix")).toBe("codex");
  expect(await tools("--limit", "1")).toBe("kimi");
  for (let count = 0; count < 20; count++) home.session("step", "more");
  const rows = async (args: string[], env = {}) =>
    JSON.parse((await home.run([...args, "--json"], { env })).stdout).length;
  expect([
    await rows([]),
    await rows(["list"]),
    await rows(["full"]),
    await rows([], { CW_LIMIT: "4" }),
    await rows([], { CW_LIMIT: "all" }),
  ]).toEqual([15, 20, 23, 4, 23]);
  expect((await home.run([], { env: { CW_LIMIT: "-1" } })).stderr).toContain("CW_LIMIT");
});

test("order follows the last message, not the file's mtime", async () => {
  using home = new TempHome();
  const [old, recent] = [home.session("claude", "old"), home.session("claude", "recent")];
  utimesSync(old.path, new Date(), new Date());
  expect(await home.json("sessions", "--limit", "1")).toEqual([
    expect.objectContaining({
      row: 1,
      id: recent.id,
      updated: new Date(recent.clock).toISOString(),
      hidden: null,
      kept: false,
      firstPrompt: "recent",
      lastPrompt: "recent",
    }),
  ]);
});

test("with no sessions it says where it looked", async () => {
  using home = new TempHome();
  expect(await home.cw()).toMatchObject({ code: 0, stdout: "", stderr: expect.stringMatching(/claude +~.\.claude/) });
  expect(await home.json("full")).toEqual([]);
});

test("profiles list together, and each session resumes under its own", async () => {
  using home = new TempHome();
  const { id } = home.session("claude", "shared id");
  cpSync(home.path(".claude"), home.path("work"), { recursive: true });
  home.fakeProgram("claude");
  await home.cw("config", "set", "stores.claude", "work");
  const rows = await home.json("sessions");
  expect(rows.map(({ root }) => root)).toEqual([home.path(".claude"), home.path("work")]);
  await home.cw("1");
  await home.cw("2");
  expect(home.calls("claude").map(({ env }) => env.CLAUDE_CONFIG_DIR)).toEqual([undefined, home.path("work")]);
  expect((await home.cw(id)).stderr).toContain("2 sessions");
});

test("a profile that is not being looked at is not shown as deleted", async () => {
  using home = new TempHome();
  home.session("claude", "needle");
  await home.cw("index");
  const env = { CLAUDE_CONFIG_DIR: home.mkdir("other") };
  for (const args of [["--json"], ["search", "needle", "--json"]])
    expect((await home.run(args, { env })).stdout).toBe("[]\n");
});

describe.skipIf(onWindows)("output", () => {
  test.each([
    [{}, true],
    [{ NO_COLOR: "1" }, false],
    [{ TERM: "dumb" }, false],
    [{ CROSSWEAVE_COLOR: "never" }, false],
  ])("on a terminal with %j, colour is %p", async (env, coloured) => {
    using home = new TempHome();
    home.session("claude", "a title\x1b]0;hijack\x07");
    using run = new TerminalRun(home, [], { env });
    await run.waitFor("a title");
    expect(run.raw.includes("\x1b[1m")).toBe(coloured);
    expect(run.raw).not.toContain("hijack");
  });

  test("a pipe gets colour only when it is forced", async () => {
    using home = new TempHome();
    home.session("claude", "a title");
    expect((await home.run([], { env: { CI: "1" } })).stdout).not.toContain("\x1b");
    expect((await home.run([], { env: { CROSSWEAVE_COLOR: "always" } })).stdout).toContain("\x1b[1m");
  });

  test("a megabyte reaches a slow reader whole, and a closed pipe causes no complaint", async () => {
    using home = new TempHome();
    const { id } = home.session("claude", {
      steps: [{ user: "go" }, { run: "cat", output: "line\n".repeat(400_000) }],
    });
    const piped = (reader: string) =>
      Bun.spawnSync(["sh", "-c", `"$0" show ${id} --full --json | ${reader}`, binary()], { env: home.env });
    expect(JSON.parse(piped("(sleep 0.5; cat)").stdout.toString()).messages[2].text).toHaveLength(2_000_000);
    expect(piped("head -c 10").stderr.toString()).toBe("");
  });

  test("row numbers are kept for each terminal", async () => {
    using home = new TempHome();
    const [claude] = [home.session("claude", "one"), home.session("codex", "two")];
    using run = new TerminalRun(home, ["-c", '"$0" --tool claude; read go; "$0" 1 --dry-run', binary()], {
      program: "/bin/sh",
      cols: 200,
    });
    await run.waitFor("one");
    await home.cw();
    run.type("\n");
    await run.waitFor(`--resume ${claude.id}`);
  });
});
