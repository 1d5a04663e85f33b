import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { appendFileSync } from "node:fs";
import { briefing } from "../../../src/features/context/briefing/briefing";
import { connect } from "../../ui/mcp/support";
import { JudgeHome, NOTE } from "../knowledge/judge/support";
import { SECRET } from "./hooks/support";

function project() {
  const home = new JudgeHome();
  const cwd = home.repository("app");
  const printed = async (...args: string[]) => (await home.run(args, { cwd })).stdout;
  const say = (tool, ...steps) => home.session(tool, { cwd, steps });
  /** After the upkeep, the hook reads the archive and cw context the stores, and the two must agree. */
  const told = async () => {
    const fromStores = await printed("context");
    await home.cw("hooks", "run", "upkeep");
    expect(await printed("hooks", "run", "start")).toBe(fromStores);
    return fromStores;
  };
  return Object.assign(home, { cwd, printed, say, told });
}

test("every way of telling an agent gives the same facts, in one fence", async () => {
  using home = project();
  const todos = { "port the lexer": "completed", [`rotate ${SECRET}`]: "pending", "port the tests": "in_progress" };
  const { id } = home.say("claude", { user: "port the parser" }, { todos });
  home.judge((prompt) => (prompt.includes("## Done") ? "## Done\n- Lexer moved\n## Why\n## Open" : "1: Half ported."));
  await home.cw("summarize", id);
  await home.note({ id });
  await home.cw("pin", id);
  await home.cw("memory", "save", "--cwd", home.cwd, "Deploy from stable");

  const text = (await home.told()).trimEnd();
  expect(text).toContain(
    "port the parser\n  status: pinned by the user; the last turn is unfinished\n" +
      "  to do: rotate [redacted]; port the tests\n  summary: Half ported.\n",
  );
  expect(text).toMatch(/^# Earlier work in app\n.*```text\n.*Deploy from stable.*Lexer moved.*\n```\nFor more/s);
  expect(text.match(/^```/gm)).toHaveLength(2);

  await using mcp = await connect(home, home.cwd);
  home.fakeProgram("claude");
  await home.printed("claude");
  const launched = home.calls("claude").at(-1).args[1];
  for (const other of [
    await home.printed("load"),
    await mcp.call("project-context"),
    mcp.client.getInstructions(),
    launched,
  ])
    expect(other).toContain(text);
  expect(await home.printed("load", "--session", id)).not.toContain("Deploy from stable");
});

test("a thread is given once, with the to-dos that it brought, until a later list replaces them", async () => {
  using home = project();
  const first = home.say("claude", { user: "port the parser" }, { todos: { "port the tests": "pending" } });
  const opening = { user: `Continue the work from this claude session (${first.id}).` };
  const second = home.say("codex", opening, { reply: "On it." });
  const text = await home.told();
  expect(text.match(/ \| (?:claude|codex) \| /g)).toEqual([" | codex | "]);
  expect(text).toMatch(/port the parser\n {2}status: came from claude\n {2}to do, as claude left it: port the tests/);

  const onward = { user: `Continue the work from this codex session (${second.id}).` };
  home.say("claude", onward, { todos: { "port the tests": "completed" } }, { reply: "All done." });
  expect(await home.told()).toMatch(/^(?!.*to do).*came from claude, then codex/s);
});

test("an old pin leads, pins leave room for the newest work, and a hidden session is left out", async () => {
  using home = project();
  const ids = Array.from({ length: 9 }, (_, at) => home.say("claude", { user: `fix lock${at}` }).id);
  await home.cw("pin", ...ids.slice(0, 3));
  await home.cw("hide", ids[8]);
  expect((await home.told()).match(/(?<=\| fix lock)\d/g).join("")).toBe("21765");
});

test("a turn that is appended changes the status, and dates the summary", async () => {
  using home = project();
  const session = home.say(
    "claude",
    { user: "port the parser" },
    { todos: { "add a test": "pending" } },
    { reply: "Soon." },
  );
  home.judge("1: Half ported.");
  await home.cw("summarize", session.id);
  expect(await home.told()).not.toContain("status:");
  const append = (record: object) =>
    appendFileSync(session.path, `${JSON.stringify({ timestamp: new Date(Date.now() - 600e3), ...record })}\n`);
  append({ type: "user", message: { role: "user", content: "now the printer" } });
  expect(await home.told()).toMatch(/has no answer\n {2}to do: add a test\n {2}summary, before the latest turns: Half/);
  const content = [{ type: "text", text: "API Error: 429 rate limit" }];
  append({ type: "assistant", isApiErrorMessage: true, message: { role: "assistant", content } });
  expect(await home.told()).toContain("status: stopped at a rate limit");
});

test("a secret that an earlier cw let into a name, a summary or a memory is masked, as is one in a path", async () => {
  using home = project();
  const { id } = home.session("claude", { cwd: home.mkdir(`app/${SECRET}`), steps: [{ user: "port the parser" }] });
  await home.cw("memory", "save", "--cwd", home.cwd, "Deploy from stable");
  await home.cw("hooks", "run", "upkeep");
  using archive = new Database(home.path(".local/share/cw/archive.db"));
  using memories = new Database(home.path(".local/share/cw/memory.db"));
  const { key } = archive.query("SELECT key FROM sessions WHERE id = ?").get(id);
  memories.run("UPDATE memories SET text = ?", [`Deploy with ${SECRET}`]);
  home.write(".local/share/cw/names.json", JSON.stringify({ version: 1, names: { [key]: `named ${SECRET}` } }));
  const summaries = { [key]: { text: `used ${SECRET}`, covers: 0 } };
  home.write(".local/share/cw/summaries.json", JSON.stringify({ version: 1, summaries }));
  expect((await home.told()).match(/\w+.\[redacted\]/g)).toEqual(
    ["app/", "named ", "used ", "with "].map((word) => `${word}[redacted]`),
  );
});

test("cw forget names a kept bundle that has the session in its briefing alone", async () => {
  using home = new JudgeHome();
  const cwd = home.mkdir("plain");
  const [older] = ["private work", "later work"].map((user) => home.session("claude", { cwd, steps: [{ user }] }));
  await home.cw("load", cwd, "--limit", "1", "--write");
  expect(home.read("plain/.crossweave/context.md")).toContain("private work");
  const { stdout, stderr } = await home.cw("forget", older.id, "-y");
  expect(stdout + stderr).toContain("context.md");
});

test("it never passes its budget, keeps its fence whole, and gives each part a share", async () => {
  using home = project();
  home.judge(`${NOTE}\n${"- 很长的一行 ``` \n".repeat(2000)}`);
  for (let at = 0; at < 5; at++) home.longSession(`task ${at} ${"长".repeat(60)}`, { cwd: home.cwd });
  await home.cw("note", "--all", "-y");
  for (const text of ["`".repeat(300), "Deploy from stable"])
    await home.cw("memory", "save", "--cwd", home.cwd, `so ${text}`);
  await home.cw("index");
  for (const bytes of [100, 500, 900, 1800, 4000, 9000]) {
    const { text } = briefing(home.host, home.cwd, { bytes, vault: home.vault });
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(bytes);
    if (bytes > 500) expect(text).toMatch(/^(`{3,})text\n.*\n\1\nFor more/ms);
    if (bytes >= 4000) expect(text).toMatch(/task 4.*Deploy from stable.*Fixed the lock/s);
  }
});
