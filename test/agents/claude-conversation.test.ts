import { expect, test } from "bun:test";
import { readPortableSession } from "../../src/features/machines/portable-session";
import { found, hits } from "../support/catalog";
import { TempHome } from "../support/home";
import { jsonl } from "../support/jsonl";
import { PICTURE, reading } from "./fixtures/reading";
import { at, ID } from "./fixtures/stores";

const user = (content, more = {}) => ({ type: "user", message: { role: "user", content }, ...more });
const typed = (content, more = {}) => user(content, { origin: { kind: "human" }, entrypoint: "cli", ...more });
const reply = (...content) => ({ type: "assistant", message: { model: "opus", content } });
const says = (text) => reply({ type: "text", text });
const call = (id, name, input) => reply({ type: "tool_use", id, name, input });
const result = (id, content, more = {}, failed = undefined) =>
  user([{ type: "tool_result", tool_use_id: id, content, is_error: failed }], more);
const command = (name, words) =>
  user(
    `<command-name>/${name}</command-name>\n  <command-message>${name}</command-message>\n  <command-args>${words}</command-args>`,
  );
const REFUSED = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:";
const refusal = (id, words) => result(id, `${REFUSED}\n${words}`, {}, true);
const notification = (body) => `<task-notification>\n<tool-use-id>a</tool-use-id>\n${body}\n</task-notification>`;

function write(home: TempHome, ...records) {
  const cwd = home.mkdir("kiln");
  const chain = records.map((record, n) => ({
    uuid: `u${n}`,
    parentUuid: n ? `u${n - 1}` : null,
    cwd,
    timestamp: at(n),
    ...record,
  }));
  home.write(`.claude/projects/-kiln/${ID}.jsonl`, jsonl(...chain));
}

async function read(...records) {
  using home = new TempHome();
  write(home, ...records);
  return await reading(home, "claude");
}

test.each(["goal", "plan"])("/%s TEXT is a turn and a title, and other built-in commands are neither", async (name) => {
  using home = new TempHome();
  write(
    home,
    command("model", "opus"),
    command(name, "glaze the teapot"),
    user("<local-command-stdout>Set</local-command-stdout>"),
    says("On it."),
    command("goal", "clear"),
  );
  expect(await reading(home, "claude")).toMatchObject({
    lines: ["user: glaze the teapot", "assistant: On it."],
    overview: { turns: 1, title: "glaze the teapot" },
  });
  expect(await found(home, "teapot")).toEqual([ID]);
});

test("a paste is kept without its wrapper, and the words typed beside it are the title", async () => {
  const paste = (text) => `\n\n<pasted_content id="9f">\n${text}\n</pasted_content id="9f">\n\n`;
  expect(await read(typed(`${paste("  at fire (kiln.js)")} why did it crack`), typed(paste("cone 6")))).toMatchObject({
    lines: ["user:   at fire (kiln.js)\n\nwhy did it crack", "user: cone 6"],
    overview: { title: "why did it crack", lastPrompt: "cone 6", turns: 2 },
  });
});

test("an answer is the user's own words, and no turn", async () => {
  using home = new TempHome();
  const options = [{ label: "Stoneware", description: "sturdy" }, { label: "Porcelain" }];
  const two = { answers: { "Size?": "Large", "Lid?": "Yes" }, annotations: { "Lid?": { notes: "with a knob" } } };
  write(
    home,
    typed("pick a clay"),
    call("a", "AskUserQuestion", { questions: [{ question: "Which clay?", options }] }),
    result("a", 'User has answered your questions: "Which clay?"="Red "terra" cotta". You can now continue.'),
    call("b", "AskUserQuestion", { questions: [{ question: "Size?" }, { question: "Lid?" }] }),
    result("b", "Answered.", { toolUseResult: two }),
    call("c", "mcp__wiki__ask_question", { question: "What is slip?" }),
    call("d", "AskUserQuestion", { questions: [{ question: "Handle?" }] }),
    result("d", "Nobody was there to answer."),
  );
  expect(await reading(home, "claude")).toMatchObject({
    overview: { turns: 1 },
    lines: [
      "user: pick a clay",
      "question: Which clay?\n- Stoneware: sturdy\n- Porcelain",
      'answer: Red "terra" cotta',
      "question: Size?\n\nLid?",
      "answer: Size? → Large\nLid? → Yes\nwith a knob",
      "call: question: What is slip?",
      "question: Handle?",
      "result: Nobody was there to answer.",
    ],
  });
  expect(await hits(home, "cotta")).toMatchObject([{ where: "user" }]);
  expect((await home.json("show", ID, "--outline")).outline).toHaveLength(1);
});

