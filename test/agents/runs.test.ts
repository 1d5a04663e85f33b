// Finding subagents' runs, and their parents, without reading transcripts.
import { expect, test } from "bun:test";
import { dirname } from "node:path";
import { TempHome } from "../support/home";
import { jsonl } from "../support/jsonl";
import { stores } from "./documented-stores";
import { editorPath, iso, writeJson, writeTables } from "./documented-support";
import { ID, OTHER_ID, parents, scanOf } from "./fixtures/stores";

const ids = (sources) => sources.map(({ id }) => id).sort();

test.each([
  ["claude", (parent, run) => `.claude/projects/app/${parent}/subagents/workflow/agent-${run}.jsonl`, "agent-"],
  ["qwen", (parent, run) => `.qwen/projects/app/subagents/${parent}/agent-${run}.jsonl`, ""],
  ["gemini", (parent, run) => `.gemini/tmp/app/chats/${parent}/${run}.jsonl`, ""],
  ["cursor", (parent, run) => `.cursor/projects/app/agent-transcripts/${parent}/subagents/${run}.jsonl`, ""],
])("%s: runs are found when they are asked for, and once", (tool, place, prefix) => {
  using home = new TempHome();
  home.write(place(ID, "a"), "");
  home.write(place(OTHER_ID, "b"), "");
  const scan = scanOf(home, tool);
  expect(scan.sources).toEqual([]);
  expect(scan.findRuns(ID)).toMatchObject([{ id: `${prefix}a`, parent: ID }]);
  expect(scan.findRuns(ID)).toEqual([]);
  expect(scan.findRuns()).toMatchObject([{ id: `${prefix}b`, parent: OTHER_ID }]);
  expect(scan.findRuns()).toEqual([]);
  expect(ids(scan.sources)).toEqual([`${prefix}a`, `${prefix}b`]);
  expect(ids(scanOf(home, tool).findRuns())).toEqual(ids(scan.sources));
});

test("deferred work that fails is a problem, and the rest is still done", () => {
  using home = new TempHome();
  const { id, path } = home.session("kimi", "fix the lock");
  home.write(`${dirname(dirname(path))}/agent-0/wire.jsonl`, "");
  const scan = scanOf(home, "kimi");
  scan.deferRuns(undefined, () => JSON.parse("{"));
  expect(scan.findRuns(id)).toMatchObject([{ parent: id }]);
  expect(scan.problems).toHaveLength(1);
});

test("Claude Code 2.0's runs lie beside their parents", async () => {
  using home = new TempHome();
  const { id, path } = home.session("claude", "fix the lock");
  const task = { type: "user", sessionId: id, isSidechain: true, message: { content: "look" } };
  home.write(`${dirname(path)}/agent-a.jsonl`, jsonl({ type: "summary" }, task));
  expect(await parents(home, "claude")).toEqual({ "agent-a": id });
});

test.each([
  [
    "goose",
    (home) =>
      writeTables(home, ".local/share/goose/sessions/sessions.db", {
        sessions: [
          { id: "run", updated_at: iso(), session_type: "sub_agent", parent_session_id: "T-1" },
          { id: "fork", updated_at: iso(), session_type: "user", parent_session_id: "T-1" },
        ],
        messages: [{ id: 1, session_id: "run", role: "user", content_json: [], created_timestamp: 1 }],
      }),
  ],
  [
    "antigravity",
    (home) =>
      writeTables(home, ".gemini/antigravity/conversation_summaries.db", {
        conversation_summaries: [{ conversation_id: "T-1" }, { conversation_id: "run", parent_conversation_id: "T-1" }],
      }),
  ],
  [
    "cursor",
    (home) =>
      writeTables(home, editorPath(home, "Cursor", "globalStorage/state.vscdb"), {
        cursorDiskKV: [
          { key: "composerData:run", value: { conversation: [{}], subagentInfo: { parentComposerId: "T-1" } } },
        ],
      }),
  ],
  ["opencode", (home) => writeJson(home, ".local/share/opencode/storage/session/app/run.json", { parentID: "T-1" })],
])("%s names a run's parent", async (tool, write) => {
  using home = new TempHome();
  write(home);
  expect(await parents(home, tool)).toEqual({ run: "T-1" });
});

test("crush names a run's parent", async () => {
  using home = new TempHome();
  stores.find(({ tool }) => tool === "crush").write(home, home.mkdir("app"));
  expect(await parents(home, "crush")).toEqual({ "title-run": "T-1" });
});
