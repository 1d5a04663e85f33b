import { expect, test } from "bun:test";
import { renameSync } from "node:fs";
import { found, listed, messages } from "../support/catalog";
import { TempHome } from "../support/home";

const timestamp = new Date(Date.now() - 7200e3).toISOString();
const user = (content: unknown, fields = {}) => ({
  type: "user",
  message: { role: "user", content },
  timestamp,
  cwd: "/p",
  ...fields,
});
const reply = (text: string, fields = {}) => ({
  type: "assistant",
  message: { content: [{ type: "text", text }] },
  timestamp,
  ...fields,
});

test("only what a person typed is a turn", async () => {
  using home = new TempHome();
  home.session("claude").addRecords([
    user("<command-name>/model</command-name>"),
    user("<local-command-stdout>Set</local-command-stdout>"),
    user(
      "<command-message>notes</command-message>\n<command-name>/notes</command-name>\n<command-args>2.4</command-args>",
    ),
    user("expanded template", { isMeta: true }),
    user("<bash-input>git status</bash-input>"),
    user([{ type: "text", text: "[Request interrupted by user]" }]),
    user("a task finished", { origin: { kind: "task-notification" } }),
    {
      type: "attachment",
      attachment: { type: "queued_command", prompt: "also lint", origin: { kind: "human" } },
      timestamp,
    },
    { type: "attachment", attachment: { type: "skill_listing", content: "skill text" } },
    { type: "api-request-blob", message: { role: "user", content: "blob copy" } },
  ]);
  expect(await listed(home)).toMatchObject([{ turns: 2, title: "/notes 2.4", lastPrompt: "also lint" }]);
  for (const text of ["expanded template", "skill text", "blob copy"]) expect(await found(home, text)).toEqual([]);
  expect(await found(home, "git status")).toHaveLength(1);
});

test("the user's last name beats the sidecar, which beats the generated title, and none changes the age", async () => {
  using home = new TempHome();
  const session = home.session("claude", "fix the cart");
  const [{ updated }] = await listed(home);
  session.clock = Date.now();
  session.addRecords([{ type: "ai-title", aiTitle: "Cart bug" }]);
  expect(await listed(home)).toMatchObject([{ title: "Cart bug" }]);
  home.write(session.path.replace(".jsonl", "/custom-title.json"), '{"customTitle":"From sidecar"}');
  expect(await listed(home)).toMatchObject([{ title: "From sidecar" }]);
  session.add({ title: "First name" }, { title: "Last name" });
  session.addRecords([{ type: "ai-title", aiTitle: "Later guess" }]);
  expect(await listed(home)).toMatchObject([{ title: "Last name", updated }]);
});

test("a /clear leftover and a wordless file are hidden; a session of tool calls alone is not", async () => {
  using home = new TempHome();
  home
    .session("claude", { id: "cleared", steps: [{ title: "Old name" }] })
    .addRecords([user("<command-name>/clear</command-name>")]);
  home.session("claude", { id: "wordless" }).addRecords([{ type: "system", subtype: "local_command", cwd: "/p" }]);
  home.session("claude", { id: "tools", steps: [{ run: "ls", output: "a" }] });
  const reasons = Object.fromEntries((await listed(home, { hidden: true })).map(({ id, hidden }) => [id, hidden]));
  expect(reasons).toEqual({ cleared: "clear-leftover", wordless: "empty", tools: null });
  expect(await found(home, "Old name")).toEqual([]);
});

test("a hit in a subagent or a side file lists the parent", async () => {
  using home = new TempHome();
  const { id, path } = home.session("claude", "audit the licences");
  const folder = path.replace(".jsonl", "");
  const records = [user("scan it", { isSidechain: true }), reply("narwhal is stale", { isSidechain: true })];
  home.write(`${folder}/subagents/agent-a1.jsonl`, records.map((record) => JSON.stringify(record)).join("\n"));
  home.write(`${folder}/subagents/agent-a1.meta.json`, '{"description":"Scan lockfile"}');
  home.write(`${folder}/tool-results/big.txt`, `${"line\n".repeat(300_000)}gargoyle\n`);
  expect(await found(home, "narwhal")).toEqual([id]);
  expect(await found(home, "narwhal", { hidden: true })).toEqual(["agent-a1"]);
  expect(await found(home, "gargoyle")).toEqual([id]);
  expect(await listed(home)).toHaveLength(1);
  expect(await listed(home, { hidden: true })).toContainEqual(
    expect.objectContaining({ title: "Scan lockfile", turns: 0, parent: id }),
  );
});

test("version 1.0: inline subagents are no turns, and a summary of another session is no title", async () => {
  using home = new TempHome();
  const session = home.session("claude");
  session.addRecords([
    { type: "summary", summary: "Someone else's", leafUuid: "elsewhere" },
    user("review the diff", { uuid: "1", parentUuid: null }),
    user("subagent task", { uuid: "2", parentUuid: null, isSidechain: true }),
    reply("subagent finding", { uuid: "3", parentUuid: "2", isSidechain: true }),
    reply("All good.", { uuid: "4", parentUuid: "1" }),
  ]);
  expect(await listed(home)).toMatchObject([{ turns: 1, title: "review the diff", lastWords: "All good." }]);
  expect(await found(home, "subagent finding")).toEqual([session.id]);
});

test("parallel tool results, which branch the records, are all on the live branch", async () => {
  using home = new TempHome();
  const session = home.session("claude");
  const result = (uuid: string) =>
    user([{ type: "tool_result", content: `output ${uuid}` }], { uuid, parentUuid: "2" });
  session.addRecords([
    user("go", { uuid: "1" }),
    reply("Running.", { uuid: "2", parentUuid: "1" }),
    result("3"),
    result("4"),
  ]);
  expect((await messages(home, session.id)).map(({ text }) => text)).toEqual([
    "go",
    "Running.",
    "output 3",
    "output 4",
  ]);
});

test("a transcript moved to another project's folder is the same session, once", async () => {
  using home = new TempHome();
  const { id, path } = home.session("claude", "fix the cart");
  await found(home, "cart");
  renameSync(path, home.path(home.mkdir(".claude/projects/-elsewhere"), `${id}.jsonl`));
  expect(await found(home, "cart")).toEqual([id]);
  expect(await home.json("restore")).toEqual([]);
  expect(await home.json("full")).toMatchObject([{ id, kept: false }]);
});