test("a plan has its verdict, and the one that the user edited is the one approved", async () => {
  const { lines, overview } = await read(
    typed("plan a firing"),
    call("a", "ExitPlanMode", { plan: "1. Fire fast" }),
    refusal("a", "go slower"),
    call("b", "ExitPlanMode", { plan: "1. Fire slowly" }),
    result("b", "You are not in plan mode.", {}, true),
    call("c", "ExitPlanMode", { plan: "1. Fire slowly" }),
    result("c", "User has approved your plan.\n\n## Approved Plan (edited by user):\n1. Fire overnight"),
  );
  expect(lines.slice(1)).toEqual([
    "plan: 1. Fire fast",
    "rejected",
    "feedback: go slower",
    "plan: 1. Fire slowly",
    "failed: You are not in plan mode.",
    "plan: 1. Fire slowly",
    "plan: 1. Fire overnight",
    "approved",
  ]);
  expect(overview).toMatchObject({ turns: 1, lastWords: "1. Fire overnight" });
});

test("what the user said on refusing or allowing a call is feedback, and the same words in a file are not", async () => {
  const allowed = result("b", "done");
  allowed.message.content.push(
    { type: "text", text: "but wear gloves" },
    { type: "text", text: "<system-reminder>x</system-reminder>" },
  );
  const { lines } = await read(
    typed("clean up"),
    refusal("a", "keep the shards"),
    allowed,
    result("c", `${REFUSED}\nnothing`),
  );
  expect(lines.slice(1)).toEqual([
    `failed: ${REFUSED}`,
    "feedback: keep the shards",
    "result: done",
    "feedback: but wear gloves",
    `result: ${REFUSED}\nnothing`,
  ]);
});

test("tasks that are made one at a time are a list, and a handoff names the open ones", async () => {
  using home = new TempHome();
  const create = (id, subject) => [call(id, "TaskCreate", { subject }), result(id, `Task #${id} created successfully`)];
  const update = (taskId, status, failed) => [
    call(status, "TaskUpdate", { taskId, status }),
    result(status, "Updated", {}, failed),
  ];
  write(
    home,
    typed("make a pot"),
    ...create("1", "Wedge"),
    ...create("2", "Throw\nthe pot"),
    ...create("3", "Paint"),
    ...update("1", "completed"),
    ...update("3", "deleted"),
    ...update("2", "completed", true),
  );
  const { lines } = await reading(home, "claude");
  expect(lines.findLast((line) => line.startsWith("todo"))).toBe("todo: - [x] Wedge\n- [ ] Throw the pot");
  home.fakeProgram("codex");
  await home.cw(ID, "codex");
  const [{ id }] = await home.json("full", "--tool", "codex");
  expect((await home.cw("show", id, "--full")).stdout).toContain("To-dos:\n```\n- [x] Wedge\n- [ ] Throw the pot\n```");
});

test("results of subagents and messages of teammates are no turns", async () => {
  const queued = {
    type: "queued_command",
    commandMode: "task-notification",
    prompt: notification("<status>failed</status><summary>&quot;a &amp;&amp; b&quot; exited 1</summary>"),
  };
  const { lines, overview } = await read(
    typed("survey the shelves"),
    result("z", "unrelated"),
    call("a", "Agent", { prompt: "top shelf" }),
    result("a", "Async agent launched successfully."),
    user(
      `${notification("<summary>Agent finished</summary>\n<result>Two <b>mugs</b></result>")}\nFull transcript available at: /tmp/a`,
      { origin: { kind: "task-notification" } },
    ),
    { type: "attachment", attachment: queued },
    call("b", "Task", { prompt: "low shelf" }),
    result("b", "One bowl"),
    user(
      '<teammate-message teammate_id="ann">\nA vase\n</teammate-message>\n\n<teammate-message teammate_id="ann">\n{"type":"idle_notification"}\n</teammate-message>',
    ),
  );
  expect(lines.slice(3)).toEqual([
    "result: Async agent launched successfully.",
    "subagent: Agent finished\n\nTwo <b>mugs</b>",
    'failed: "a && b" exited 1',
    "call: prompt: low shelf",
    "subagent: One bowl",
    "subagent: A vase",
    'result: {"type":"idle_notification"}',
  ]);
  expect(overview.turns).toBe(1);
});

