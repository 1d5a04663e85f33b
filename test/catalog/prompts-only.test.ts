// Sessions that their agents deleted before cw saw them, of which a prompt history still has the prompts.
import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { appendFileSync, readFileSync, rmSync } from "node:fs";
import { messages, snapshot } from "../support/catalog";
import { TempHome } from "../support/home";
import { jsonl } from "../support/jsonl";
import { TerminalRun } from "../support/terminal";
import { connect } from "../ui/mcp/support";
import { api, serve } from "../ui/web/support";

const [ID, CODEX_ID] = ["7a110000-aaaa-4aaa-8aaa-000000000001", "c0de0000-aaaa-4aaa-8aaa-000000000002"];
const HISTORY = ".claude/history.jsonl";
const TIME = Date.UTC(2026, 0, 5);
const SECRET = `ghp_${"a1B2".repeat(9)}`;

function homeWithHistories() {
  const home = new TempHome();
  const line = (sessionId: string | undefined, display: string, pastedContents = {}) =>
    jsonl({ display, pastedContents, timestamp: TIME, project: home.dir, sessionId });
  const pastes = { 1: { content: `a short paste ${SECRET}` }, 2: { contentHash: "ab12" }, 3: { contentHash: "../x" } };
  home.write(".claude/paste-cache/ab12.txt", "a long paste");
  home.write(
    HISTORY,
    [
      line(undefined, "from an early version"),
      line(ID, "carve the gargoyle 石像"),
      line("only-commands", "/model opus"),
      "{torn\nnull\n",
      line(ID, "!ls"),
      line(ID, "see [Pasted text #1 +2 lines], [Pasted text #2] and [Pasted text #3]", pastes),
    ].join(""),
  );
  home.write(".codex/history.jsonl", jsonl({ session_id: CODEX_ID, ts: TIME / 1000, text: "paint the gargoyle" }));
  const type = (id: string, text: string) => appendFileSync(home.path(HISTORY), line(id, text));
  return Object.assign(home, { type });
}

test("they are searched and read, masked, and only a listing of hidden sessions looks for them", async () => {
  using home = homeWithHistories();
  const live = home.session("claude", "fix the roof");
  const before = snapshot(home.path(".claude"));
  const bare = await home.run(["--json"], { env: { CW_DEBUG: "1" } });
  expect([JSON.parse(bare.stdout), bare.stderr.includes("history.jsonl")]).toMatchObject([[{ id: live.id }], false]);
  expect((await home.cw("show", "7a11")).stdout).toMatch(/prompts only.*carve the gargoyle/s);
  expect((await messages(home, ID)).map(({ text }) => text)).toEqual([
    "carve the gargoyle 石像",
    "see a short paste [redacted], a long paste and [Pasted text #3]",
  ]);
  const marked = { hidden: "prompts-only", kept: false, path: null, updated: new Date(TIME).toISOString() };
  const both = [
    { ...marked, id: ID, tool: "claude", turns: 2, cwd: home.dir, root: home.path(".claude") },
    { ...marked, id: CODEX_ID, tool: "codex", turns: 1, title: "paint the gargoyle" },
  ];
  expect(await home.json("full", "--all")).toMatchObject([{ id: live.id }, ...both]);
  expect((await home.json("search", "gargoyle")).sort((a, b) => b.turns - a.turns)).toMatchObject(both);
  expect((await home.cw("search", "石像")).stdout).toContain("石像 [prompts only]\n");
  expect((await home.cw("show", "1")).stdout).toContain("a long paste");
  const again = await home.run(["--json"], { env: { CW_DEBUG: "1" } });
  expect([JSON.parse(again.stdout).length, again.stderr.includes("history.jsonl")]).toEqual([1, false]);
  expect(await home.json("stats")).toMatchObject({ sessions: 1 });
  expect([await home.json("restore"), snapshot(home.path(".claude"))]).toEqual([[], before]);
});

test("the picker, the page and MCP mark them", async () => {
  using home = homeWithHistories();
  await using web = await serve(home);
  const { rows } = await (await api(web, "sessions", { q: "石像" })).json();
  expect(rows).toMatchObject([{ marks: ["prompts-only"] }]);
  const { commands } = await (await api(web, "session", rows[0].address)).json();
  expect([commands.reopen, commands.handoffs[0].command]).toEqual([undefined, "cw 7a110000 claude"]);
  await using mcp = await connect(home);
  expect(await mcp.call("search-sessions", { query: "石像" })).toContain("| prompts only |");
  expect(await mcp.call("read-session", { id: ID })).toMatch(/prompts only.*a long paste/s);
  using picker = new TerminalRun(home, ["ui", "--all"]);
  expect(await picker.waitFor("[prompts only]")).not.toMatch(/kept|unrestorable/);
});

