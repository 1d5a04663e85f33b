import { describe, expect, test } from "bun:test";
import { closeSync, existsSync, mkdtempSync, openSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { binary } from "../../support/binary";
import { found, messages, onWindows, snapshot } from "../../support/catalog";
import { TempHome } from "../../support/home";
import { TerminalRun } from "../../support/terminal";

function withSideFiles(home: TempHome, prompt = "fix the cart") {
  const session = home.session("claude", prompt);
  const folder = session.path.replace(".jsonl", "");
  home.write(`${folder}/tool-results/a.txt`, "gargoyle");
  home.write(`${folder}/subagents/agent-${session.id}.jsonl`, '{"type":"user","message":{"content":"narwhal"}}\n');
  return session;
}

test.each(["same", "other"])(
  "delete moves every file and the archive copy, and restore undoes it byte for byte (%s file system)",
  async (where) => {
    using home = new TempHome();
    const data = where === "other" && existsSync("/dev/shm") ? mkdtempSync("/dev/shm/cw-test-") : home.mkdir("data");
    using _ = { [Symbol.dispose]: () => rmSync(data, { recursive: true }) };
    home.env.XDG_DATA_HOME = data;
    const [claude, kimi] = [withSideFiles(home), home.session("kimi", "fix the lock")];
    await home.cw("index");
    const stores = () => ({ ...snapshot(home.path(".claude")), ...snapshot(home.path(".kimi-code")) });
    const [before, { mtimeMs }] = [stores(), statSync(claude.path)];

    await home.cw();
    expect((await home.cw("delete", "1", "2", "-y")).stderr).toContain(`claude  ${claude.id}  fix the cart`);
    expect([stores(), await home.json("full", "--all"), await found(home, "narwhal", { hidden: true })]).toEqual([
      {},
      [],
      [],
    ]);
    expect(await home.json("restore")).toMatchObject([{ id: claude.id, from: "trash" }, { id: kimi.id }]);
    await home.cw("restore", "1");
    await home.cw("restore", kimi.id.slice(8, 16));
    expect(stores()).toEqual(before);
    expect(statSync(claude.path).mtimeMs).toBeCloseTo(mtimeMs, -1);
    expect([await found(home, "narwhal"), await home.json("restore")]).toEqual([[claude.id], []]);
  },
);

test("restore overwrites nothing", async () => {
  using home = new TempHome();
  const { id, path } = withSideFiles(home);
  await home.cw("delete", id, "-y");
  writeFileSync(path, "newer\n");
  expect(await home.cw("restore", id)).toMatchObject({ code: 1, stderr: expect.stringContaining("is there again") });
  expect(snapshot(home.path(".claude"))).toEqual({ [path]: "newer\n" });
});

test("a running session is refused, and with it all that were named", async () => {
  using home = new TempHome();
  const [idle, open] = [home.session("claude", "idle"), home.session("claude", "open")];
  const recent = home.session("codex", { start: Date.now() - 60e3, steps: [{ user: "recent" }] });
  home.write(`.claude/sessions/${process.pid}.json`, JSON.stringify({ sessionId: open.id }));
  expect((await home.cw("delete", idle.id, open.id, "-y", "--force")).stderr).toContain("is running");
  expect((await home.cw("delete", recent.id, "-y")).stderr).toContain("--force");
  if (process.platform === "linux") {
    const file = openSync(recent.path, "a");
    expect((await home.cw("delete", recent.id, "-y", "--force")).stderr).toContain("is running");
    closeSync(file);
  }
  expect(await home.json("full")).toHaveLength(3);
  expect((await home.cw("delete", recent.id, "-y", "--force")).code).toBe(0);
});

test("a Codex parent goes only together with the fork that needs it", async () => {
  using home = new TempHome();
  const parent = home.session("codex", "plan it");
  const meta = {
    type: "session_meta",
    payload: {
      id: "fork-1",
      forked_from_id: parent.id,
      history_base: { thread_id: parent.id, end_ordinal_exclusive: 9 },
    },
  };
  home.write(`${dirname(parent.path)}/rollout-2099-01-01T00-00-00-fork-1.jsonl`, JSON.stringify(meta));
  expect((await home.cw("delete", parent.id, "-y")).stderr).toContain("fork fork-1");
  expect((await home.cw("delete", parent.id, "fork-1", "-y")).code).toBe(0);
  await home.cw("restore", "fork-1");
  expect([existsSync(parent.path), await home.json("restore")]).toEqual([true, []]);
});

test("subagent runs stored as sessions, and a copy in another project's folder, go and come back too", async () => {
  using home = new TempHome();
  const [codex, claude] = [home.session("codex", "plan it"), home.session("claude", "fix the cart")];
  const meta = { id: "run-1", thread_source: "subagent", parent_thread_id: codex.id };
  home.write(
    `${dirname(codex.path)}/rollout-2099-01-01T00-00-00-run-1.jsonl`,
    JSON.stringify({ type: "session_meta", payload: meta }),
  );
  home.write(`.claude/projects/-elsewhere/${claude.id}.jsonl`, home.read(claude.path));
  const stores = () => ({ ...snapshot(home.path(".claude")), ...snapshot(home.path(".codex")) });
  const before = stores();
  await home.cw("delete", codex.id, claude.id, "-y");
  expect(stores()).toEqual({});
  for (const { id } of [codex, claude]) await home.cw("restore", id);
  expect(stores()).toEqual(before);
});

test("an idle CodeBuddy session that is still open is refused", async () => {
  using home = new TempHome();
  const { id } = home.session("codebuddy", "open");
  home.write(`.codebuddy/sessions/${process.pid}.json`, JSON.stringify({ sessionId: id }));
  expect((await home.cw("delete", id, "-y")).stderr).toContain("is running");
});

describe.skipIf(onWindows)("asking", () => {
  test("it asks on a terminal, and needs -y without one", async () => {
    using home = new TempHome();
    const { id, path } = home.session("claude", "fix the cart");
    expect((await home.cw("delete", id)).code).toBe(2);
    for (const answer of ["", "y"]) {
      using run = new TerminalRun(home, [id, "delete"]);
      await run.waitFor("[y/N]");
      run.type(`${answer}\r`);
      await run.child.exited;
      expect(existsSync(path)).toBe(answer === "");
    }
  });

  test("a session that another cw deleted during the question is in the trash once", async () => {
    using home = new TempHome();
    const { id, path } = home.session("claude", "fix the cart");
    using run = new TerminalRun(home, [id, "delete"]);
    await run.waitFor("[y/N]");
    await home.cw("delete", id, "-y");
    run.type("y\r");
    expect(await run.child.exited).toBe(1);
    await home.cw("restore", id);
    expect(existsSync(path)).toBe(true);
  });

  test.each([["delete"], ["forget"], ["rename", "New"]])(
    "%s does not take a row of someone else's listing on -y",
    async (verb, ...rest) => {
      using home = new TempHome();
      const { id } = home.session("claude", "fix the cart");
      Bun.spawnSync(["sh", "-c", '"$0"; true', binary()], { env: home.env });
      const title = rest.filter((word) => typeof word === "string");
      expect(await home.cw(verb, "1", ...title, "-y")).toMatchObject({ code: 1, stderr: expect.stringContaining(id) });
      expect(await home.json("search", "cart")).toMatchObject([{ title: "fix the cart" }]);
    },
  );
});

test("a session that its agent deleted comes back under its id, by restore or by resume", async () => {
  using home = new TempHome();
  const steps = [
    { user: "fix the cart" },
    { run: "make", output: `start ${"x ".repeat(2000)} middle ${"x ".repeat(2000)}` },
    { reply: "Done." },
  ];
  const [first, second] = [home.session("claude", { steps }), home.session("claude", "second")];
  await home.cw("index");
  rmSync(home.path(".claude"), { recursive: true });
  home.fakeProgram("claude");
  expect((await home.cw(first.id)).stderr).toContain(`cw restore ${first.id}`);
  await home.cw("restore", first.id);
  await home.cw(second.id, "-y");
  expect(home.calls("claude")[0].args).toEqual(["--resume", second.id]);
  expect(await home.json("full")).toMatchObject([
    { id: second.id, kept: false },
    { id: first.id, kept: false, turns: 1, title: "fix the cart" },
  ]);
  expect((await messages(home, first.id)).map(({ role }) => role)).toEqual(["user", "call", "result", "assistant"]);
  expect(await home.json("restore")).toEqual([]);
});

test("what a transcript held before it was emptied comes back as a new session", async () => {
  using home = new TempHome();
  const { id, path } = home.session("claude", "fix the cart");
  await home.cw("index");
  writeFileSync(path, "");
  await home.cw("index");
  expect(await home.json("restore", id)).toMatchObject({
    title: "(restored) fix the cart",
    turns: 1,
    from: "previous",
  });
});

test.each(["live", "deleted"])("forget erases a %s session from every file of cw's, for good", async (state) => {
  using home = new TempHome();
  const [{ id }, other] = [withSideFiles(home, "xyzzy plugh"), home.session("claude", "keep this")];
  home.fakeProgram("codex");
  await home.cw();
  await home.cw("index");
  await home.cw(id, "codex");
  rmSync(home.path(".codex"), { recursive: true });
  if (state === "deleted") await home.cw("delete", id, "-y");
  const { stderr, code } = await home.cw("forget", id, "-y");
  expect([code, stderr.includes("notes"), stderr.includes("claude's own copy")]).toEqual([0, true, state === "live"]);
  await home.cw("full", "--all");
  expect([await found(home, "xyzzy"), await found(home, "narwhal"), await found(home, "keep this")]).toEqual([
    [],
    [],
    [other.id],
  ]);
  expect(JSON.stringify([snapshot(home.path(".cache")), snapshot(home.path(".local"))])).not.toMatch(/xyzzy|narwhal/);
  expect(await home.json("restore")).toEqual([]);
});

test("forget does not take a listed session's prefix for one in the trash", async () => {
  using home = new TempHome();
  for (const id of ["01a2d539-1", "01a2d539-2"]) home.session("codex", { id, steps: [{ user: `topic ${id}` }] });
  await home.cw("delete", "01a2d539-1", "-y");
  expect(await home.cw("forget", "01a2d539", "-y")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("2 sessions"),
  });
  expect(await home.json("restore")).toMatchObject([{ id: "01a2d539-1" }]);
});

