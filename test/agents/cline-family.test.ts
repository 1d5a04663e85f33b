import { expect, test } from "bun:test";
import { utimesSync } from "node:fs";
import { TempHome } from "../support/home";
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

const CLINE = "saoudrizwan.claude-dev";
const user = (...texts) => ({ role: "user", content: texts.map(text) });
const environment =
  "<environment_details>\n# Current Working Directory (/work/app (v2)) Files\na.ts\n</environment_details>";

function task(home, extension, id, messages, editor = "Code") {
  const folder = editorPath(home, editor, `globalStorage/${extension}/tasks/${id}`);
  writeJson(home, `${folder}/api_conversation_history.json`, messages);
  writeJson(home, `${folder}/ui_messages.json`, [{ ts: START }, { ts: START + 9000 }]);
  return folder;
}

test("a task with XML tools: typed text is found in its tags, and nowhere else", async () => {
  using home = new TempHome();
  task(home, CLINE, "1790000000000", [
    user("<task>\nadd retry\n</task>", "# task_progress RECOMMENDED", environment),
    { role: "assistant", content: "<thinking>hm</thinking>On it.\n<read_file>\n<path>q.xml</path>\n</read_file>" },
    user("[read_file for 'q.xml'] Result:", "<quiz><answer>42</answer></quiz>", environment),
    { role: "assistant", content: "<write_to_file><path>a.ts</path><content><b>x</b></content></write_to_file>" },
    user("[ERROR] You did not use a tool in your previous response!", environment),
    null,
    { role: "assistant", content: "<attempt_completion><result>Added.</result></attempt_completion>" },
    user(
      "[attempt_completion] Result:",
      "Continue the task, and then attempt completion again.\n<feedback>\nand test it\n</feedback>",
    ),
    { role: "assistant", content: "<execute_command><command>make test</command></execute_command>" },
  ]);
  expect(await conversation(home, "cline")).toEqual([
    "user: add retry",
    "assistant: On it.",
    "call: path: q.xml",
    "result: <quiz><answer>42</answer></quiz>",
    "edit: /work/app (v2)/a.ts",
    "assistant: Added.",
    "user: and test it",
    "shell: make test",
  ]);
  expect(await home.json("sessions")).toMatchObject([
    { tool: "cline", title: "add retry", turns: 2, updated: iso(9000) },
  ]);
  expect((await home.cw("1")).stderr).toContain("only Cline's editor extension");
});

test("a task that is in two editors is one session, the newer, and is not taken for deleted", async () => {
  using home = new TempHome();
  const older = task(home, CLINE, "task-1", [user("<task>first draft</task>")]);
  for (const name of ["api_conversation_history", "ui_messages"]) utimesSync(`${older}/${name}.json`, 1, 1);
  await home.cw("index");
  const newer = task(home, CLINE, "task-1", [user("<task>second draft</task>")], "Cursor");
  writeJson(home, `${newer}/../../state/taskHistory.json`, [{ id: "task-1", cwdOnTaskInitialization: "/work/api" }]);
  expect(await home.json("sessions")).toMatchObject([{ title: "second draft", cwd: "/work/api", kept: false }]);
});

test("Cline's CLI: reminders are not turns, outcomes are results, and it resumes by id", async () => {
  using home = new TempHome();
  const [id, cwd] = ["1790000000000_ab1cd", home.mkdir("app")];
  const outcome = (content) => ({ role: "user", content: [{ type: "tool_result", content }] });
  writeJson(home, `.cline/data/sessions/${id}/${id}.json`, { cwd, metadata: { title: "Retry uploads" } });
  writeJson(home, `.cline/data/sessions/${id}/${id}.messages.json`, {
    messages: [
      { ...user('<user_input mode="act">add retry</user_input>'), ts: START },
      user("[SYSTEM] This run is not complete."),
      { role: "assistant", content: [{ type: "tool_use", name: "run_commands", input: { commands: ["make", "ls"] } }] },
      outcome([{ query: "make", result: "no rule", success: false }]),
      outcome('{"query":"edit:a.ts","result":"Created","success":true}'),
    ],
  });
  expect(await conversation(home, "cline")).toEqual([
    "user: add retry",
    "shell: make\nls",
    "failed: no rule",
    "result: Created",
  ]);
  expect(await home.json("sessions")).toMatchObject([{ title: "Retry uploads", turns: 1, updated: iso() }]);
  expect(await resumed(home, "cline", "17900000")).toEqual([{ args: ["--id", id], cwd }]);
  expect((await home.cw("resume", id, "go on")).stderr).toContain("resume without one");
});

