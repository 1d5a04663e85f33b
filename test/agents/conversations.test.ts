// Claude Code and Codex have files of their own. These tests hold the other agents to the same kinds of message.
import { expect, test } from "bun:test";
import { found } from "../support/catalog";
import { TempHome } from "../support/home";
import { jsonl } from "../support/jsonl";
import { editorPath, SECONDS, START, text, writeJson, writeTables } from "./documented-support";
import { PICTURE, reading } from "./fixtures/reading";
import { at, ID } from "./fixtures/stores";

const questions = [{ question: "Which flour?", options: [{ label: "Rye" }] }];
const ASKED = ["question: Which flour?\n- Rye", "answer: Rye"];
const PLANNED = ["plan: Knead", "rejected", "feedback: rest it first", "plan: Knead", "approved"];
const SHOWN = "user: bake this [image/png 5]";
const HASH = "ab".repeat(32);
const NOTIFICATION = "<task-notification><result>Two ovens</result></task-notification>";

async function readLog(tool: string, path: string, records: object[], prepare?: (home: TempHome) => unknown) {
  using home = new TempHome();
  home.write(path, jsonl(...records));
  prepare?.(home);
  return await reading(home, tool);
}

test("kimi", async () => {
  const folder = `.kimi-code/sessions/wd_a/session_${ID}`;
  const loop = (type, more) => ({
    type: "context.append_loop_event",
    time: START,
    event: { type, toolCallId: "c", ...more },
  });
  const used = (name, more, output, isError) => [
    loop("tool.call", { name, ...more }),
    loop("tool.result", { result: { output, isError } }),
  ];
  const planned = (...outcome) => used("ExitPlanMode", { args: {}, display: { plan: "Knead" } }, ...outcome);
  const notice = {
    content: [text('<notification id="t" agent_id="agent-0">\nSeverity: info\nTwo ovens\n</notification>')],
    origin: { kind: "task" },
  };
  const records = [
    { type: "permission.set_mode", mode: "manual" },
    {
      type: "turn.prompt",
      time: START,
      input: [text("bake this"), { type: "image_url", imageUrl: { url: `blobref:image/png;${HASH}` } }],
    },
    ...used("AskUserQuestion", { args: { questions } }, '{"answers":{"Which flour?":"Rye"}}'),
    ...planned("User rejected the plan. Feedback:\n\nrest it first", true),
    ...planned("Exited plan mode.\n\n## Approved Plan:\nKnead"),
    { type: "turn.prompt", input: notice.content, origin: notice.origin },
    { type: "context.append_message", message: { role: "user", ...notice } },
    { type: "turn.ended", reason: "cancelled" },
    { type: "turn.ended", reason: "failed", error: { message: "Later", details: { statusCode: 429 } } },
    { type: "oven.preheat" },
  ];
  const prepare = (home) => [
    writeJson(home, `${folder}/state.json`, { cwd: "/a" }),
    home.write(`${folder}/agents/main/blobs/${HASH}`, "PIXEL"),
  ];
  expect(await readLog("kimi", `${folder}/agents/main/wire.jsonl`, records, prepare)).toMatchObject({
    lines: [SHOWN, ...ASKED, ...PLANNED, "subagent: Two ovens", "interrupted", "rate-limit: Later"],
    images: [PICTURE],
    overview: { turns: 1, permissionMode: "manual", unknownKinds: { "record oven.preheat": 1 } },
  });
});