test("one cannot be resumed, but can be handed off, to its own agent too", async () => {
  using home = homeWithHistories();
  home.fakeProgram("claude");
  const refused = { code: 1, stderr: expect.stringContaining(`cw ${ID} claude starts a new session`) };
  for (const args of [
    [ID, "-y"],
    ["migrate", ID, home.mkdir("new")],
  ])
    expect(await home.cw(...args)).toMatchObject(refused);
  expect((await home.cw("restore", ID)).code).toBe(1);
  expect((await home.cw(ID, "claude")).code).toBe(0);
  const [started] = await home.json("sessions");
  expect(started).toMatchObject({ title: "(handoff) carve the gargoyle 石像", root: home.path(".claude") });
  expect(home.calls("claude")).toMatchObject([{ args: ["--resume", started.id] }]);
  expect(home.read(started.path)).toMatch(/a long paste.*replies are lost/s);
});

test("they give way to a transcript and to a kept copy, and never replace either", async () => {
  using home = homeWithHistories();
  await home.cw("index");
  const { path } = home.session("claude", {
    id: ID,
    steps: [{ user: "carve the gargoyle 石像" }, { reply: "Carved." }],
  });
  expect(await home.json("search", "石像", "--all")).toMatchObject([{ id: ID, hidden: null, kept: false }]);
  rmSync(path);
  home.type(ID, "one more 石像");
  expect(await home.json("search", "石像", "--all")).toMatchObject([{ id: ID, hidden: null, kept: true }]);
  expect(await home.json("full", "--all", "--tool", "claude")).toMatchObject([{ id: ID, kept: true }]);
  expect((await home.cw("show", ID)).stdout).toContain("Carved.");
});

test.each([
  ["a transcript", true],
  ["prompts alone", false],
])("%s that was deleted or forgotten through cw does not come back this way", async (_, hasTranscript) => {
  using home = homeWithHistories();
  await home.cw("index");
  if (hasTranscript) home.session("claude", { id: ID, steps: [{ user: "carve the gargoyle 石像" }] });
  const history = readFileSync(home.path(HISTORY));
  const found = async () => (await home.json("search", "石像", "--all")).length;
  await home.cw("delete", ID, "-y");
  expect([await found(), (await home.cw("show", ID)).code]).toEqual([0, 1]);
  await home.cw("restore", ID);
  expect(await found()).toBe(1);
  await home.cw("delete", ID, "-y");
  await home.cw("forget", ID, "-y");
  expect([await found(), readFileSync(home.path(HISTORY))]).toEqual([0, history]);
  expect(JSON.stringify([snapshot(home.path(".cache")), snapshot(home.path(".local"))])).not.toContain("carve");
});

test("the history is never kept as a session's original, since it holds other sessions", async () => {
  using home = homeWithHistories();
  expect(await home.json("index", "--wait")).toMatchObject({ sessions: 2, awaitingOriginals: 0 });
  using db = new Database(home.path(".local/share/cw/archive.db"));
  expect(db.query("SELECT * FROM pieces").all()).toEqual([]);
});

test("a history is followed as it grows, is rewritten, and goes", async () => {
  using home = homeWithHistories();
  expect(await home.json("index")).toMatchObject({ refreshed: 2 });
  appendFileSync(home.path(HISTORY), `{"sessionId":"${ID}","timestamp":${TIME},"display":"add a sp`);
  expect(await home.json("index")).toMatchObject({ refreshed: 0 });
  appendFileSync(home.path(HISTORY), 'out"}\n');
  expect(await home.json("search", "spout")).toMatchObject([{ id: ID, turns: 3 }]);
  home.write(HISTORY, home.read(HISTORY).replace(/^.*\n/, ""));
  expect(await home.json("index")).toMatchObject({ refreshed: 0 });
  expect((await home.cw("show", ID, "--no-redact")).stdout).toContain(SECRET);
  rmSync(home.path(HISTORY));
  expect(await home.json("search", "spout")).toMatchObject([{ id: ID, hidden: "prompts-only" }]);
  expect((await home.cw("show", ID)).stdout).toContain("add a spout");
});
