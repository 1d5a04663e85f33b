import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { found, listed, messages, snapshot } from "../support/catalog";
import { TempHome } from "../support/home";
import { parents } from "./fixtures/stores";

const [A, B, C] = ["a", "b", "c"].map((digit) => `${digit.repeat(8)}-0000-7000-8000-000000000000`);
const item = (fields: object) => ({ type: "event_msg", payload: { type: "item_completed", item: fields } });
const said = (text: string) => item({ type: "UserMessage", content: [{ type: "text", text }] });
const answered = (text: string) => item({ type: "AgentMessage", content: [{ type: "Text", text }] });
const response = (payload: object) => ({ type: "response_item", payload });

/** A paginated rollout. `second` orders the files. */
function rollout(home: TempHome, second: number, name: string, meta: Record<string, unknown>, records: object[]) {
  const first = (meta.history_base as { end_ordinal_exclusive: number })?.end_ordinal_exclusive ?? 0;
  const lines = [{ type: "session_meta", payload: { id: name.slice(0, 36), cwd: "/p", ...meta } }, ...records].map(
    (record, at) => JSON.stringify({ timestamp: `2026-01-02T07:00:0${second}.000Z`, ordinal: first + at, ...record }),
  );
  return home.write(
    `.codex/sessions/2026/01/02/rollout-2026-01-02T07-00-0${second}-${name}.jsonl`,
    `${lines.join("\n")}\n`,
  );
}

test("a rewind continues in a second file, and a fork inherits through it", async () => {
  using home = new TempHome();
  rollout(home, 1, A, {}, [said("design a limiter"), answered("Bucket."), said("try walrus"), answered("No.")]);
  rollout(home, 2, `${A}_${B}`, { history_base: { thread_id: A, end_ordinal_exclusive: 3 } }, [
    said("use a window"),
    answered("Exact."),
  ]);
  rollout(home, 3, C, { forked_from_id: A, history_base: { thread_id: B, end_ordinal_exclusive: 6 } }, [
    said("add keys"),
  ]);
  expect(await listed(home)).toMatchObject([
    { id: C, turns: 3, title: "(fork) add keys" },
    { id: A, turns: 2, title: "design a limiter", lastWords: "Exact." },
  ]);
  expect(await found(home, "use a window")).toEqual([C, A]);
  expect(await found(home, "walrus")).toEqual([]);
});

test("a fork with no prompt, or with its parent's name, is titled after its parent", async () => {
  using home = new TempHome();
  rollout(home, 1, A, {}, [said("plan retries"), answered("Back off.")]);
  const fork = { forked_from_id: A, history_base: { thread_id: A, end_ordinal_exclusive: 3 } };
  rollout(home, 2, B, fork, []);
  rollout(home, 3, C, fork, [said("more")]);
  home.write(
    ".codex/session_index.jsonl",
    [A, C].map((id) => JSON.stringify({ id, thread_name: "Retry plan" })).join("\n"),
  );
  expect((await listed(home)).map(({ title }) => title).sort()).toEqual([
    "(fork) Retry plan",
    "(fork) Retry plan",
    "Retry plan",
  ]);
});

test("the database's name beats the index's, and reading it leaves no side files", async () => {
  using home = new TempHome();
  const { id } = home.session("codex", "fix the cart");
  home.write(
    ".codex/session_index.jsonl",
    `{"id":"${id}","thread_name":"Old"}\nbroken\n{"id":"${id}","thread_name":"Indexed"}\n`,
  );
  expect(await found(home, "Indexed")).toEqual([id]);
  const db = new Database(home.path(".codex/state_5.sqlite"));
  db.run(
    `PRAGMA journal_mode = WAL; CREATE TABLE threads (id TEXT, name TEXT); INSERT INTO threads VALUES ('${id}', 'Renamed')`,
  );
  db.close();
  const before = snapshot(home.path(".codex"));
  expect(await listed(home)).toMatchObject([{ title: "Renamed" }]);
  expect(await found(home, "Indexed")).toEqual([]);
  expect(snapshot(home.path(".codex"))).toEqual(before);
});