test("codebuddy", async () => {
  const message = (role, words, providerData, ...more) => ({
    type: "message",
    timestamp: START,
    role,
    providerData,
    content: [{ type: "input_text", text: words }, ...more],
  });
  const used = (name, input, output, more = {}, status = "completed") => [
    { type: "function_call", callId: "c", name, arguments: JSON.stringify(input), ...more },
    { type: "function_call_result", callId: "c", status, output: text(output) },
  ];
  const plan = { providerData: { toolResult: { content: "Knead" } } };
  const records = [
    message("user", "bake this", {}, { type: "image_blob_ref", blob_id: HASH, mime: "image/png" }),
    ...used("AskUserQuestion", { questions }, " · Which flour? → Rye"),
    ...used("ExitPlanMode", {}, "The user doesn't want to proceed with this plan yet.", plan, "incomplete"),
    message("user", "<command-name>/goal</command-name><command-args>a crisp crust</command-args>", { skipRun: true }),
    message("user", `${NOTIFICATION}\n\nUse the TaskOutput tool to read more.`, { isMeta: true }),
    message("assistant", "Interrupted by user", { skipRun: true, error: { message: "Interrupted by user" } }),
    message("assistant", "Later", { skipRun: true, error: { status: 429 } }),
    { type: "oven" },
  ];
  const prepare = (home) => home.write(`.codebuddy/blobs/ab/${HASH}.png`, "PIXEL");
  expect(await readLog("codebuddy", `.codebuddy/projects/a/${ID}.jsonl`, records, prepare)).toMatchObject({
    lines: [
      SHOWN,
      ...ASKED,
      "plan: Knead",
      "rejected",
      "user: a crisp crust",
      "subagent: Two ovens",
      "interrupted",
      "rate-limit: Later",
    ],
    images: [PICTURE],
    overview: { turns: 2, unknownKinds: { "record oven": 1 } },
  });
});

test("pi", async () => {
  const message = (role, more) => ({ type: "message", timestamp: at(1), message: { role, ...more } });
  const records = [
    { type: "session", cwd: "/a", timestamp: at(0) },
    message("user", { content: [text("bake this"), { type: "image", mimeType: "image/png", data: PICTURE }] }),
    message("assistant", { stopReason: "aborted" }),
    message("assistant", { stopReason: "error", errorMessage: "429: later" }),
    message("oven"),
  ];
  expect(await readLog("pi", `.pi/agent/sessions/--a--/2025_${ID}.jsonl`, records)).toMatchObject({
    lines: [SHOWN, "interrupted", "rate-limit: 429: later"],
    images: [PICTURE],
    overview: { unknownKinds: { "role oven": 1 } },
  });
});

const INLINE_IMAGE = { inlineData: { mimeType: "image/png", data: PICTURE } };

test("gemini", async () => {
  const used = (id, name, args, output, description = "") => {
    const message = (call) => ({ id, type: "gemini", timestamp: at(1), toolCalls: [{ id, name, args, ...call }] });
    const result = [{ functionResponse: { id, response: { output } } }];
    return [message({ status: "scheduled" }), message({ status: "success", description, result })];
  };
  const records = [
    { sessionId: ID, startTime: at(0) },
    { id: "1", type: "user", timestamp: at(0), content: [{ text: "bake this" }, INLINE_IMAGE] },
    ...used("2", "ask_user", { questions }, '{"answers":{"0":"Rye"}}'),
    ...used("3", "write_file", { file_path: "p.md", content: "Stir" }, "", "Writing to ../plans/p.md"),
    ...used("4", "replace", { file_path: "p.md", old_string: "Stir", new_string: "Knead" }, ""),
    ...used(
      "5",
      "exit_plan_mode",
      { plan_filename: "p.md" },
      "Plan rejected. User feedback: rest it first\n\nThe plan is stored at: p.md",
    ),
    ...used("6", "exit_plan_mode", { plan_filename: "p.md" }, "Plan approved."),
    { id: "7", type: "info", content: "Request cancelled." },
    { id: "8", type: "error", content: "[API Error: bad key]" },
    { $bake: 1 },
  ];
  const { lines, images, overview } = await readLog("gemini", ".gemini/tmp/a/chats/session-1-11111111.jsonl", records);
  expect(lines.filter((line) => !/^edit|^result$/.test(line))).toEqual([
    SHOWN,
    ...ASKED,
    ...PLANNED,
    "interrupted",
    "error: [API Error: bad key]",
  ]);
  expect([images, overview.unknownKinds]).toEqual([[PICTURE], { "record $bake": 1 }]);
});