test("a teammate's own session is titled by the work that it was given", async () => {
  expect(
    await read(user('<teammate-message teammate_id="lead">Load the kiln</teammate-message>'), says("Loaded.")),
  ).toMatchObject({
    lines: ["task: Load the kiln", "assistant: Loaded."],
    overview: { turns: 0, title: "Load the kiln" },
  });
});

test("an image is a mark, whose data is given on request and is never searched", async () => {
  using home = new TempHome();
  const image = { type: "image", source: { type: "base64", media_type: "image/png", data: PICTURE } };
  write(home, typed([image]), result("a", [image]), typed([{ type: "text", text: "is this glaze safe" }, image]));
  expect(await reading(home, "claude")).toMatchObject({
    lines: ["user: [Image #1] [image/png 5]", "result [image/png 5]", "user: is this glaze safe [image/png 5]"],
    images: [PICTURE, PICTURE, PICTURE],
    overview: { title: "is this glaze safe", turns: 2 },
  });
  expect(await found(home, PICTURE)).toEqual([]);
});

const apiError = (error, text) => ({
  type: "assistant",
  isApiErrorMessage: true,
  error,
  message: { model: "<synthetic>", content: [{ type: "text", text }] },
});

test("a stop says why, once, and is no title, last words or search hit", async () => {
  using home = new TempHome();
  const limit = apiError("rate_limit", "Come back at dawn");
  write(
    home,
    typed("hi"),
    user([{ type: "text", text: "[Request interrupted by user]" }]),
    apiError("server_error", "Overloaded"),
    says("Hello."),
    limit,
    limit,
  );
  expect(await reading(home, "claude")).toMatchObject({
    lines: ["user: hi", "interrupted", "error: Overloaded", "assistant: Hello.", "rate-limit: Come back at dawn"],
    overview: { title: "hi", lastWords: "Hello.", model: "opus", updated: Date.parse(at(3)) },
  });
  expect(await found(home, "dawn")).toEqual([]);
});

test("a reply that the user broke off is kept, and Claude Code's filler is not", async () => {
  const synthetic = (text) => ({ ...apiError(undefined, text), isApiErrorMessage: false });
  const { lines, overview } = await read(
    typed("hi"),
    says("Hello."),
    typed("mix a glaze"),
    synthetic("First weigh the"),
    user([{ type: "text", text: "[Request interrupted by user]" }]),
    synthetic("No response requested."),
  );
  expect(lines.slice(3)).toEqual(["assistant: First weigh the", "interrupted"]);
  expect(overview).toMatchObject({ model: "opus", lastWords: "First weigh the" });
});

test("a record that is marked as a person's is theirs, whatever it says", async () => {
  const prompts = [
    "Continue from where you left off.",
    notification("<result>x</result>"),
    "[Request interrupted by user]",
  ];
  expect((await read(...prompts.map((prompt) => typed(prompt)))).lines).toEqual(
    prompts.map((prompt) => `user: ${prompt}`),
  );
});

test("a session is scripted until a person types in it, and keeps its last permission mode", async () => {
  const scripted = user("run the report", { entrypoint: "sdk-cli", permissionMode: "default" });
  expect((await read(scripted)).overview).toMatchObject({ scripted: true, permissionMode: "default" });
  const { overview } = await read(scripted, typed("again"), scripted, {
    type: "permission-mode",
    permissionMode: "plan",
  });
  expect(overview).toMatchObject({ scripted: undefined, permissionMode: "plan" });
});