test("Roo Code: an answer inside a tool result is a turn, a summary is a recap, and a subtask is hidden", async () => {
  using home = new TempHome();
  const roo = "rooveterinaryinc.roo-cline";
  const main = task(
    home,
    roo,
    "main-task",
    [
      user("<user_message>\nadd retry\n</user_message>"),
      {
        role: "assistant",
        content: [{ type: "tool_use", name: "ask_followup_question", input: { question: "How many?" } }],
      },
      { role: "user", content: [{ type: "tool_result", content: [text("<answer>\nthree times\n</answer>")] }] },
      { ...user("We chose three."), isSummary: true },
      { role: "user", content: "[Sliding window truncation]", isTruncationMarker: true },
    ],
    "VSCodium",
  );
  writeJson(home, `${main}/history_item.json`, { workspace: "/work/app" });
  writeJson(home, `${task(home, roo, "sub", [user("<task>look</task>")])}/history_item.json`, {
    parentTaskId: "main-task",
  });
  expect(await conversation(home, "roo", "main-task")).toEqual([
    "user: add retry",
    "assistant: How many?",
    "user: three times",
    "recap: We chose three.",
  ]);
  expect(await home.json("sessions")).toMatchObject([{ id: "main-task", cwd: "/work/app" }]);
  expect(await parents(home, "roo")).toEqual({ sub: "main-task" });
});

test("Kilo Code lists both its stores, and deletes only from the one that is files", async () => {
  using home = new TempHome();
  const folder = task(home, "kilocode.kilo-code", "task-1", [user("<task>from the editor</task>")]);
  writeTables(home, ".local/share/kilo/kilo.db", {
    session: [{ id: "ses_k1", parent_id: null, directory: "/work/app", title: "", time_updated: START }],
    message: [
      { id: "m1", session_id: "ses_k1", time_created: START, data: { role: "user", time: { created: START } } },
    ],
    part: [{ id: "p1", session_id: "ses_k1", message_id: "m1", data: text("from the database") }],
  });
  expect(await home.json("sessions")).toMatchObject([{ title: "from the editor" }, { title: "from the database" }]);
  expect((await home.cw("delete", "-y", "ses_k1")).stderr).toContain("its own database");
  await home.cw("delete", "-y", "task-1");
  expect(home.exists(folder)).toBe(false);
  await home.cw("restore", "-y", "task-1");
  expect(home.exists(`${folder}/ui_messages.json`)).toBe(true);
});

test("deleting a task that is in two editors takes both copies, and restoring brings both back", async () => {
  using home = new TempHome();
  const copies = ["Code", "Cursor"].map((editor) => task(home, CLINE, "task-1", [user("<task>draft</task>")], editor));
  const other = task(home, CLINE, "task-2", [user("<task>another</task>")]);
  await home.cw("delete", "-y", "--force", "task-1");
  expect(await home.json("sessions")).toMatchObject([{ id: "task-2" }]);
  await home.cw("restore", "-y", "task-1");
  expect([...copies, other].map((folder) => home.exists(`${folder}/ui_messages.json`))).toEqual([true, true, true]);
});

test.each([
  ["cline", (home) => `${task(home, CLINE, "t1", [])}/api_conversation_history.json`],
  ["roo", (home) => `${task(home, "rooveterinaryinc.roo-cline", "t1", [])}/api_conversation_history.json`],
  ["kilo's extension", (home) => `${task(home, "kilocode.kilo-code", "t1", [])}/api_conversation_history.json`],
  ["kilo's database", () => ".local/share/kilo/kilo.db"],
  ["cline's CLI", () => ".cline/data/sessions/t1/t1.messages.json"],
])("damage to %s costs one warning line and a doctor failure", async (_, path) => {
  using home = new TempHome();
  await expectDamageReported(home, (garbage) => home.write(path(home), garbage));
});
