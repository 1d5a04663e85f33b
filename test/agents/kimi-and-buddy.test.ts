import { expect, test } from "bun:test";
import { join } from "node:path";
import { found, listed } from "../support/catalog";
import { TempHome } from "../support/home";

test("kimi: state.json names and archives a session, and task logs are searched", async () => {
  using home = new TempHome();
  const { id, path } = home.session("kimi", "fetch the data");
  const setState = (state: object) =>
    home.write(join(path, "../../../state.json"), JSON.stringify({ cwd: "/p", ...state }));
  home.write(join(path, "../tasks/bash-1/output.log"), "tamarind");
  setState({ title: "fetch the…", titleKind: "replaceable" });
  expect(await home.json("search", "tamarind")).toMatchObject([{ id, title: "fetch the data" }]);
  setState({ title: "My name", titleKind: "custom", archived: true });
  expect(await listed(home, { hidden: true })).toMatchObject([{ title: "My name", hidden: "archived" }]);
});

test("kimi: injected blocks in a prompt are not what was typed", async () => {
  using home = new TempHome();
  const input = [
    { type: "text", text: "heliotrope body", meta: {} },
    { type: "text", text: "/skill:typos" },
  ];
  home.session("kimi").addRecords([
    { type: "turn.prompt", input, origin: { kind: "user" } },
    { type: "turn.prompt", input: [{ text: "done" }], origin: { kind: "task" } },
  ]);
  expect(await listed(home)).toMatchObject([{ title: "/skill:typos", turns: 1 }]);
  expect(await found(home, "heliotrope")).toEqual([]);
});

test("workbuddy: the query is unwrapped, and recaps, screenshots and siblings are looked past", async () => {
  using home = new TempHome();
  const wrapped =
    '<system-reminder data-role="user-context">context</system-reminder>\n<user_query>排查 VPN</user_query>';
  const prompts = ["@image#1:shot.png", wrapped, `<conversation_history_summary>\n${wrapped}`];
  const { path } = home.session("workbuddy-ai", { steps: prompts.map((user) => ({ user })) });
  home.write(path.replace(".jsonl", ".file-rollback.ndjson"), "{}\n");
  expect(await listed(home, { hidden: true })).toMatchObject([{ tool: "workbuddy", title: "排查 VPN", turns: 1 }]);
});
