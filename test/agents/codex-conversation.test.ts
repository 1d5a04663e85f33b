import { expect, test } from "bun:test";
import { callsInScript } from "../../src/agents/adapters/codex/script";
import { found } from "../support/catalog";
import { TempHome } from "../support/home";
import { jsonl } from "../support/jsonl";
import { PICTURE, reading } from "./fixtures/reading";
import { at, ID } from "./fixtures/stores";

const event = (type, more = {}) => ({ type: "event_msg", payload: { type, ...more } });
const item = (type, more) => event("item_completed", { item: { type, ...more } });
const model = (type, more) => ({ type: "response_item", payload: { type, ...more } });
const toModel = (...content) => model("message", { role: "user", content });
const words = (text) => ({ type: "input_text", text });
const prompt = (text) => item("UserMessage", { content: [{ type: "text", text }] });
const goal = (objective, status = "active") =>
  event("thread_goal_updated", { goal: { objective, status, createdAt: 1 } });
const script = (id, input, ...rest) => [
  model("custom_tool_call", { call_id: id, name: "exec", input }),
  ...rest.filter((one) => one.type),
  model("custom_tool_call_output", {
    call_id: id,
    output: ["Script completed\nOutput:\n", ...rest.filter((one) => !one.type)].map(words),
  }),
];
const outcome = (exit_code, output) => JSON.stringify({ chunk_id: "c", exit_code, output });

function write(home: TempHome, records, meta = {}) {
  const all = [
    { type: "session_meta", payload: { id: ID, cwd: home.mkdir("loom"), timestamp: at(0), source: "cli", ...meta } },
    ...records,
  ];
  const numbered = all.map((record, n) => ({ timestamp: at(n), ordinal: meta.history_mode && n, ...record }));
  home.write(`.codex/sessions/2025/05/01/rollout-2025-05-01T09-00-00-${ID}.jsonl`, jsonl(...numbered));
}

async function read(records, meta = {}) {
  using home = new TempHome();
  write(home, records, meta);
  return await reading(home, "codex");
}

test("a plan is the reply, and Codex's go-ahead approves it", async () => {
  using home = new TempHome();
  const planned = [
    prompt("plan a scarf"),
    item("Plan", { text: "Warp the alpaca\n" }),
    model("message", { role: "assistant", content: [words("<proposed_plan>\nWarp the alpaca\n</proposed_plan>")] }),
  ];
  write(home, planned);
  expect(await home.json("full")).toMatchObject([{ lastWords: "Warp the alpaca" }]);
  expect(await found(home, "alpaca")).toEqual([ID]);
  const go = prompt("Implement the plan.");
  expect((await read([...planned, go, go])).lines.slice(1)).toEqual([
    "plan: Warp the alpaca",
    "approved",
    "user: Implement the plan.",
    "user: Implement the plan.",
  ]);
});

test("a goal is a prompt, once, unless the model set it", async () => {
  const reminder = [
    toModel(words('<codex_internal_context source="goal">\nKeep going.\n</codex_internal_context>')),
    model("function_call_output", { name: "goal_objective", output: "weave a rug" }),
  ];
  const own = [
    model("function_call", { name: "create_goal", call_id: "g", arguments: "{}" }),
    goal("dye the wool"),
    model("function_call_output", { call_id: "g", output: "Set" }),
  ];
  expect(
    await read([
      goal("weave a rug"),
      ...reminder,
      item("AgentMessage", { content: "Weaving." }),
      goal("weave a rug", "complete"),
      ...own,
    ]),
  ).toMatchObject({
    lines: ["user: weave a rug", "assistant: Weaving.", "call", "result: Set"],
    overview: { title: "weave a rug", turns: 1 },
  });
});

test("in a legacy rollout, the edits, commands and tasks of scripts are recognised", async () => {
  using home = new TempHome();
  const changes = { [home.path("loom/warp.txt")]: { type: "add", content: "forty ends\n" } };
  write(home, [
    event("user_message", { message: "go on" }),
    ...script(
      "a",
      'await tools.apply_patch(patch); text(await tools.exec_command({cmd:"ls /none"}))',
      event("patch_apply_end", { call_id: "p", success: true, stdout: "A warp.txt", changes }),
      outcome(2, "no such file"),
    ),
    ...script(
      "b",
      "text(await tools.exec_command({cmd:'make'})); text(await tools.exec_command({cmd:`echo \"(\"`}))",
      outcome(0, "made"),
      outcome(1, "("),
    ),
    ...script("c", 'const r = await tools.exec_command({"cmd": "date"}); text(r.output)', "Monday"),
    ...script("d", 'await tools.update_plan({plan:[{step:"hem it",status:"pending"}]})'),
    ...script("e", "for (const cmd of all) text(await tools.exec_command({cmd}))", outcome(0, "ok")),
  ]);
  expect((await reading(home, "codex")).lines.slice(1)).toEqual([
    `edit: ${home.path("loom/warp.txt")}\n+forty ends`,
    "result: A warp.txt",
    "shell: ls /none",
    "failed: no such file",
    "shell: make",
    "result: made",
    'shell: echo "("',
    "failed: (",
    "shell: date",
    expect.stringMatching(/^result: .*Monday$/s),
    "todo: - [ ] hem it",
    "call: for (const cmd of all) text(await tools.exec_command({cmd}))",
    expect.stringMatching(/^result: .*"ok"/s),
  ]);
  expect(await home.json("trace", home.path("loom/warp.txt"))).toMatchObject([{ id: ID }]);
});

