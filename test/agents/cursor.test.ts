import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { utimesSync } from "node:fs";
import { TempHome } from "../support/home";
import { jsonl } from "../support/jsonl";
import {
  conversation,
  editorPath,
  expectDamageReported,
  iso,
  resumed,
  START,
  text,
  writeJson,
  writeTables,
} from "./documented-support";
import { parents } from "./fixtures/stores";

const slug = (path) => path.replace(/[^a-z\d]+/gi, "-").replace(/^-/, "");
const said = (role, ...content) => ({ role, message: { content } });

function editor(home, rows) {
  const cursorDiskKV = Object.entries(rows).map(([key, value]) => ({ key, value }));
  return writeTables(home, editorPath(home, "Cursor", "globalStorage/state.vscdb"), { cursorDiskKV });
}

const composer = {
  "composerData:c1": {
    name: "Retry uploads",
    lastUpdatedAt: START,
    workspaceIdentifier: { uri: { fsPath: "/work/app" } },
    fullConversationHeadersOnly: ["b1", "gone", "b2", "b3"].map((bubbleId) => ({ bubbleId })),
  },
  "bubbleId:c1:b1": { type: 1, text: "add retry" },
  "bubbleId:c1:gone": null,
  "bubbleId:c1:b2": {
    type: 2,
    toolFormerData: {
      name: "run_terminal_cmd",
      rawArgs: '{"command":"make"}',
      result: '{"output":"no rule","exitCode":2}',
    },
  },
  "bubbleId:c1:b3": Buffer.from(JSON.stringify({ type: 2, text: "Done.", createdAt: iso(5000) })),
};

test("the editor's conversation is listed once beside its transcript; empty rows are passed over", async () => {
  using home = new TempHome();
  editor(home, {
    ...composer,
    "composerData:null": null,
    "composerData:new": { createdAt: START },
  });
  home.write(".cursor/projects/work-app/agent-transcripts/c1/c1.jsonl", jsonl(said("user", text("add retry"))));
  expect(await conversation(home, "cursor")).toEqual([
    "user: add retry",
    "shell: make",
    "failed: no rule",
    "assistant: Done.",
  ]);
  expect(await home.json("sessions", "--all")).toMatchObject([
    { title: "Retry uploads", cwd: "/work/app", updated: iso(5000) },
  ]);
  expect((await home.cw("1")).stderr).toContain("only Cursor's editor");
});

test("an older conversation has its messages inline, and its directory from the workspace that lists it", async () => {
  using home = new TempHome();
  editor(home, { "composerData:c2": { createdAt: START, conversation: [{ type: 1, text: "add retry" }] } });
  const workspace = editorPath(home, "Cursor", "workspaceStorage/abc");
  writeJson(home, `${workspace}/workspace.json`, { folder: "file:///c%3A/My%20Work/app" });
  writeTables(home, `${workspace}/state.vscdb`, {
    ItemTable: [{ key: "composer.composerData", value: { allComposers: [{ composerId: "c2" }] } }],
  });
  expect(await home.json("sessions")).toMatchObject([{ title: "add retry", cwd: "c:\\My Work\\app" }]);
});

test("a change that is only in a live writer's log is seen after the database was listed at rest", async () => {
  using home = new TempHome();
  const path = editor(home, composer);
  using db = new Database(path);
  db.run("PRAGMA journal_mode = WAL");
  utimesSync(path, 1, 1);
  await home.cw("sessions");
  expect(await home.json("sessions")).toMatchObject([{ title: "Retry uploads" }]);
  db.run("UPDATE cursorDiskKV SET value = json_set(value, '$.name', 'Retry fetches') WHERE key = 'composerData:c1'");
  expect(await home.json("sessions")).toMatchObject([{ title: "Retry fetches" }]);
});

