import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { dirname } from "node:path";
import { TempHome } from "../support/home";
import { jsonl } from "../support/jsonl";
import { argsOf, at, handOff, ID, OTHER_ID, records, said } from "./fixtures/stores";

const FOLDER = `.copilot/session-state/${ID}`;
const event = (type: string, data: object, more = {}) => ({ type, data, timestamp: at(1), ...more });
const TALK = [event("user.message", { content: "mend the fence" }), event("assistant.message", { content: "Mended." })];

function write(home: TempHome, events: object[] = TALK, name = "|-\n  mend the fence:\n  all of it") {
  const cwd = home.mkdir("farm");
  home.write(`${FOLDER}/workspace.yaml`, `id: ${ID}\ncwd: ${cwd}\nname: ${name}\nuser_named: false\n`);
  const start = event("session.start", { sessionId: ID, context: { cwd, gitRoot: cwd } });
  return home.write(`${FOLDER}/events.jsonl`, jsonl(start, ...events));
}

test("a subagent's work is searched but is no turn, and injected text is neither", async () => {
  using home = new TempHome();
  write(home, [
    event("system.message", { content: "house rules" }),
    ...TALK,
    event("user.message", { content: "house rules for a skill", source: "skill-x" }),
    event("user.message", { content: "count the posts" }, { agentId: "a" }),
    event("assistant.message", { content: "Forty posts." }, { agentId: "a" }),
  ]);
  home.write(`.copilot/session-state/${OTHER_ID}/workspace.yaml`, `id: ${OTHER_ID}\n`);
  expect(await home.json("full")).toMatchObject([
    { title: "mend the fence: all of it", turns: 1, lastWords: "Mended." },
  ]);
  expect(await home.json("search", "forty posts")).toMatchObject([{ id: ID }]);
  expect(await home.json("search", "house rules")).toEqual([]);
});

test.each(["0123", "a: b # c", "true"])("the name %s survives YAML", async (title) => {
  using home = new TempHome();
  write(home);
  await home.json("full");
  await home.cw("rename", ID, title);
  expect(Bun.YAML.parse(home.read(`${FOLDER}/workspace.yaml`))).toMatchObject({
    id: ID,
    name: title,
    user_named: true,
  });
  expect(await home.json("full")).toMatchObject([{ title, updated: at(1) }]);
});

test("a broken workspace.yaml costs only the name", async () => {
  using home = new TempHome();
  write(home, TALK, "[unclosed");
  expect(await home.json("full")).toMatchObject([{ title: "mend the fence", cwd: home.path("farm") }]);
});

test("an open session is not deleted, and its migrated copy is not locked", async () => {
  using home = new TempHome();
  write(home);
  home.write(`${FOLDER}/inuse.${process.pid}.lock`, "");
  home.write(`${FOLDER}/plan.md`, "posts first");
  expect((await home.cw("delete", ID, "-y", "--force")).stderr).toContain("is running");
  const cwd = home.mkdir("ranch");
  const copy = await home.json("migrate", ID, cwd);
  expect(readdirSync(dirname(copy.path)).sort()).toEqual(["events.jsonl", "plan.md", "workspace.yaml"]);
  expect(records(home, copy.path)[0].data).toEqual({ sessionId: copy.id, context: { cwd, gitRoot: cwd } });
});

test("both older layouts are read, and resuming one names the way forward", async () => {
  using home = new TempHome();
  home.write(`${FOLDER}.jsonl`, jsonl(...TALK));
  const chatMessages = [
    { role: "user", content: "<current_datetime>noon</current_datetime>\nfeed the hens" },
    { role: "assistant", content: "Fed." },
  ];
  home.write(`.copilot/history-session-state/session_${OTHER_ID}_1.json`, JSON.stringify({ chatMessages }));
  expect(await said(home, ID)).toEqual(["user: mend the fence", "assistant: Mended."]);
  expect(await said(home, OTHER_ID)).toEqual(["user: feed the hens", "assistant: Fed."]);
  expect((await home.cw(ID)).stderr).toContain("--via native");
});

test("a handoff is resumed by id, and the flags become Copilot's own", async () => {
  using home = new TempHome();
  const { id, title } = await handOff(home, "copilot", home.mkdir("kite"));
  expect(title).toBe("(handoff) plan the kite");
  expect(home.calls("copilot")).toMatchObject([{ args: [`--resume=${id}`] }]);
  expect(await argsOf(home, "copilot", "copilot", "-c", "-y", "-m", "big", "-p", "go")).toEqual([
    ["-s", "--continue", "--model", "big", "--yolo", "--prompt=go"],
  ]);
});