test("qwen", async () => {
  const record = (type, parts, more) => ({ type, timestamp: at(1), message: { parts }, ...more });
  const system = (subtype, systemPayload) => ({ type: "system", subtype, systemPayload });
  const used = (name, args, response) => [
    record("assistant", [{ functionCall: { id: "c", name, args } }]),
    record("tool_result", [{ functionResponse: { id: "c", response } }]),
  ];
  const failure = (prompt_id, error_message) =>
    system("ui_telemetry", {
      uiEvent: { "event.name": "qwen-code.api_error", prompt_id, error_message, status_code: 429 },
    });
  const goal = (cause) => system("goal_state", { cause, snapshot: { goal: { objective: "a crisp crust" } } });
  const records = [
    record("user", [{ text: "bake this" }, INLINE_IMAGE]),
    ...used(
      "ask_user_question",
      { questions },
      { output: "User has provided the following answers:\n\n**Flour**: Rye" },
    ),
    ...used(
      "exit_plan_mode",
      { plan: "Knead" },
      { error: "[Operation Cancelled] Reason: User did not allow tool call" },
    ),
    goal("create"),
    goal("turn_finished"),
    record("user", [{ text: NOTIFICATION }], { subtype: "notification" }),
    failure("side-query", "No title"),
    failure(`${ID}########1`, "Later"),
    system("oven"),
  ];
  expect(await readLog("qwen", `.qwen/projects/-a/chats/${ID}.jsonl`, records)).toMatchObject({
    lines: [
      SHOWN,
      ...ASKED,
      "plan: Knead",
      "rejected",
      "user: a crisp crust",
      "subagent: Two ovens",
      "rate-limit: Later",
    ],
    images: [PICTURE],
    overview: { unknownKinds: { "subtype oven": 1 } },
  });
});

test("copilot", async () => {
  const event = (type, data) => ({ type, data, timestamp: at(1) });
  const used = (toolName, input, content) => [
    event("tool.execution_start", { toolCallId: "c", toolName, arguments: input }),
    event("tool.execution_complete", { toolCallId: "c", result: { content } }),
  ];
  const asset = { assetId: "sha256:1", mimeType: "image/png", byteLength: 5 };
  const records = [
    event("session.permissions_changed", { allowAllPermissions: true }),
    event("session.binary_asset", { ...asset, data: PICTURE }),
    event("user.message", { content: "bake this", attachments: [asset, asset, { type: "file" }] }),
    ...used(
      "ask_user",
      { message: "Choose.", requestedSchema: { properties: { flour: { title: "Flour", enum: ["Rye"] } } } },
      "User responded: Rye",
    ),
    ...used(
      "exit_plan_mode",
      { summary: "Knead" },
      "Plan not approved. User feedback:\n\nrest it first\n\nPlease update the plan.",
    ),
    ...used("exit_plan_mode", { summary: "Knead" }, "Plan approved!"),
    event("abort"),
    event("session.error", { errorType: "rate_limit", message: "Later" }),
    event("oven.preheat"),
  ];
  expect(await readLog("copilot", `.copilot/session-state/${ID}/events.jsonl`, records)).toMatchObject({
    lines: [SHOWN, "question: Choose.\n\nFlour\n- Rye", "answer: Rye", ...PLANNED, "interrupted", "rate-limit: Later"],
    images: [PICTURE],
    overview: { permissionMode: "allow-all", unknownKinds: { "event oven.preheat": 1 } },
  });
});