test("every view shows each kind of message", async () => {
  using home = new TempHome();
  write(
    home,
    typed([
      { type: "text", text: "plan a firing" },
      { type: "image", source: { media_type: "image/png", data: PICTURE } },
    ]),
    call("a", "AskUserQuestion", { questions: [{ question: "Which cone?" }] }),
    result("a", "", { toolUseResult: { answers: { "Which cone?": "Six" } } }),
    call("b", "ExitPlanMode", { plan: "Fire fast" }),
    refusal("b", "go slower"),
    call("c", "TaskCreate", { subject: "Wedge", description: "Knead well" }),
    result("c", "Task #1 created"),
    user(notification("<result>Two mugs</result>")),
    apiError("rate_limit", "Come back at dawn"),
  );
  const inOrder = [
    "plan a firing",
    "\\[Image 1, image/png, 5 B\\]",
    "Question for the user",
    "Which cone",
    "s answer",
    "Six",
    "Plan",
    "Fire fast",
    "Plan rejected",
    "s feedback",
    "go slower",
    "Knead well",
    "Wedge",
    "Subagent",
    "Two mugs",
    "Stopped by a rate limit",
    "Come back at dawn",
  ];
  for (const [args, env] of [[[]], [["--full"]], [["--full"], { CROSSWEAVE_COLOR: "always" }], [["--html"]]])
    expect((await home.run(["show", ID, ...args], { env })).stdout).toMatch(new RegExp(inOrder.join(".*"), "s"));
  expect((await home.json("show", ID, "--full")).messages).toMatchObject([
    { role: "user", images: [{ number: 1, mediaType: "image/png", bytes: 5 }] },
    { role: "assistant", kind: "question" },
    { role: "user", kind: "answer" },
    { role: "assistant", kind: "plan" },
    { role: "user", kind: "verdict", approved: false },
    { role: "user", kind: "feedback" },
    { role: "call" },
    { role: "result", action: "todo" },
    { role: "result", kind: "subagent" },
    { role: "output", kind: "stop", reason: "rate-limit" },
  ]);
  home.fakeProgram("codex");
  await home.cw(ID, "codex");
  const [{ id, turns }] = await home.json("full", "--tool", "codex");
  expect(turns).toBe(1);
  expect((await home.cw("show", id, "--full")).stdout).toMatch(/Which cone.*Six.*Fire fast.*go slower.*Two mugs/s);
});

test("doctor counts the kinds that the reader does not know, and the store is still sound", async () => {
  using home = new TempHome();
  const strange = [
    { type: "hologram" },
    { type: "hologram" },
    reply({ type: "song" }),
    { type: "attachment", attachment: { type: "smell\x1b[2J" } },
  ];
  write(home, typed("make a pot"), { type: "last-prompt" }, ...strange);
  const { stores, ok } = await home.json("doctor", "--tool", "claude");
  expect([ok, stores[0].unknownKinds]).toEqual([
    true,
    { "record hologram": 2, "block song": 1, "attachment smell": 1 },
  ]);
  expect((await home.cw("doctor")).stdout).toMatch(/claude: 3 unknown kinds .*record hologram \(2\)/);
  const { overview } = await read(...Array.from({ length: 30 }, (_, n) => ({ type: `kind${n}` })));
  expect([Object.keys(overview.unknownKinds).length, overview.unknownKinds.others]).toEqual([21, 10]);
});

test("another machine is sent each message's kind and details", async () => {
  using home = new TempHome();
  const image = { type: "image", source: { media_type: "image/png", data: PICTURE } };
  write(
    home,
    typed([image]),
    call("a", "ExitPlanMode", { plan: "Fire" }),
    refusal("a", "no"),
    apiError("rate_limit", "Later"),
  );
  const sent = await home.run(["peer"], {
    input: JSON.stringify({ version: 1, ask: "session", tool: "claude", id: ID }),
  });
  const received = await readPortableSession(home.write("sent", sent.stdout), {
    tool: "claude",
    id: ID,
    machine: "far",
  });
  expect(received.messages).toMatchObject([
    { images: [{ number: 1, mediaType: "image/png", bytes: 5 }] },
    { kind: "plan" },
    { kind: "verdict", approved: false },
    { kind: "feedback" },
    { kind: "stop", reason: "rate-limit" },
  ]);
});
