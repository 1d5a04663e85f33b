import { expect, test } from "bun:test";
import { dirname } from "node:path";
import { gemini } from "../../src/agents/adapters/gemini";
import { TempHome } from "../support/home";
import { jsonl } from "../support/jsonl";
import { append, argsOf, at, handOff, ID, OTHER_ID, records, said } from "./fixtures/stores";

const CHATS = ".gemini/tmp/tides/chats";
const LOG = `${CHATS}/session-2025-05-01T09-00-11111111.jsonl`;
const HEADER = { sessionId: ID, projectHash: "x", startTime: at(0), lastUpdated: at(0), kind: "main" };
const user = (id: string, text: string) => ({ id, timestamp: at(1), type: "user", content: [{ text }] });
const reply = (id: string, content: string, more = {}) => ({ id, timestamp: at(2), type: "gemini", content, ...more });
const TALK = [
  user("0", "<session_context>\nrules\n</session_context>"),
  user("1", "chart the tides"),
  reply("2", "Charted."),
];

function write(home: TempHome, entries: object[] = TALK) {
  home.write(".gemini/tmp/tides/.project_root", home.mkdir("tides"));
  return home.write(LOG, jsonl(HEADER, ...entries));
}

const call = { id: "c1", name: "run_shell_command", args: { command: "make tides" }, description: "the manual" };
const result = [{ functionResponse: { id: "c1", response: { output: "Output: no rule\nExit Code: 2" } } }];
const EVENTFUL = [
  ...TALK,
  user("3", "build it"),
  reply("4", "Building."),
  reply("4", "Building.", { toolCalls: [{ ...call, status: "scheduled" }] }),
  reply("4", "Building.", { toolCalls: [{ ...call, status: "success", result }] }),
  { id: "5", timestamp: at(2), type: "user", content: result },
  user("6", "<state_snapshot>so far</state_snapshot>"),
  reply("7", "Got it. Thanks for the additional context!"),
  user("8", "build it"),
  { $patch: { removeIds: ["1", "2", "3", "4", "5"] } },
  user("9", "a wrong turn"),
  reply("10", "Wrong."),
  { $rewindTo: "9" },
  { ...user("11", "see @a.md and its text"), displayContent: [{ text: "see @a.md" }] },
];
const HISTORY = [
  "user: chart the tides",
  "assistant: Charted.",
  "user: build it",
  "assistant: Building.",
  "call: make tides",
  "result (failed): Output: no rule\nExit Code: 2",
  "recap: <state_snapshot>so far</state_snapshot>",
  "user: see @a.md",
];

test("rewritten messages, a compaction and a rewind read as what happened, once", async () => {
  using home = new TempHome();
  write(home, EVENTFUL);
  expect(await said(home, ID)).toEqual(HISTORY);
  expect(await home.json("full")).toMatchObject([{ id: ID, cwd: home.path("tides"), turns: 3 }]);
});

test("a log that is indexed after each record reads the same", async () => {
  using home = new TempHome();
  write(home, []);
  for (const record of EVENTFUL) {
    append(home, LOG, [record]);
    await home.cw("index");
  }
  expect(await said(home, ID)).toEqual(HISTORY);
});

test("an id's leftover files are one session, and are deleted with it", async () => {
  using home = new TempHome();
  const leftovers = [
    home.write(".gemini/tmp/abc/chats/session-old-11111111.json", JSON.stringify({ ...HEADER, messages: [] })),
    write(home),
    home.write(`${CHATS}/session-later-11111111.jsonl`, jsonl(HEADER)),
    home.write(`${CHATS}/session-later-1-11111111.jsonl`, jsonl(reply("x", "A scrap."))),
    home.write(`${CHATS}/${ID}/${OTHER_ID}.jsonl`, jsonl({ sessionId: OTHER_ID }, user("1", "look closer"))),
  ];
  expect(await home.json("full", "--all")).toMatchObject([
    { id: ID, turns: 1 },
    { id: OTHER_ID, parent: ID, hidden: "subagent", cwd: home.path("tides") },
  ]);
  await home.cw("delete", ID, "-y");
  expect(leftovers.filter((path) => home.exists(path))).toEqual([]);
});

test("the older layout's directory is found from its hash, and its sessions rename and migrate", async () => {
  using home = new TempHome();
  const cwd = home.mkdir("tides");
  const toolCalls = [{ id: "c", name: "read_file", args: { absolute_path: home.path("tides/src/a.c") } }];
  const document = JSON.stringify({ ...HEADER, messages: [...TALK, reply("3", "", { toolCalls })] }, null, 2);
  home.write(`.gemini/tmp/${Bun.SHA256.hash(cwd, "hex")}/chats/session-old-11111111.json`, `\ufeff${document}`);
  await home.cw("rename", ID, "Tide tables");
  expect(await home.json("full")).toMatchObject([{ id: ID, cwd, title: "Tide tables" }]);
  expect(await home.json("migrate", ID, home.mkdir("sea"))).toMatchObject({ cwd: home.path("sea"), turns: 1 });
});

test("a handoff takes no other project's folder, and keeps a prompt that looks like a command", async () => {
  using home = new TempHome();
  write(home);
  const cwd = home.mkdir("elsewhere/Tides");
  const source = home.session("claude", {
    cwd,
    steps: [{ user: "hello" }, { reply: "Hi." }, { user: "/etc/hosts is broken" }, { reply: "Fixed." }],
  });
  home.fakeProgram("gemini");
  await home.cw(source.id, "gemini");
  const [{ path }] = await home.json("full", "--tool", "gemini");
  expect(dirname(path)).toBe(home.path(".gemini/tmp/tides-1/chats"));
  expect(records(home, path).filter(({ content }) => /^\s*\//.test(content?.[0].text))).toEqual([]);
  expect(dirname((await handOff(home, "gemini", cwd)).path)).toBe(dirname(path));
});

test("a migrated session is dated now, so that Gemini does not delete it as old", async () => {
  using home = new TempHome();
  write(home, [...TALK, { $set: { lastUpdated: at(3), sessionId: ID } }]);
  const { id, path } = await home.json("migrate", ID, home.mkdir("sea"));
  const { $set } = records(home, path).at(-1);
  expect($set.sessionId).toBe(id);
  expect($set.lastUpdated > at(3)).toBe(true);
});

test("prompts become flag values, and one for a resumed session is run before the screen opens", async () => {
  using home = new TempHome();
  write(home);
  home.fakeProgram("gemini");
  expect(await argsOf(home, "gemini", "gemini", "- go on", "-p", "-y", "--add-dir", "x", "-o", "json")).toEqual([
    ["-y", "-o", "json", "--include-directories=x", "--prompt=- go on"],
  ]);
  expect(await argsOf(home, "gemini", "gemini", "mcp", "add", "a b")).toEqual([["mcp", "add", "a b"]]);
  expect(await argsOf(home, "gemini", ID, "go on")).toEqual([
    ["--resume", ID, "--prompt=go on"],
    ["--resume", ID],
  ]);
});

test.each([
  ["{}", 30],
  ['{"general": {"sessionRetention": {"maxAge": "2w"}}} // weeks', 14],
  ['{"general": {"sessionRetention": {"enabled": false}}}', Number.POSITIVE_INFINITY],
])("the settings %s keep sessions for %d days", (settings, days) => {
  using home = new TempHome();
  expect(gemini.retentionDays?.(dirname(home.write(".gemini/settings.json", settings)))).toBe(days);
});
