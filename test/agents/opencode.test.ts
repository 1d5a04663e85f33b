import { expect, test } from "bun:test";
import { OpenCodeStore, writeOpenCodeStore } from "../../bench/opencode-store";
import { TempHome } from "../support/home";
import { argsOf, at, said } from "./fixtures/stores";

const ID = "ses_hive00001";
const STORAGE = ".local/share/opencode/storage";
const time = (minute: number) => Date.parse(at(minute));

function add(store: OpenCodeStore, home: TempHome, table, more = {}, reply = "Counted.", minute = 1) {
  const session = store.addSession({
    id: ID,
    table,
    directory: home.mkdir("hive"),
    title: "Bees",
    time: time(0),
    ...more,
  });
  const commands = [{ command: "wc -l bees", output: "40000" }];
  store.addTurn(session, { prompt: '"count the \\"bees\\""', reply, time: time(minute), commands });
  return session;
}

function writeOlderFiles(home: TempHome) {
  const json = (path: string, value: object) => home.write(`${STORAGE}/${path}.json`, JSON.stringify(value));
  return [
    json(`session/p/${ID}`, { id: ID, directory: home.mkdir("hive"), title: "Old bees" }),
    json(`message/${ID}/msg_1`, { role: "user", time: { created: time(0) } }),
    json("part/msg_1/prt_1", { type: "text", text: "smoke the hive" }),
  ];
}

const fakeOpenCode = (home: TempHome, version: string) =>
  home.fakeProgram("opencode", `if (process.argv.includes("--version")) console.log("${version}");`);

test.each(["session", "session_v2"])("%s: turns, tools, subagents and undone prompts", async (table) => {
  using home = new TempHome();
  using store = new OpenCodeStore(home.dir);
  const session = add(store, home, table);
  const messageID = store.addTurn(session, { prompt: "a wrong turn", reply: "Wrong.", time: time(2) });
  expect(await home.json("full")).toMatchObject([{ turns: 2 }]);
  store.db.run(`UPDATE ${table} SET revert = ?`, [JSON.stringify({ messageID })]);
  add(store, home, table, { id: "ses_child", parent: ID }, "Drones.", 0);
  expect(await said(home, ID)).toEqual([
    'user: count the "bees"',
    "call: wc -l bees",
    "result: 40000",
    "assistant: Counted.",
  ]);
  expect(await home.json("full", "--all")).toMatchObject([
    { id: ID, title: "Bees", cwd: home.path("hive") },
    { id: "ses_child", hidden: "subagent", parent: ID },
  ]);
  expect(await home.json("search", "drones")).toMatchObject([{ id: ID }]);
});

test.each([
  [1, "From two."],
  [2, "From one."],
])("of three copies the latest is read: 1.x's at minute %d", async (minute, lastWords) => {
  using home = new TempHome();
  using store = new OpenCodeStore(home.dir);
  writeOlderFiles(home);
  add(store, home, "session", {}, "From one.", minute);
  add(store, home, "session_v2", {}, "From two.", 1);
  await home.cw("rename", ID, "Census");
  expect(await home.json("full")).toMatchObject([{ lastWords, title: "Census", updated: at(minute) }]);
});

test("a session that 2.x copied and then deleted is gone, until 1.x uses it again", async () => {
  using home = new TempHome();
  using store = new OpenCodeStore(home.dir);
  const session = add(store, home, "session");
  store.db.run("CREATE TABLE kv (key, value, time_created)");
  store.db.run(`INSERT INTO kv VALUES ('migration.v1-v2', '{"phase":"completed"}', ${time(5)})`);
  expect(await home.json("full")).toEqual([]);
  store.addTurn(session, { prompt: "again", reply: "Again.", time: time(6) });
  expect(await home.json("full")).toMatchObject([{ id: ID }]);
});

test("the JSON layout is read, renamed, deleted and restored with no program", async () => {
  using home = new TempHome();
  const files = writeOlderFiles(home);
  await home.cw("rename", ID, "Smoker");
  expect(await home.json("full")).toMatchObject([{ title: "Smoker", firstPrompt: "smoke the hive" }]);
  const texts = files.map((path) => home.read(path));
  await home.cw("delete", ID, "-y");
  expect(files.filter((path) => home.exists(path))).toEqual([]);
  await home.cw("restore", ID);
  expect(files.map((path) => home.read(path))).toEqual(texts);
});

