import { Database } from "bun:sqlite";
import { describe, expect, test } from "bun:test";
import { appendFileSync, renameSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { Random } from "../../../scripts/made-up/random";
import { at, ID, OTHER_ID } from "../../agents/fixtures/stores";
import { found, messages, onWindows, snapshot } from "../../support/catalog";
import { TempHome } from "../../support/home";
import { jsonl } from "../../support/jsonl";

const KEY = `ghp_${"a1B2".repeat(9)}`;
const ARCHIVE = ".local/share/cw/archive.db";
const LONG_OUTPUT = `${"x ".repeat(100_000)} narwhal ${"y ".repeat(100_000)}`;

function work(home: TempHome) {
  return [
    { user: "fix the cart", image: new Random(1).bytes(3000).toString("base64") },
    { run: "make", output: LONG_OUTPUT },
    { user: "a wrong turn" },
    { rewind: 1 },
    { user: "now the till" },
    { edit: home.path("cart.c"), from: "1", to: "2" },
    { reply: "Done." },
  ];
}

/** A Claude Code session with a side file, a picture beside it and a subagent's run. */
function claudeFamily(home: TempHome, output = "spilled output") {
  const session = home.session("claude", { steps: work(home) });
  const folder = session.path.replace(/\.jsonl$/, "");
  home.write(`${folder}/tool-results/big.txt`, output);
  home.write(`${folder}/tool-results/shot.png`, new Random(2).bytes(500));
  const task = { type: "user", uuid: "r1", sessionId: session.id, timestamp: at(1), message: { content: "survey" } };
  home.write(`${folder}/subagents/agent-a1.jsonl`, jsonl(task));
  home.write(`${folder}/subagents/agent-a1.meta.json`, '{"description":"Survey"}');
  return session;
}

/** What cw knows of a home's sessions beyond their dialogue. */
async function knowledge(home: TempHome) {
  const { tokens } = await home.json("stats");
  const edits = (await home.json("trace", "cart.c")).map(({ id }) => id);
  return { tokens, edits, middle: await found(home, "narwhal") };
}

function query(home: TempHome, sql: string) {
  using db = new Database(home.path(ARCHIVE));
  return db.query(sql).values().flat();
}

describe("a session with an original", () => {
  test.each(["claude", "kimi", "codebuddy", "pi", "codex"])("comes back byte for byte in %s", async (tool) => {
    using home = new TempHome();
    if (tool === "codex") await home.cw("config", "set", "originals", "all");
    const steps = [{ user: "fix the cart" }, { run: "make", output: "ok" }, { reply: "Done." }];
    const { id, path } = tool === "claude" ? claudeFamily(home) : home.session(tool, { steps });
    const store = home.path(path.slice(home.dir.length + 1).split(/[\\/]/)[0]);
    const before = snapshot(store);
    await home.cw("index");
    rmSync(store, { recursive: true });
    expect(await home.json("restore", id)).toMatchObject({ id, kept: false, original: true });
    expect(snapshot(store)).toEqual(before);
    // Claude Code would delete an old file again as it starts.
    expect(statSync(path).mtimeMs).toBeGreaterThan(Date.now() - 60e3);
    await home.cw("index");
    expect(await home.json("restore")).toEqual([]);
  });

  test("has its secrets masked, keeps all that cw knew of it, and goes on in the same copy", async () => {
    using home = new TempHome();
    const session = claudeFamily(home, `export T=${KEY}\n`);
    session.add({ user: `use ${KEY}` });
    await home.cw("index");
    const known = await knowledge(home);
    for (const round of ["first", "second"]) {
      const expected = JSON.parse(JSON.stringify(snapshot(home.path(".claude"))).replaceAll(KEY, "[redacted]"));
      rmSync(home.path(".claude"), { recursive: true });
      await home.cw("restore", session.id);
      expect(snapshot(home.path(".claude"))).toEqual(expected);
      expect(await knowledge(home)).toEqual(known);
      session.add({ user: `the ${round} return` });
      await home.cw("index");
      expect(query(home, "SELECT count(*) FROM copies")).toEqual([2]);
    }
  });

  test("grows by what is appended, even when a secret arrives in two writes", async () => {
    using home = new TempHome();
    const random = new Random(4);
    const session = home.session("claude", "start");
    for (let step = 0; step < 40; step++) session.add({ run: "cat", output: random.bytes(20e3).toString("hex") });
    await home.cw("index");
    const pieces = () => query(home, "SELECT hex(data) FROM pieces ORDER BY rowid");
    const first = pieces();
    const line = jsonl({ type: "progress", note: `the key ${KEY} here` });
    for (const part of [line.slice(0, -30), line.slice(-30), ...Array(20).fill(jsonl({ type: "progress" }))]) {
      appendFileSync(session.path, part);
      await home.cw("index");
    }
    expect(pieces().slice(0, first.length - 1)).toEqual(first.slice(0, -1));
    expect(pieces().length).toBeLessThanOrEqual(first.length + 1);
    const expected = home.read(session.path).replace(KEY, "[redacted]");
    rmSync(session.path);
    await home.cw("restore", session.id);
    expect(home.read(session.path)).toBe(expected);
  });

  test("takes it to the trash and back, and forget erases it", async () => {
    using home = new TempHome();
    const { id } = claudeFamily(home);
    const before = snapshot(home.path(".claude"));
    await home.cw("index");
    rmSync(home.path(".claude"), { recursive: true });
    await home.cw("delete", id, "-y");
    expect(query(home, "SELECT count(*) FROM pieces UNION ALL SELECT count(*) FROM originals")).toEqual([0, 0]);
    for (const from of ["trash", "archive"]) expect(await home.json("restore", id)).toMatchObject({ from });
    expect(snapshot(home.path(".claude"))).toEqual(before);
    await home.cw("forget", id, "-y");
    await home.cw("index");
    expect(query(home, "SELECT count(*) FROM pieces UNION ALL SELECT count(*) FROM originals")).toEqual([0, 0]);
  });

  test("migrates with its tool calls after its agent has deleted it", async () => {
    using home = new TempHome();
    const { id } = claudeFamily(home);
    await home.cw("index");
    const said = await messages(home, id);
    rmSync(home.path(".claude"), { recursive: true });
    const moved = await home.json("migrate", id, home.mkdir("moved"));
    expect(moved).toMatchObject({ cwd: home.path("moved"), turns: 2 });
    expect(await messages(home, moved.id)).toEqual(said);
  });

  test("is rebuilt instead when that lacks its last turns, or is damaged", async () => {
    using home = new TempHome();
    const [outrun, damaged] = [home.session("claude", { steps: work(home) }), home.session("claude", "oil the till")];
    await home.cw("index");
    query(
      home,
      `UPDATE pieces SET data = substr(data, 1, 40) WHERE copy = (SELECT copy FROM sessions WHERE id = '${damaged.id}')`,
    );
    outrun.add({ user: "one more thing" });
    await found(home, "thing");
    rmSync(home.path(".claude"), { recursive: true });
    expect(await home.json("restore", outrun.id)).toMatchObject({ original: false, turns: 3 });
    expect(await home.json("restore", damaged.id)).toMatchObject({ original: false, turns: 1 });
    await home.cw("index");
    expect(await home.json("restore")).toEqual([]);
    expect(await home.json("restore", outrun.id, "--copy", "1")).toMatchObject({ original: true, turns: 2 });
  });

  test("in Gemini CLI has its project's marker again, and is not left to expire at once", async () => {
    using home = new TempHome();
    const project = ".gemini/tmp/tides";
    const header = { sessionId: ID, startTime: at(0), lastUpdated: at(0), kind: "main" };
    const prompt = { id: "1", timestamp: at(1), type: "user", content: [{ text: "chart the tides" }] };
    home.write(`${project}/.project_root`, home.mkdir("tides"));
    home.write(`${project}/tool-outputs/session-${ID}/1.txt`, "long output");
    home.write(`${project}/chats/${ID}/${OTHER_ID}.jsonl`, jsonl({ ...header, sessionId: OTHER_ID }, prompt));
    const path = home.write(`${project}/chats/session-2025-05-01T09-00-11111111.jsonl`, jsonl(header, prompt));
    const before = snapshot(home.path(".gemini"));
    await home.cw("index");
    rmSync(home.path(".gemini"), { recursive: true });
    home.write(`${project}/.project_root`, home.mkdir("other/tides"));
    expect((await home.cw("restore", ID)).stderr).toContain("now keeps");
    rmSync(home.path(".gemini"), { recursive: true });
    expect(await home.json("restore", ID)).toMatchObject({ original: true, cwd: home.path("tides") });
    const after = snapshot(home.path(".gemini"));
    expect({ ...after, [path]: after[path].slice(0, before[path].length) }).toEqual(before);
    expect(Date.parse(JSON.parse(after[path].slice(before[path].length)).$set.lastUpdated)).toBeGreaterThan(
      Date.now() - 60e3,
    );
  });
});

test.each(["claude", "codex"])(
  "a rebuilt %s session keeps its tokens, edits and output, restore after restore",
  async (tool) => {
    using home = new TempHome();
    const session = home.session(tool, { steps: work(home) });
    // A search archives the messages, and leaves the original to a later pass.
    const known = await knowledge(home);
    expect(known).toMatchObject({ edits: [session.id], middle: [session.id] });
    const texts = async () => (await messages(home, session.id)).map(({ text }) => text);
    const expected = await texts();
    for (const round of [1, 2]) {
      rmSync(session.path);
      const restored = await home.json("restore", session.id);
      expect(restored).toMatchObject({ original: false });
      expect(home.read(restored.path)).not.toContain("narwhal");
      expect(await knowledge(home)).toEqual(known);
      Object.assign(session, { path: restored.path });
      for (let turn = 0; turn < 12; turn++) {
        session.add({ user: `turn ${round}.${turn}` });
        expected.push(`turn ${round}.${turn}`);
      }
      session.add({ user: "taken back" }, { rewind: 1 }, { user: `after ${round}` });
      expected.push(`after ${round}`);
      expect(await texts()).toEqual(expected);
      expect(await home.json("restore")).toEqual([]);
    }
  },
);

test.each(["claude", "codex"])("a %s session that was emptied and then deleted comes back", async (tool) => {
  using home = new TempHome();
  const [restored, left] = [home.session(tool, "fix the cart"), home.session(tool, "oil the till")];
  await home.cw("index");
  for (const { path } of [restored, left]) writeFileSync(path, "");
  await home.cw("index");
  for (const { path } of [restored, left]) rmSync(path);
  expect(await home.json("restore")).toMatchObject([{ from: "archive" }, { from: "archive" }]);
  expect(await home.json("restore", restored.id)).toMatchObject({ id: restored.id, title: "fix the cart", turns: 1 });
  await home.cw("index");
  expect(await home.json("search", "till")).toMatchObject([{ id: left.id, kept: true }]);
});

test.each(["claude", "codex"])("a %s session with work in it and no typed prompt comes back", async (tool) => {
  using home = new TempHome();
  const steps = [{ run: "make", output: "ok" }, { reply: "All is quiet." }];
  const { id, path } = home.session(tool, { steps });
  await home.cw("index");
  rmSync(path);
  expect(await home.json("restore")).toMatchObject([{ id, turns: 0 }]);
  expect(home.read((await home.json("restore", id)).path)).toContain("All is quiet.");
});

test("a Codex session is rebuilt in the file that Codex's database knows, in a home that has moved", async () => {
  using home = new TempHome();
  using moved = new TempHome();
  const { id, path } = home.session("codex", "fix the cart");
  await home.cw("index");
  renameSync(home.path(".local"), moved.path(".local"));
  expect(await moved.json("restore", id)).toMatchObject({ original: false, path: path.replace(home.dir, moved.dir) });
});

test("a session that cannot come back is refused with the reason", async () => {
  using home = new TempHome();
  const parent = claudeFamily(home);
  const empty = home.session("claude", { steps: [{ injected: "house rules" }] });
  await home.cw("index");
  rmSync(dirname(parent.path), { recursive: true });
  expect(await home.json("restore")).toMatchObject([{ id: parent.id }]);
  expect((await home.cw("restore", "agent-a1")).stderr).toContain(`its parent is ${parent.id}`);
  expect((await home.cw("restore", empty.id)).stderr).toContain("nothing was said");
});

test("no copy is dropped while it holds something of its own, and each can be restored", async () => {
  using home = new TempHome();
  const versions = [
    ["alpha"],
    ["beta", "beta again"],
    ["gamma", "g2", "g3"],
    ["gamma", "g2", "g3 and on", "g4"],
    ["delta"],
  ];
  const start = Date.now() - 86400e3;
  for (const prompts of versions) {
    home.session("codex", { id: ID, start, steps: prompts.map((user) => ({ user })) });
    await home.cw("index");
  }
  expect(await home.json("restore")).toMatchObject([
    { title: "gamma", turns: 4, copy: 1 },
    { title: "beta", copy: 2 },
    { title: "alpha", copy: 3 },
  ]);
  expect(await home.json("restore", "2")).toMatchObject({ title: "(restored) beta" });
  expect(await home.json("restore", ID, "--copy", "3")).toMatchObject({ title: "(restored) alpha" });
  expect((await home.cw("restore", ID, "--copy", "4")).stderr).toContain("no previous copy 4");
});

test("a transcript that loses only an image keeps the original that has it", async () => {
  using home = new TempHome();
  const steps = work(home);
  const { id, path } = home.session("claude", { steps });
  await home.cw("index");
  home.write(path, home.read(path).replace(steps[0].image, ""));
  await home.cw("index");
  expect(await home.json("restore")).toEqual([]);
  expect(home.read((await home.json("restore", id)).path)).toContain(steps[0].image);
});

test.skipIf(onWindows)("an entry that cannot be read elsewhere in the store blocks no restore", async () => {
  using home = new TempHome();
  const { id, path } = home.session("claude", "fix the cart");
  await home.cw("index");
  rmSync(path);
  symlinkSync("loop", `${dirname(dirname(path))}/loop`);
  symlinkSync("loop.jsonl", `${dirname(path)}/loop.jsonl`);
  expect(await home.json("restore", id)).toMatchObject({ id, kept: false });
});