test("opencode", async () => {
  using home = new TempHome();
  const tool = (name, state) => ({ type: "tool", tool: name, callID: name, state });
  const REFUSED = "The user rejected permission to use this specific tool call with the following feedback:";
  const messages = [
    [{ role: "user" }, text("bake this"), { type: "file", mime: "image/png", url: `data:image/png;base64,${PICTURE}` }],
    [
      { role: "assistant", error: { name: "MessageAbortedError" } },
      tool("question", { status: "completed", input: { questions }, metadata: { answers: [["Rye"]] } }),
      tool("bash", { status: "error", input: { command: "bake" }, error: `${REFUSED} rest it first` }),
    ],
    [{ role: "assistant", error: { name: "APIError", data: { message: "Later", statusCode: 429 } } }, { type: "oven" }],
  ];
  writeTables(home, ".local/share/opencode/opencode.db", {
    session: [
      {
        id: "ses_1",
        parent_id: null,
        time_updated: START,
        permission: [{ permission: "question", pattern: "*", action: "deny" }],
        title: "",
      },
    ],
    message: messages.map(([data], n) => ({ id: `m${n}`, session_id: "ses_1", time_created: n, data })),
    part: messages.flatMap(([, ...parts], n) =>
      parts.map((data, id) => ({ id, message_id: `m${n}`, session_id: "ses_1", data })),
    ),
  });
  expect(await reading(home, "opencode")).toMatchObject({
    lines: [
      SHOWN,
      ...ASKED,
      "shell: bake",
      `failed: ${REFUSED}`,
      "feedback: rest it first",
      "interrupted",
      "rate-limit: Later",
    ],
    images: [PICTURE],
    overview: { scripted: true, unknownKinds: { "part oven": 1 } },
  });
});

test("cline: an answer and the reason for a denial are no turns", async () => {
  using home = new TempHome();
  const user = (...texts) => ({ role: "user", content: texts.map(text) });
  writeJson(
    home,
    editorPath(home, "Code", "globalStorage/saoudrizwan.claude-dev/tasks/1/api_conversation_history.json"),
    [
      user("[ERROR] my oven is cold"),
      {
        role: "assistant",
        content: "<ask_followup_question><question>Which flour?</question></ask_followup_question>",
      },
      user("[ask_followup_question] Result:", "<answer>\nRye\n</answer>"),
      { role: "assistant", content: "<execute_command><command>bake</command></execute_command>" },
      user(
        "[execute_command] Result:",
        "The user denied this operation and provided the following feedback:\n<feedback>\nrest it first\n</feedback>",
      ),
    ],
  );
  expect(await reading(home, "cline")).toMatchObject({
    lines: [
      "user: [ERROR] my oven is cold",
      "question: Which flour?",
      "answer: Rye",
      "shell: bake",
      "failed",
      "feedback: rest it first",
    ],
    overview: { turns: 1 },
  });
});

test("droid: a task list that is one string", async () => {
  const todos = "1. [completed] Mix\n2. [in_progress] Knead\n3. [cancelled] Glaze";
  const records = [
    {
      type: "message",
      timestamp: at(0),
      message: { role: "assistant", content: [{ type: "tool_use", name: "TodoWrite", input: { todos } }] },
    },
  ];
  expect((await readLog("droid", `.factory/sessions/-a/${ID}.jsonl`, records)).lines).toEqual([
    "todo: - [x] Mix\n- [ ] Knead\n- [-] Glaze",
  ]);
});

test("kiro: a command fails by its exit status, and the task list is no command", async () => {
  const used = (name, input, data) => [
    { kind: "AssistantMessage", data: { content: [{ kind: "toolUse", data: { toolUseId: "c", name, input } }] } },
    {
      kind: "ToolResults",
      data: {
        content: [
          { kind: "toolResult", data: { toolUseId: "c", status: "success", content: [{ kind: "json", data }] } },
        ],
      },
    },
  ];
  const records = [
    { kind: "Prompt", data: { content: [{ kind: "text", data: "bake" }], meta: { timestamp: SECONDS } } },
    ...used("shell", { command: "false" }, { exit_status: "exit status: 1" }),
    ...used("shell", { command: "true" }, { exit_status: "exit status: 0" }),
    ...used(
      "todo_list",
      { command: "complete" },
      { tasks: [{ task_description: "Mix", completed: true }, { task_description: "Knead" }] },
    ),
  ];
  expect((await readLog("kiro", `.kiro/sessions/cli/${ID}.jsonl`, records)).lines.slice(1)).toEqual([
    "shell: false",
    "failed: exit_status: exit status: 1",
    "shell: true",
    "result: exit_status: exit status: 0",
    "call: command: complete",
    "todo: - [x] Mix\n- [ ] Knead",
  ]);
});