test("cleanup moves what is empty, and not what was merely not understood", async () => {
  using home = new TempHome();
  const empty = home.session("claude");
  empty.addRecords([{ type: "system", cwd: "/p" }]);
  home.session("claude").addRecords([{ type: "future" }]);
  home.session("claude", "real");
  expect(await home.json("cleanup", "--dry-run")).toMatchObject({
    sessions: [{ id: empty.id }],
    usage: expect.any(Array),
  });
  expect(existsSync(empty.path)).toBe(true);
  expect((await home.cw("cleanup", "-y")).stdout).toMatch(/Moved 1 empty session[\s\S]*trash +\d/);
  expect(await home.json("restore")).toMatchObject([{ id: empty.id }]);
});

test.each(["claude", "codex", "kimi", "codebuddy"] as const)(
  "migrate copies a %s session's own records and leaves the original",
  async (tool) => {
    using home = new TempHome();
    const steps = [{ user: "fix the cart" }, { run: "make", output: "ok" }, { reply: "Done." }];
    const { id, path } = home.session(tool, { cwd: home.path("old"), steps });
    const [before, cwd] = [home.read(path), home.mkdir("new 项目")];
    const copy = await home.json("migrate", id, cwd);
    expect(copy).toMatchObject({ tool, cwd, turns: 1, title: "fix the cart" });
    expect(await messages(home, copy.id)).toEqual(await messages(home, id));
    expect(home.read(path)).toBe(before);
    expect((await home.cw("migrate", id, "nowhere")).code).toBe(1);
  },
);