test("a transcript's directory is matched against the disk, and its subagent is hidden", async () => {
  using home = new TempHome();
  const cwd = home.mkdir("my.app_v2/web-ui");
  home.mkdir("my");
  const folder = `.cursor/projects/${slug(cwd)}/agent-transcripts/t1`;
  const prompt =
    "<timestamp>Monday, Sep 21, 2026, 3:30 PM (UTC+5:30)</timestamp>\n<user_query>\nadd retry\n</user_query>";
  const write = { type: "tool_use", name: "Write", input: { path: "/work/a.ts", contents: "x" } };
  home.write(
    `${folder}/t1.jsonl`,
    jsonl(said("user", text(prompt)), said("assistant", text("On it.\n\n[REDACTED]"), write)),
  );
  home.write(`${folder}/subagents/s1.jsonl`, jsonl(said("user", text("look around"))));
  expect(await conversation(home, "cursor", "t1")).toEqual([
    "user: add retry",
    "assistant: On it.",
    "edit: /work/a.ts",
  ]);
  expect(await home.json("sessions")).toMatchObject([{ id: "t1", cwd, updated: "2026-09-21T10:00:00.000Z" }]);
  expect(await home.json("search", "look around")).toMatchObject([{ id: "t1" }]);
  expect(await parents(home, "cursor")).toEqual({ s1: "t1" });
});

test("a plain-text transcript", async () => {
  using home = new TempHome();
  home.write(
    ".cursor/projects/gone/agent-transcripts/t2.txt",
    "user:\r\n<user_query>\r\nadd retry\r\n</user_query>\r\nassistant:\r\n[Thinking] hm\r\n[Tool call] Read\r\n  path: a.ts\r\nDone.\r\n",
  );
  expect(await conversation(home, "cursor")).toEqual(["user: add retry", "call: path: a.ts", "assistant: Done."]);
});

test("the CLI's chat is read in its root blob's order, and resumes in the directory that its hash stands for", async () => {
  using home = new TempHome();
  const cwd = home.mkdir("app");
  home.mkdir(`.cursor/projects/${slug(cwd)}`);
  const blobs = [
    { role: "system", content: "You are an assistant." },
    { role: "user", content: "<user_info>\nOS: linux\n</user_info>" },
    { role: "user", content: [text("<user_query>add retry</user_query>")] },
    {
      role: "assistant",
      content: [text("On it."), { type: "tool-call", toolName: "Shell", args: { command: "make" } }],
    },
    { role: "tool", content: [{ type: "tool-result", result: "built" }] },
  ].map((message) => ({
    id: Bun.SHA256.hash(JSON.stringify(message), "hex"),
    data: Buffer.from(JSON.stringify(message)),
  }));
  const root = { id: "root", data: Buffer.from(`${blobs.map(({ id }) => `0a20${id}`).join("")}2a0100`, "hex") };
  writeTables(home, `.cursor/chats/${Bun.MD5.hash(cwd, "hex")}/chat-1/store.db`, {
    meta: [{ key: "0", value: Buffer.from('{"name":"New Agent","latestRootBlobId":"root"}').toHex() }],
    blobs: [root, ...blobs.toReversed()],
  });
  expect(await conversation(home, "cursor")).toEqual([
    "user: add retry",
    "assistant: On it.",
    "shell: make",
    "result: built",
  ]);
  expect(await resumed(home, "cursor-agent", "chat-1")).toEqual([{ args: ["--resume", "chat-1"], cwd }]);
});

test.each([
  ["the editor's database", (home, garbage) => home.write(editor(home, composer), garbage)],
  ["one of its conversations", (home, garbage) => editor(home, { ...composer, "composerData:bad": garbage })],
  ["a chat of the CLI", (home, garbage) => home.write(".cursor/chats/hash/c1/store.db", garbage)],
  ["a transcript", (home, garbage) => home.write(".cursor/projects/app/agent-transcripts/c1.jsonl", garbage)],
  ["a plain-text transcript", (home, garbage) => home.write(".cursor/projects/app/agent-transcripts/c1.txt", garbage)],
])("damage to %s costs one warning line and a doctor failure", async (_, damage) => {
  using home = new TempHome();
  await expectDamageReported(home, (garbage) => damage(home, garbage));
});