test("antigravity: a step that is done may be a command that failed", async () => {
  const FAILED = "The command failed with exit code: 1";
  const step = (content) => ({
    source: "MODEL",
    type: "RUN_COMMAND",
    status: "DONE",
    created_at: at(0),
    content: `Created At: now\n\n\t${content}`,
  });
  const quoting = `The command completed successfully.\n${FAILED}`;
  const log = `.gemini/antigravity-cli/brain/${ID}/.system_generated/logs/transcript.jsonl`;
  expect((await readLog("antigravity", log, [step(FAILED), step(quoting)])).lines).toEqual([
    `failed: ${FAILED}`,
    `result: ${quoting}`,
  ]);
});

test("cursor: edit_file_v2 is an edit, wherever its text is", async () => {
  using home = new TempHome();
  const edit = (file, params, result) => ({
    type: 2,
    toolFormerData: {
      name: "edit_file_v2",
      params: JSON.stringify({ relativeWorkspacePath: file, ...params }),
      result: JSON.stringify(result),
    },
  });
  const [beforeContentId, afterContentId] = ["composer.content.1", "composer.content.2"];
  const rows = {
    "composerData:c1": { createdAt: START, fullConversationHeadersOnly: [1, 2, 3].map((bubbleId) => ({ bubbleId })) },
    "bubbleId:c1:1": edit("/a/inline", { streamingContent: "rye\n" }, {}),
    "bubbleId:c1:2": edit("/a/new", {}, { afterContentId }),
    "bubbleId:c1:3": edit("/a/changed", {}, { beforeContentId, afterContentId }),
    [beforeContentId]: "salt\nwheat\nwater",
    [afterContentId]: "salt\nspelt\nwater",
  };
  writeTables(home, editorPath(home, "Cursor", "globalStorage/state.vscdb"), {
    cursorDiskKV: Object.entries(rows).map(([key, value]) => ({ key, value })),
  });
  expect((await reading(home, "cursor")).lines.filter((line) => !line.startsWith("result"))).toEqual([
    "edit: /a/inline\n+rye",
    "edit: /a/new\n+salt\n+spelt\n+water",
    "edit: /a/changed\n-wheat\n+spelt",
  ]);
  expect(await found(home, "spelt")).toEqual(["c1"]);
});

test("devin: only the main chain is live, with what its compaction summarized", async () => {
  using home = new TempHome();
  const nodes = [
    [null, "user", "bake bread"],
    [0, "assistant", "A first try."],
    [0, "assistant", "Baked."],
    [2, "user", "burn it"],
    [3, "assistant", "Burnt."],
    [2, "user", "slice it"],
    [null, "system", "So far…", { summarized_from: 5 }],
    [6, "assistant", "Sliced."],
    [7, "user", "toast it"],
  ];
  writeTables(home, ".local/share/devin/cli/sessions.db", {
    sessions: [{ id: "d1", last_activity_at: SECONDS, main_chain_id: 7 }],
    message_nodes: nodes.map(([parent_node_id, role, content, metadata = null], node_id) => ({
      session_id: "d1",
      node_id,
      parent_node_id,
      metadata,
      created_at: SECONDS + node_id,
      chat_message: { role, content },
    })),
  });
  expect(await reading(home, "devin")).toMatchObject({
    lines: ["user: bake bread", "assistant: Baked.", "user: slice it", "assistant: Sliced."],
    overview: { turns: 2, lastWords: "Sliced." },
  });
});
