import { describe, expect, test } from "bun:test";
import { messages, onWindows, snapshot } from "../../support/catalog";
import { TempHome } from "../../support/home";

const KEY = `ghp_${"a1B2".repeat(9)}`;

function source(home: TempHome, filler = 0) {
  const chatter = (at: number) => [
    { user: `aside ${at}` },
    { run: "ls", output: "x ".repeat(900) },
    { reply: `remark ${at} ${"word ".repeat(200)}` },
  ];
  return home.session("step", {
    cwd: home.mkdir("my.app 数据"),
    steps: [
      { user: `move the cart to Redis, key ${KEY}` },
      { edit: "src/cart.ts", from: "Map", to: "Redis" },
      { run: "npm test", output: "FAIL cart expires early", failed: true },
      { todos: { "port the cart": "completed", "fix expiry": "pending" } },
      { recap: "The task now is the expiry bug." },
      ...Array.from({ length: filler }, (_, at) => chatter(at)).flat(),
      { user: "go on" },
    ],
  });
}

test.each(["claude", "codex", "kimi", "codebuddy"])(
  "%s gets a native session with the recap and the state of the work",
  async (tool) => {
    using home = new TempHome();
    const { id, cwd } = source(home, 300);
    home.fakeProgram(tool);
    expect((await home.cw(id, tool, "--budget", "8k")).code).toBe(0);
    const [row] = await home.json("sessions", "--tool", tool);
    expect(row).toMatchObject({ cwd, title: "(handoff) move the cart to Redis, key [redacted]" });
    expect(home.calls(tool)).toMatchObject([{ cwd, args: [expect.any(String), row.id] }]);

    const history = await messages(home, row.id);
    expect(new Set(history.map(({ role }) => role))).toEqual(new Set(["seed", "user", "assistant"]));
    const text = history.map((message) => message.text).join("\n");
    expect(Buffer.byteLength(text)).toBeWithin(8000 * 2, 8000 * 3.5);
    const exported = home.path(`.cache/crossweave/handoffs/step-${id}.md`);
    for (const part of [exported, `cw show step ${id} --full`, "the expiry bug", "remark 299", "go on"])
      expect(text).toContain(part);
    expect(history.at(-1).text).toMatch(
      /cart\.ts[\s\S]*\$ npm test\n\[FAILED\]\nFAIL cart expires early[\s\S]*- \[ \] fix expiry/,
    );
    expect(text).not.toContain("remark 100 ");
    expect(home.read(exported)).toContain("remark 100 ");
    expect(home.read(exported) + home.read(row.path)).not.toContain(KEY);
  },
);

test("titles follow a chain without stacking, for the Python crossweave's seeds too", async () => {
  using home = new TempHome();
  const seed = (tool: string, id: string) => `Continue the work from this ${tool} session (${id}). Read the export.`;
  const first = home.session("claude", "fix the lock");
  const second = home.session("codex", seed("claude", first.id));
  const third = home.session("codebuddy", seed("codex", second.id));
  third.addRecords([{ type: "ai-title", aiTitle: "Continue codex session work" }]);
  home.session("kimi", seed("step", "gone"));
  home.fakeProgram("claude");
  await home.cw(third.id, "claude");
  const handedOff = "(handoff) fix the lock";
  expect((await home.json("sessions")).map(({ title }) => title)).toEqual([
    handedOff,
    "cw handoff from step",
    handedOff,
    handedOff,
    "fix the lock",
  ]);
});

test("--cwd hands off within the same tool, and words become the next prompt", async () => {
  using home = new TempHome();
  const { id } = home.session("claude", "fix the lock");
  const cwd = home.mkdir("elsewhere");
  home.fakeProgram("claude");
  await home.cw("resume", id, "--cwd", "elsewhere", "add", "tests");
  const [row] = await home.json("sessions");
  expect(row).toMatchObject({ cwd, title: "(handoff) fix the lock" });
  expect(home.calls("claude")).toMatchObject([
    { cwd, args: ["--resume", row.id, "--model", "claude-sonnet", "add tests"] },
  ]);
});

test("a dry run, a missing target and a missing directory write nothing", async () => {
  using home = new TempHome();
  const { id } = source(home);
  expect(await home.cw(id, "claude")).toMatchObject({ code: 1, stderr: expect.stringContaining("not on PATH") });
  home.fakeProgram("claude");
  expect((await home.cw(id, "claude", "--dry-run")).stdout).toMatch(/native session of \d+ messages, about \d+ tokens/);
  expect((await home.cw(id, "claude", "--cwd", "./gone")).code).toBe(1);
  expect((await home.cw(id, "claude", "--budget", "5")).code).toBe(2);
  expect([home.exists(".claude"), home.exists(".cache/crossweave/handoffs"), home.calls("claude")]).toEqual([
    false,
    false,
    [],
  ]);
});

describe.skipIf(onWindows)("by prompt", () => {
  test("is the route for an agent with no writer, and when a writer fails", async () => {
    using home = new TempHome();
    const { id } = home.session("codex", "fix the lock");
    home.write(".claude/projects", "a file in the way");
    for (const tool of ["step", "claude"]) {
      home.fakeProgram(tool);
      expect((await home.cw(id, tool, "add tests")).stderr.includes("by prompt")).toBe(tool === "claude");
      expect(home.calls(tool)[0].args.at(-1)).toMatch(
        new RegExp(`^Continue the work from this codex session \\(${id}\\)\\..*codex-${id}\\.md.*add tests$`),
      );
    }
  });

  test("kimi runs the seed, and then resumes the session that it saved, unless the seed failed", async () => {
    using home = new TempHome();
    const { id } = home.session("codex", "fix the lock");
    home.session("kimi", "an older one here");
    const before = snapshot(home.path(".kimi-code"));
    home.fakeProgram("kimi", "process.exit(3)");
    expect(await home.cw(id, "kimi", "--via", "prompt", "--yes")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("cw kimi -c"),
    });
    expect(snapshot(home.path(".kimi-code"))).toEqual(before);

    const builder = JSON.stringify(Bun.resolveSync("../../../scripts/made-up/session", import.meta.dir));
    const save = `new (require(${builder}).MadeUpSession)(process.cwd(), "kimi", { id: "session_new", start: Date.now(), steps: [{ user: process.argv[3] }] })`;
    home.fakeProgram("kimi", `if (process.argv[2] === "-p") ${save}`);
    await home.cw(id, "kimi", "--via", "prompt", "--yes");
    expect(home.calls("kimi").map(({ args }) => args[0])).toEqual(["-p", "-p", "-S"]);
    expect(home.calls("kimi")[2].args[1]).toBe("session_new");
    expect(await home.json("show", "session_new")).toMatchObject({ permissionMode: "manual" });
  });
});

test.each([
  ["a reply", [{ run: "npm test", output: "```\nFAIL", failed: true }, { reply: "One fails." }], "One fails."],
  ["only a tool call", [{ run: "npm test", output: "ok" }], "run the tests"],
  ["no reply", [], "run the tests"],
])("a handoff left off where its source did, after %s", async (_, steps, lastWords) => {
  using home = new TempHome();
  const { id } = home.session("codex", { steps: [{ user: "run the tests" }, ...steps] });
  home.fakeProgram("claude");
  await home.cw(id, "claude");
  expect(await home.json("sessions")).toMatchObject([{ tool: "claude", lastWords }, { lastWords }]);
});