test("a rollout that is compressed or archived is the same session", async () => {
  using home = new TempHome();
  const { id, path } = home.session("codex", "fix the cart");
  await found(home, "cart");
  writeFileSync(`${path}.zst`, Bun.zstdCompressSync(readFileSync(path)));
  rmSync(path);
  expect(await home.json("search", "cart")).toMatchObject([{ id, kept: false, hidden: null }]);
  renameSync(`${path}.zst`, home.path(home.mkdir(".codex/archived_sessions"), `${basename(path)}.zst`));
  expect(await listed(home)).toEqual([]);
  expect(await home.json("search", "cart")).toMatchObject([{ id, kept: false, hidden: "archived" }]);
  expect(await home.json("restore")).toEqual([]);
  expect((await home.cw("resume", id)).stderr).toContain(`codex unarchive ${id}`);
});

test("a command inside an exec script comes out once, with all of its output", async () => {
  using home = new TempHome();
  const script = (call_id: string, input: string) =>
    response({ type: "custom_tool_call", name: "exec", call_id, input });
  const output = (call_id: string, text: string) =>
    response({ type: "custom_tool_call_output", call_id, output: [{ text }] });
  rollout(home, 1, A, {}, [
    said("dump the log"),
    script("c1", 'await tools.exec_command({"cmd":"echo \\"hi\\""})'),
    item({
      type: "CommandExecution",
      id: "e1",
      command: ["/bin/bash", "-lc", 'echo "hi"'],
      aggregated_output: "whole output",
      exit_code: 2,
    }),
    output("c1", "Script completed\nwhole…"),
    script("c2", "await tools.search()"),
    output("c2", "three results"),
  ]);
  expect((await messages(home, A)).slice(1)).toMatchObject([
    { role: "call", action: "shell", text: 'echo "hi"' },
    { role: "result", text: "whole output", failed: true },
    { role: "call", text: "await tools.search()" },
    { role: "result", text: "three results" },
  ]);
});

test("reviews and subagents are hidden, and their copies of the parent are not searched", async () => {
  using home = new TempHome();
  rollout(home, 1, A, {}, [said("list the siblings")]);
  const quoted = response({ type: "message", role: "user", content: [{ text: "list the siblings" }] });
  rollout(home, 2, B, { thread_source: "guardian_review", parent_thread_id: A }, [quoted, answered("allow")]);
  rollout(home, 3, C, { source: { subagent: {} }, parent_thread_id: A, subagent_history_start_ordinal: 2 }, [
    quoted,
    answered("narwhal"),
  ]);
  expect((await listed(home, { hidden: true })).map(({ hidden }) => hidden)).toEqual([
    "subagent",
    "approval-review",
    null,
  ]);
  expect(await found(home, "list the siblings", { hidden: true })).toEqual([A]);
  expect(await found(home, "narwhal")).toEqual([A]);
  expect(await found(home, "allow")).toEqual([]);
  expect(await parents(home, "codex")).toEqual({ [C]: A });
});

test("the early format, which has no envelope", async () => {
  using home = new TempHome();
  const user = (text: string) => ({ type: "message", role: "user", content: [{ type: "input_text", text }] });
  const records = [
    { id: A, timestamp: "2025-06-01T10:00:00Z", instructions: "rules" },
    { record_type: "state" },
    user("<environment_context>\n<cwd>/old/place</cwd>\n</environment_context>"),
    user("run the tests"),
    { type: "function_call", name: "shell", call_id: "c", arguments: '{"command":["zsh","-lc","make test"]}' },
    { type: "function_call_output", call_id: "c", output: '{"output":"boom\\n","metadata":{"exit_code":1}}' },
  ];
  home.write(
    `.codex/sessions/rollout-2025-06-01T10-00-00-${A}.jsonl`,
    records.map((record) => JSON.stringify(record)).join("\n"),
  );
  expect(await listed(home)).toMatchObject([{ cwd: "/old/place", turns: 1, title: "run the tests" }]);
  expect((await messages(home, A)).slice(1)).toMatchObject([{ text: "make test" }, { text: "boom\n", failed: true }]);
});