test("in a paginated rollout, a command that outlasts its script is read once", async () => {
  const late = item("CommandExecution", { id: "x", command: ["sh", "-c", "sleep 9"], status: "declined" });
  const { lines } = await read([...script("a", 'tools.exec_command({cmd:"sleep 9"})'), late], {
    history_mode: "paginated",
  });
  expect(lines.filter((line) => /^shell|^failed/.test(line))).toEqual(["shell: sleep 9", "failed"]);
});

test("a shell escape is read once, whether or not an event reports it", async () => {
  const told = (command, code) =>
    toModel(
      words(
        `<user_shell_command>\n<command>\n${command}\n</command>\n<result>\nExit code: ${code}\nOutput:\nfrayed\n</result>\n</user_shell_command>`,
      ),
    );
  const reported = item("CommandExecution", { command: "ls warp", source: "user_shell", aggregated_output: "frayed" });
  const { lines } = await read([prompt("check the loom"), reported, told("ls warp", 0), told("ls weft", 2)]);
  expect(lines.slice(1)).toEqual([
    "shell: ls warp",
    "result: frayed",
    "shell: ls weft",
    "failed: Exit code: 2\nOutput:\nfrayed",
  ]);
});

test("a review is one turn, and the prompt after one that was cut short is another", async () => {
  const typed = (message) => event("user_message", { message });
  const review = [event("entered_review_mode"), typed("check the hem")];
  const next = [toModel(words("go on")), typed("go on")];
  const { lines } = await read([...review, typed("check the hem"), ...next, ...review, ...next]);
  expect(lines).toEqual(["user: check the hem", "user: go on", "user: check the hem", "user: go on"]);
});

test("a tool's name in a string or a comment of a script is no call", () => {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: The text is a script.
  expect(callsInScript('// tools.a()\ntext("tools.b()"); tools.c({ n: ")" }); tools.d(`${x}`); tools.e("')).toEqual([
    { tool: "c", input: { n: ")" } },
    { tool: "d" },
    { tool: "e" },
  ]);
});

test("questions, images, subagents' results and stops", async () => {
  const questions = [{ id: "yarn", question: "Which yarn?", options: [{ label: "Wool" }] }];
  const { lines, images, overview } = await read([
    toModel(
      words("<image name=[Image #1]>"),
      { type: "input_image", image_url: `data:image/png;base64,${PICTURE}` },
      words("</image>"),
      words("copy this"),
    ),
    prompt("copy this"),
    model("function_call", { name: "request_user_input", call_id: "q", arguments: JSON.stringify({ questions }) }),
    model("function_call_output", { call_id: "q", output: '{"answers":{"yarn":{"answers":["Wool"]}}}' }),
    model("agent_message", {
      author: "/root/count",
      recipient: "/root",
      content: [words("Message Type: FINAL_ANSWER\nPayload:\nNine skeins")],
    }),
    toModel(words('<subagent_notification>{"status":{"completed":"Two cones"}}</subagent_notification>')),
    event("turn_aborted", { reason: "interrupted" }),
    event("task_complete", { error: { message: "Try later.", codex_error_info: "usage_limit_exceeded" } }),
    item("Telepathy"),
  ]);
  expect(lines).toEqual([
    "user: copy this [image/png 5]",
    "question: Which yarn?\n- Wool",
    "answer: Wool",
    "subagent: Nine skeins",
    "subagent: Two cones",
    "interrupted",
    "rate-limit: Try later.",
  ]);
  expect([images, overview.unknownKinds]).toEqual([[PICTURE], { "event Telepathy": 1 }]);
});

test("a run of codex exec is scripted until it is resumed on the screen", async () => {
  const context = {
    type: "turn_context",
    payload: { approval_policy: "never", approvals_reviewer: "user", sandbox_policy: { type: "read-only" } },
  };
  const run = [context, prompt("count threads")];
  expect((await read(run, { source: "exec" })).overview).toMatchObject({
    scripted: true,
    permissionMode: "never read-only",
  });
  const typed = event("task_started", { turn_attribution: { turn_trigger: "user" } });
  expect((await read([...run, typed], { source: "exec" })).overview.scripted).toBeUndefined();
});