test("only the session that changed is indexed again, even in mid-turn", async () => {
  using home = new TempHome();
  const sessions = writeOpenCodeStore(home.dir, 2 << 20);
  expect(await home.json("index")).toMatchObject({ refreshed: sessions.length });
  using store = new OpenCodeStore(home.dir);
  store.addMessage(sessions[1], "assistant", [{ type: "text", text: "A late swarm." }], Date.now());
  expect(await home.json("index")).toMatchObject({ refreshed: 1 });
  expect(await home.json("search", "late swarm")).toMatchObject([{ id: sessions[1].id, match: "exact" }]);
});

test("a damaged database costs one warning and fails doctor", async () => {
  using home = new TempHome();
  home.session("claude", "still listed");
  home.write(".local/share/opencode/opencode.db", "not a database ".repeat(500));
  const { stdout, stderr, code } = await home.cw("full", "--json");
  expect({ code, rows: JSON.parse(stdout).length }).toEqual({ code: 0, rows: 1 });
  expect(stderr.trim().split("\n")).toEqual([expect.stringContaining("opencode.db")]);
  expect((await home.cw("doctor")).code).toBe(1);
});

test("a session is resumed only by a version that has it, and 1.x is given its prompt first", async () => {
  using home = new TempHome();
  using store = new OpenCodeStore(home.dir);
  add(store, home, "session");
  add(store, home, "session_v2", { id: "ses_newer0002" });
  fakeOpenCode(home, "opencode v2.2.5");
  expect((await home.cw(ID)).stderr).toContain("only OpenCode 1.x has this session");
  expect((await argsOf(home, "opencode", "newer0002", "go on")).at(-1)).toEqual([
    "-s",
    "ses_newer0002",
    "--prompt=go on",
  ]);
  expect((await home.cw("opencode", "-m", "a/b")).code).toBe(2);
  fakeOpenCode(home, "1.19.5");
  expect((await argsOf(home, "opencode", ID, "go on")).slice(1)).toEqual([
    ["run", "-s", ID, "go on"],
    ["-s", ID],
  ]);
});

test("nothing is deleted when the export fails, or when the other version would keep a copy", async () => {
  using home = new TempHome();
  using store = new OpenCodeStore(home.dir);
  add(store, home, "session");
  fakeOpenCode(home, "1.19.5");
  expect((await home.cw("delete", ID, "-y")).stderr).toContain("opencode export failed");
  add(store, home, "session_v2");
  expect((await home.cw("delete", ID, "-y")).stderr).toContain("OpenCode 2.x has a copy");
  expect(home.calls("opencode").filter(({ args }) => args.includes("delete"))).toEqual([]);
  expect(await home.json("full")).toMatchObject([{ id: ID }]);
});

test.each([
  ["by prompt", "Read it.", "Reading the export", "(handoff) Reading the export"],
  ["by prompt, titled after its opening", "Read it.", "Continue Claude session", "(handoff) plan the kite"],
  ["written by cw and renamed", "cw carried it over: the messages below", "My kite", "My kite"],
])("the title of a handoff %s", async (_, rest, title, shown) => {
  using home = new TempHome();
  using store = new OpenCodeStore(home.dir);
  const source = home.session("claude", "plan the kite");
  const session = store.addSession({ id: ID, table: "session", directory: home.dir, title, time: time(0) });
  const prompt = `Continue the work from this claude session (${source.id}). ${rest}`;
  store.addTurn(session, { prompt, reply: "Read.", time: time(1) });
  expect(await home.json("full", "--tool", "opencode")).toMatchObject([{ title: shown }]);
});

test("a delete that fails leaves nothing in the trash, even when the session's directory is gone", async () => {
  using home = new TempHome();
  using store = new OpenCodeStore(home.dir);
  add(store, home, "session", { directory: home.path("gone") });
  const exported = JSON.stringify({ info: { id: ID } });
  home.fakeProgram("opencode", `console.log(process.argv[2] === "export" ? '${exported}' : "1.19.5")`);
  expect((await home.cw("delete", ID, "-y")).stderr).toContain("opencode delete failed");
  expect(await home.json("restore")).toEqual([]);
});
