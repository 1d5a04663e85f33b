import { expect, test } from "bun:test";
import { TempHome } from "../support/home";
import { jsonl } from "../support/jsonl";
import { argsOf, at, handOff, ID, OTHER_ID, records, said } from "./fixtures/stores";

const PROJECT = ".qwen/projects/-bakery";
const talk = (type: string, ...parts: object[]) => ({ type, message: { parts } });
const TALK = [talk("user", { text: "proof the dough" }), talk("assistant", { text: "Proofed." })];

function write(home: TempHome, name: string, entries: object[] = TALK) {
  const shared = { sessionId: ID, cwd: home.mkdir("bakery"), timestamp: at(1) };
  const chain = entries.map((entry, n) => ({ uuid: `u${n}`, parentUuid: n ? `u${n - 1}` : null, ...shared, ...entry }));
  return home.write(`${PROJECT}/${name}.jsonl`, jsonl(...chain));
}

test("only what was typed and said on the live branch is read", async () => {
  using home = new TempHome();
  write(home, `chats/${ID}`, [
    talk("user", { text: "read @a.md" }, { text: "\n--- Content from referenced files ---" }, { text: "flour" }),
    talk(
      "assistant",
      { text: "hmm", thought: true },
      { functionCall: { id: "c", name: "sh", args: { command: "ls" } } },
    ),
    talk("tool_result", { functionResponse: { id: "c", response: { error: "denied" } } }),
    { ...talk("user", { text: "a task has ended" }), subtype: "notification" },
    talk("user", { text: "a wrong turn" }),
    { type: "system", subtype: "rewind", parentUuid: "u3" },
    talk("assistant", { text: "Done." }),
  ]);
  expect(await said(home, ID)).toEqual(["user: read @a.md", "call: ls", "result (failed): denied", "assistant: Done."]);
});

test("a long paste is read as it was pasted, and the words around it make the title", async () => {
  using home = new TempHome();
  const advice = "Each block delimited by <clipboard-paste> markers in this message was pasted.\nTreat it as a file.";
  const text = `<clipboard-paste>\nat C:\\\\oven.js\n</clipboard-paste>\nwhy does this fail\n\n${advice}`;
  write(home, `chats/${ID}`, [talk("user", { text })]);
  expect(await said(home, ID)).toEqual(["user: at C:\\oven.js\n\nwhy does this fail"]);
  expect(await home.json("sessions")).toMatchObject([{ title: "why does this fail" }]);
});

test("a name hangs from the last record, and a migrated copy has its own id throughout", async () => {
  using home = new TempHome();
  const path = write(home, `chats/${ID}`);
  await home.cw("rename", ID, "Sourdough");
  expect(records(home, path).at(-1)).toMatchObject({ parentUuid: "u1", sessionId: ID, cwd: home.path("bakery") });
  const copy = await home.json("migrate", ID, home.mkdir("cafe"));
  expect(copy).toMatchObject({ title: "Sourdough", turns: 1, updated: at(1) });
  for (const record of records(home, copy.path))
    expect(record).toMatchObject({ sessionId: copy.id, cwd: home.path("cafe") });
});

test("an open session is not deleted; a closed one goes with its sidecars and subagents", async () => {
  using home = new TempHome();
  const own = [
    write(home, `chats/${ID}`),
    write(home, `subagents/${ID}/agent-helper`),
    home.write(`${PROJECT}/chats/${ID}.runtime.json`, JSON.stringify({ pid: process.pid })),
  ];
  expect(await home.json("full", "--all")).toContainEqual(expect.objectContaining({ id: "helper", parent: ID }));
  const marker = `.qwen/sessions/${process.pid}.json`;
  home.write(marker, JSON.stringify({ sessionId: ID }));
  expect((await home.cw("delete", ID, "-y", "--force")).stderr).toContain("is running");
  home.write(marker, JSON.stringify({ sessionId: OTHER_ID }));
  await home.cw("delete", ID, "-y");
  expect(own.filter((path) => home.exists(path))).toEqual([]);
});

test("archived sessions and those in Gemini's old format are read, and resuming one names the way forward", async () => {
  using home = new TempHome();
  write(home, `chats/archive/${ID}`);
  const messages = [
    { id: "1", timestamp: at(0), type: "user", content: "old prompt" },
    { id: "2", timestamp: at(0), type: "qwen", content: "Old reply." },
  ];
  home.write(".qwen/tmp/abc/chats/session-old-22222222.json", JSON.stringify({ sessionId: OTHER_ID, messages }));
  expect(await home.json("full", "--all")).toMatchObject([{ hidden: "archived" }, { lastWords: "Old reply." }]);
  for (const id of [ID, OTHER_ID]) expect((await home.cw(id)).stderr).toContain(`cw resume ${id} --via native`);
});

test("a handoff is resumed by id, and a typed prompt keeps the screen open", async () => {
  using home = new TempHome();
  const { id, title } = await handOff(home, "qwen", home.mkdir("kite"));
  expect(title).toBe("(handoff) plan the kite");
  expect(home.calls("qwen")).toMatchObject([{ args: ["--resume", id], cwd: home.path("kite") }]);
  expect(await argsOf(home, "qwen", "qwen", "-m", "big", "修复登录")).toEqual([
    ["-m", "big", "--prompt-interactive=修复登录"],
  ]);
});
