// A small store in every format that cw reads.
import { OpenCodeStore } from "../../bench/opencode-store";
import { FORMATS } from "../../scripts/made-up/formats";
import { stores as documented } from "../agents/documented-stores";
import { editorPath, iso, START, text, writeJson, writeTables } from "../agents/documented-support";
import { ID } from "../agents/fixtures/stores";
import { GuiStores } from "../features/cb/support";
import type { TempHome } from "../support/home";
import { jsonl } from "../support/jsonl";
import { ZcodeStore } from "../support/zcode";

export interface Sample {
  tool: string;
  form?: string;
  /** Only the session's list of messages is watched, so a message that alone changes is not read again. */
  watchesList?: boolean;
  write(home: TempHome, cwd: string): unknown;
}

const STEPS = [
  { injected: "house rules" },
  { user: "add retry" },
  { run: "make", output: "no rule", failed: true },
  { edit: "a.c", from: "3", to: "7" },
  { reply: "On it." },
  { user: "a wrong turn" },
  { rewind: 1 },
  { recap: "So far." },
  { user: "go on" },
  { title: "Retry uploads" },
  { reply: "Done." },
];

const make = { command: "make" };
const blocks = [
  { role: "user", content: [text("<task>add retry</task>")], ts: START },
  { role: "assistant", content: [text("On it."), { type: "tool_use", id: "c", name: "execute_command", input: make }] },
  { role: "user", content: [{ type: "tool_result", tool_use_id: "c", content: [text("no rule")] }] },
];

function editorTask(tool: string, extension: string): Sample {
  return {
    tool,
    write(home, cwd) {
      const folder = editorPath(home, "Code", `globalStorage/${extension}/tasks/T-1`);
      writeJson(home, `${folder}/api_conversation_history.json`, blocks);
      writeJson(home, `${folder}/ui_messages.json`, [{ ts: START }]);
      writeJson(home, `${folder}/history_item.json`, { workspace: cwd });
    },
  };
}

function log(tool: string, path: string, records: (cwd: string) => object[]): Sample {
  return { tool, write: (home, cwd) => home.write(path, jsonl(...records(cwd))) };
}

const geminiCall = { id: "c", name: "run_shell_command", args: make };
const geminiResult = { functionResponse: { id: "c", response: { output: "no rule" } } };

export const samples: Sample[] = [
  ...Object.keys(FORMATS)
    .filter((tool) => tool !== "workbuddy-ai")
    .map((tool) => ({ tool, write: (home, cwd) => home.session(tool, { cwd, steps: STEPS }) })),
  ...documented,
  editorTask("cline", "saoudrizwan.claude-dev"),
  editorTask("roo", "rooveterinaryinc.roo-cline"),
  editorTask("kilo", "kilocode.kilo-code"),
  log("gemini", ".gemini/tmp/app/chats/session-2026-09-21T14-13-11111111.jsonl", () => [
    { sessionId: ID, startTime: iso(), kind: "main" },
    { id: "1", timestamp: iso(), type: "user", content: [{ text: "add retry" }] },
    { id: "2", type: "gemini", content: "On it.", toolCalls: [{ ...geminiCall, result: [geminiResult] }] },
    { id: "3", type: "user", content: "a wrong turn" },
    { $rewindTo: "3" },
    { $set: { summary: "Retry uploads" } },
  ]),
  log("qwen", `.qwen/projects/-app/chats/${ID}.jsonl`, (cwd) =>
    [
      ["user", { text: "add retry" }],
      ["assistant", { functionCall: geminiCall }],
      ["tool_result", geminiResult],
      ["assistant", { text: "Done." }],
    ].map(([type, part], at) => {
      const place = { uuid: `u${at}`, parentUuid: at ? `u${at - 1}` : null, sessionId: ID, cwd, timestamp: iso() };
      return { ...place, type, message: { parts: [part] } };
    }),
  ),
  log("copilot", `.copilot/session-state/${ID}/events.jsonl`, (cwd) =>
    Object.entries({
      "session.start": { sessionId: ID, context: { cwd, branch: "main" } },
      "user.message": { content: "add retry" },
      "assistant.message": { content: "On it.", toolRequests: [{ toolCallId: "c", name: "bash", arguments: make }] },
      "tool.execution_complete": { toolCallId: "c", success: true, result: { content: "no rule" } },
    }).map(([type, data]) => ({ type, data, timestamp: iso() })),
  ),
  log("cursor", ".cursor/projects/app/agent-transcripts/T-1/T-1.jsonl", () => [
    { role: "user", message: { content: [text("<user_query>add retry</user_query>")] } },
    { role: "assistant", message: blocks[1] },
  ]),
  {
    tool: "cursor",
    form: "editor",
    watchesList: true,
    write(home, cwd) {
      const tool = { name: "run_terminal_cmd", rawArgs: JSON.stringify(make), result: '{"output":"no rule"}' };
      const rows = {
        "composerData:T-1": {
          name: "Retry uploads",
          lastUpdatedAt: START,
          workspaceIdentifier: { uri: { fsPath: cwd } },
          fullConversationHeadersOnly: [{ bubbleId: "a" }, { bubbleId: "b" }],
        },
        "bubbleId:T-1:a": { type: 1, text: "add retry" },
        "bubbleId:T-1:b": { type: 2, text: "On it.", createdAt: iso(), toolFormerData: tool },
      };
      const cursorDiskKV = Object.entries(rows).map(([key, value]) => ({ key, value }));
      writeTables(home, editorPath(home, "Cursor", "globalStorage/state.vscdb"), { cursorDiskKV });
    },
  },
  {
    tool: "aider",
    write: (home) =>
      home.write(
        ".aider.chat.history.md",
        "# aider chat started at 2026-09-21 10:00:00\n\n#### add retry\n\nOn it.\n\n> Applied edit to a.ts\n",
      ),
  },
  {
    tool: "imported",
    async write(home, folder) {
      const messages = [{ role: "tool", name: "sh", content: "make" }];
      const pairs = ["add retry", "go on"].map((q) => ({ sessionId: "T-1", folder, q, a: "On it.", messages }));
      await home.cw("import", "--in", home.write(".test-bin/qa.jsonl", jsonl(...pairs)));
    },
  },
  ...Object.entries({ vscode: "VSCode", desktop: "CodeBuddyIDE" }).map(([client, folder]) => ({
    tool: `codebuddy-${client}`,
    watchesList: true,
    write(home, cwd) {
      const stores = new GuiStores(home);
      stores[client]("T-1", cwd, START, "Retry uploads");
      stores.transcript("T-1", folder, [
        ["user", [text("<user_query>add retry</user_query>")]],
        ["assistant", [{ type: "tool-call", toolCallId: "c", toolName: "run", args: make }]],
      ]);
    },
  })),
  ...["session", "session_v2"].map((table) => ({
    tool: "opencode",
    form: table,
    write(home, directory) {
      using store = new OpenCodeStore(home.dir);
      const session = store.addSession({ id: "ses_T-1", table, directory, title: "Retry uploads", time: START });
      const commands = [{ ...make, output: "no rule" }];
      store.addTurn(session, { prompt: "add retry", reply: "On it.", time: START, commands });
    },
  })),
  {
    tool: "zcode",
    write(home) {
      using store = new ZcodeStore(home);
      store.session("sess_T-1", {}, "add retry");
      const state = { status: "completed", input: make, output: "no rule" };
      store.message("sess_T-1", { role: "assistant" }, text("On it."), { type: "tool", tool: "Bash", state });
    },
  },
];
