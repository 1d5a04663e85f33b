import { describe, expect, test } from "bun:test";
import { appendFileSync, rmSync } from "node:fs";
import type { MadeUpSession, MadeUpTool, Step } from "../../../scripts/made-up/session";
import { listed, messages, onWindows } from "../../support/catalog";
import { TempHome } from "../../support/home";
import { PNG } from "../../support/image";

const STATE = "[State of the work at the handoff]";
const PLAN = Array.from({ length: 15 }, (_, at) => `${at + 1}. Move shard ${at + 1}. ${"Check it. ".repeat(20)}`)
  .join("\n")
  .trim();
const FAILURE = { run: "npm test", output: "FAIL cart expires early", failed: true };
const WORK: Step[] = [
  { user: "move the cart to Redis" },
  { edit: "src/cart.ts", from: "Map", to: "RedisStore" },
  FAILURE,
  { todos: { "port the cart": "completed", "fix expiry": "pending" } },
  { reply: "One test fails." },
];

const count = (text: string, part: string) => text.split(part).length - 1;
const reads = (length: number): Step[] =>
  Array.from({ length }, (_, at) => ({ run: `cat part${at}`, output: `text of ${at} ${"x ".repeat(600)}` }));

/** Adds Claude records that have no parent named, and so carry the conversation on. */
function append(session: Pick<MadeUpSession, "path">, ...records: object[]) {
  const lines = records.map((record) => `${JSON.stringify({ timestamp: new Date().toISOString(), ...record })}\n`);
  appendFileSync(session.path, lines.join(""));
}

const prompt = (content: unknown) => ({ type: "user", message: { role: "user", content } });
const reply = (...content: object[]) => ({ type: "assistant", message: { role: "assistant", content } });
const says = (text: string) => reply({ type: "text", text });
function call(name: string, input: object, content: unknown, fields = {}) {
  const id = crypto.randomUUID();
  return [
    reply({ type: "tool_use", id, name, input }),
    { ...prompt([{ type: "tool_result", tool_use_id: id, content }]), ...fields },
  ];
}

/** Hands a session over, and gives the new one with all its text. */
async function hand(home: TempHome, from: { id: string }, tool: string, ...args: string[]) {
  home.fakeProgram(tool);
  const known = (await listed(home)).map(({ id }) => id);
  expect(await home.cw(from.id, tool, ...args)).toMatchObject({
    code: 0,
    stderr: expect.not.stringContaining("could not"),
  });
  const [session] = (await listed(home)).filter(({ id }) => !known.includes(id));
  const history = await messages(home, session.id);
  return { ...session, path: session.source.path, history, text: history.map(({ text }) => text).join("\n") };
}

function planned(home: TempHome, filler: number) {
  const session = home.session("claude", { steps: [{ user: "plan the migration" }] });
  const questions = [{ question: "Which database?", options: [{ label: "Postgres" }, { label: "Redis" }] }];
  append(
    session,
    ...call("AskUserQuestion", { questions }, "", {
      toolUseResult: { answers: { "Which database?": "Postgres, please" } },
    }),
    ...call("Write", { file_path: home.path(".claude/plans/shards.md"), content: `${PLAN}\n` }, "Written."),
    ...call("ExitPlanMode", { plan: PLAN }, "User has approved your plan."),
    ...call("Agent", { prompt: "count the burrows" }, "There are nine burrows."),
    ...call("TaskCreate", { subject: "Throw the pot", description: "On the wheel" }, "Task #1 created successfully"),
  );
  session.clock = Date.now();
  session.add({ recap: "The work so far is the schema." }, ...reads(filler), FAILURE, { reply: "One test fails." });
  return session;
}

describe("the budget", () => {
  const matters = [PLAN, "Postgres, please", "nine burrows", "Throw the pot", "On the wheel", FAILURE.output];

  test("folds nothing while there is room, and gives each thing once", async () => {
    using home = new TempHome();
    const { text } = await hand(home, planned(home, 20), "codex");
    expect(text).not.toMatch(/trimmed|left out|shards\.md/);
    expect(matters.map((part) => count(text, part))).toEqual(matters.map(() => 1));
    expect(count(text, "x ".repeat(599))).toBe(20);
  });

  test("is spent, and 220 file reads push out nothing that matters", async () => {
    using home = new TempHome();
    const source = planned(home, 220);
    for (const tokens of [3000, 40_000]) {
      const { text } = await hand(home, source, "codex", "--budget", String(tokens));
      for (const part of [...matters, "Which database?", "the schema", "text of 219"]) expect(text).toContain(part);
      expect(Buffer.byteLength(text)).toBeWithin(tokens * 3.5 * 0.9, tokens * 3.5);
    }
    expect((await hand(home, source, "codex", "--budget", "200k")).text).not.toMatch(/trimmed|left out/);
  });

  test("is filled from the end of a session that is many times its size", async () => {
    using home = new TempHome();
    const { text } = await hand(home, planned(home, 3000), "codex", "--budget", "5k");
    for (const part of [...matters, "text of 2999 ", "text of 2990 "]) expect(text).toContain(part);
    expect(Buffer.byteLength(text)).toBeWithin(5000 * 3.5 * 0.9, 5000 * 3.5);
  });

  test("a paste gives way to the last reply, and a plan that came as a prompt does not", async () => {
    using home = new TempHome();
    const plan = `Implement the following plan:\n${Array(6).fill(PLAN).join("\n")}`;
    const paste = `why this? ${"汉字 log line\n".repeat(20_000)} is it the disk?`;
    const steps = [{ user: plan }, { reply: "Done." }, { user: paste }, { reply: "It is the disk." }];
    const { text } = await hand(home, home.session("claude", { steps }), "codex", "--budget", "12k");
    for (const part of [plan, "why this?", "is it the disk?", "It is the disk."]) expect(text).toContain(part);
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(12_000 * 3.5);
  });
});

describe("the state of the work", () => {
  const stateIn = (text: string) => text.slice(text.indexOf(STATE));

  test.each(["is there", "is forgotten"])("is cumulative and stands once when the first session %s", async (fate) => {
    using home = new TempHome();
    const first = home.session("codex", { steps: WORK });
    const second = await hand(home, first, "claude");
    const todos = [{ content: "write the docs", status: "pending" }];
    append(second, prompt("now the docs"), ...call("Write", { file_path: "/p/README.md", content: "Hi" }, "Written."));
    append(second, ...call("TodoWrite", { todos }, "Updated."), says("Begun."));
    if (fate === "is forgotten") expect((await home.cw("forget", first.id, "--yes")).code).toBe(0);

    const { text, origin } = await hand(home, await hand(home, second, "kimi"), "codebuddy");
    expect(origin).toMatchObject({ kind: "handoff", tool: "kimi" });
    const parts = [STATE, "Continue the work", "move the cart", "RedisStore", FAILURE.output, "fix expiry", "Begun."];
    expect(parts.map((part) => count(text, part))).toEqual(parts.map(() => 1));
    expect(stateIn(text)).toMatch(/cart\.ts\n.*README\.md.*FAIL cart.*\[ \] fix expiry\n- \[ \] write the docs/s);
  });

  test("is taken up from a handoff that cw 0.1.0 wrote", async () => {
    using home = new TempHome();
    const fenced = (text: string) => `\`\`\`\n${text}\n\`\`\``;
    const state = [
      `One fails.\n\n${STATE}`,
      `Files edited:\n${fenced("/p/cart.ts")}`,
      `Last commands:\n${fenced("$ npm test\n[FAILED]\nFAIL cart\n$ ls\n[succeeded]\ncart.ts")}`,
      `Open to-dos:\n${fenced("- [ ] fix expiry")}`,
    ];
    const seed = "Continue the work from this codex session (gone). cw carried it over: the messages below are that.";
    const steps = [{ user: seed }, { user: "move the cart" }, { reply: state.join("\n\n") }, { user: "go on" }];
    const { text } = await hand(home, home.session("claude", { steps }), "codex");
    expect(count(text, STATE)).toBe(1);
    expect(stateIn(text)).toMatch(/\/p\/cart\.ts.*Still failing.*npm test.*FAIL cart.*fix expiry/s);
  });

  test("keeps a failing test through other failures, until it passes", async () => {
    using home = new TempHome();
    const misses = ["a", "b", "c", "d", "e", "f"].map((word) => ({ run: `grep ${word}`, output: "", failed: true }));
    const source = home.session("claude", { steps: [...WORK, ...misses] });
    expect(stateIn((await hand(home, source, "codex")).text)).toContain(FAILURE.output);
    source.add({ run: "npm test", output: "ok" });
    expect(stateIn((await hand(home, source, "codex")).text)).not.toContain(FAILURE.output);
  });

  test("has the checkout as it is now, why the source stopped, and the prompt to answer", async () => {
    using home = new TempHome();
    const cwd = home.mkdir("app");
    Bun.spawnSync(["git", "init", "-q", "-b", "carts", cwd], { env: home.env });
    home.write("app/notes 数据.txt", "");
    const source = home.session("claude", { cwd, steps: [...WORK, { user: "now fix it" }] });
    append(source, { ...says("You've hit your limit"), isApiErrorMessage: true, error: "rate_limit" });
    const ending = "Claude Code stopped at a rate limit. The user's last prompt was never answered";
    const second = await hand(home, source, "codex");
    expect(stateIn(second.text)).toMatch(/On branch carts\nUncommitted:\n\?\? notes 数据\.txt/);
    expect(second.text).toContain(ending);
    rmSync(home.path("app/notes 数据.txt"));
    const { text } = await hand(home, second, "kimi");
    expect(stateIn(text)).toContain("Nothing is uncommitted.");
    expect([count(text, ending), count(text, "now fix it"), count(text, "hit your limit")]).toEqual([1, 1, 1]);
  });
});

describe("a second handoff", () => {
  test("takes the first session as it was left, and whole if there is room", async () => {
    using home = new TempHome();
    const first = home.session("claude", { steps: [...WORK, { user: "read on" }, ...reads(30)] });
    const second = await hand(home, first, "codex", "--budget", "1k");
    expect(second.text).not.toContain("text of 3 ");
    first.clock = Date.now();
    first.add({ rewind: 1 }, { user: "something else entirely" });
    const { text } = await hand(home, second, "kimi");
    expect(text).toContain("text of 3 ");
    expect(text).not.toMatch(/something else|left out/);
  });

  test("does not quote the export that an agent was started on", async () => {
    using home = new TempHome();
    const first = home.session("codex", { steps: WORK });
    home.fakeProgram("step");
    await home.cw(first.id, "step", "add tests");
    const path = home.path(`.cache/crossweave/handoffs/codex-${first.id}.md`);
    const steps = [{ user: home.calls("step")[0].args.at(-1) }, { run: `cat ${path}`, output: home.read(path) }];
    const second = home.session("step", { start: Date.now(), steps: [...steps, { reply: "Added." }] });
    const { text, history } = await hand(home, second, "claude");
    expect([STATE, "RedisStore", FAILURE.output].map((part) => count(text, part))).toEqual([1, 1, 1]);
    expect(history.filter(({ role }) => role === "user").map(({ text }) => text)).toEqual([WORK[0].user, "add tests"]);
  });
});

describe("going back", () => {
  test.each<MadeUpTool>(["claude", "codex", "kimi", "codebuddy"])(
    "to %s goes on from its own records",
    async (tool) => {
      using home = new TempHome();
      const first = home.session(tool, { steps: WORK });
      const before = home.read(first.path);
      let session = first;
      for (const word of ["plover", "curlew"]) {
        const seed = `Continue the work from this ${tool} session (${session.id}). Read the export.`;
        const away = home.session("step", {
          start: Date.now(),
          steps: [{ user: seed }, { user: `paint the ${word}` }],
        });
        session = await hand(home, away, tool);
        expect(session).toMatchObject({ origin: { kind: "handoff", tool: "step", id: away.id }, thread: first.id });
      }
      const { history, text, title, turns } = session;
      expect({ title, turns }).toEqual({ title: "(handoff) move the cart to Redis", turns: 3 });
      expect(history.find(({ role, failed }) => role === "result" && failed).text).toContain(FAILURE.output);
      const parts = [STATE, "move the cart", FAILURE.output, "paint the plover", "paint the curlew"];
      expect(parts.map((part) => count(text, part))).toEqual(parts.map(() => 1));
      expect(home.read(first.path)).toBe(before);
    },
  );

  test("takes the records from the archive when the agent has deleted them, and keeps what was said there since", async () => {
    using home = new TempHome();
    const first = home.session("claude", { steps: WORK });
    const away = await hand(home, first, "codex");
    append(first, prompt("an afterthought"), says("Noted."));
    await home.cw("index");
    rmSync(first.path);
    const back = await hand(home, away, "claude");
    expect(back.history.filter(({ role }) => role === "call")).toHaveLength(3);
    expect(count((await hand(home, back, "kimi")).text, "an afterthought")).toBe(1);
  });

  test("is not what a budget within one agent asks for", async () => {
    using home = new TempHome();
    const { history } = await hand(home, home.session("claude", { steps: WORK }), "claude", "--budget", "5k");
    expect(history.filter(({ role }) => role === "call")).toEqual([]);
  });
});

describe("images", () => {
  const image = (media_type: string) => ({ type: "image", source: { type: "base64", media_type, data: PNG } });
  function pictured(home: TempHome) {
    const session = home.session("claude", { steps: [{ user: "match this sketch", image: PNG }] });
    append(
      session,
      ...call("Read", { file_path: "shot.png" }, [image("image/png"), image("image/tiff")]),
      says("A kite."),
    );
    return session;
  }

  test.each(["codex", "kimi", "codebuddy", "gemini", "qwen", "pi", "copilot"])("are carried into %s", async (tool) => {
    using home = new TempHome();
    const { path, text, history } = await hand(home, pictured(home), tool);
    expect(count(home.read(path), PNG)).toBe(2);
    expect(history.find(({ role }) => role === "user")).toMatchObject({ text: "match this sketch", images: [{}, {}] });
    expect(text).toMatch(/\[Image 2, image\/png, \d+ B: attached above\]\n\n\[Image 3, image\/tiff, \d+ B: left out\]/);
  });

  test("are taken from the original once their agent has deleted the session", async () => {
    using home = new TempHome();
    const session = pictured(home);
    await home.cw("index", "--wait");
    rmSync(session.path);
    const { path } = await hand(home, session, "codex");
    expect(count(home.read(path), PNG)).toBe(2);
  });

  test("are named where there is no room for them, yours last", async () => {
    using home = new TempHome();
    const { path, text } = await hand(home, pictured(home), "codex", "--budget", "3k");
    expect(count(home.read(path), PNG)).toBe(1);
    expect(text).toMatch(/Image 2, .*: left out/);
  });
});

test.skipIf(onWindows)("a dry run says what is carried and what is not", async () => {
  using home = new TempHome();
  const source = planned(home, 220);
  source.add({ user: "match this sketch", image: PNG });
  home.fakeProgram("codex");
  const { stdout } = await home.cw(source.id, "codex", "--dry-run", "--budget", "2k");
  expect(stdout).toMatch(
    /Your words and answers +4 whole\n +The plan +2 whole.*Tool calls and results .*\d+ left out/s,
  );
  expect(stdout).toMatch(/Image 1, .*left out: the budget.*Still failing: npm test\n.*never answered/s);

  const report = await home.json("handoff", source.id, "codex", "--dry-run");
  expect(report).toMatchObject({
    ...{ from: { tool: "claude", id: source.id }, to: "codex", via: "native", budget: 40_000, continues: null },
    parts: { words: { whole: 4, leftOut: 0 }, findings: { whole: 1 } },
    images: [{ number: 1, leftOut: null }],
    state: { unanswered: true, failing: ["npm test"], todos: ["- [ ] Throw the pot"] },
  });
  const { history } = await hand(home, source, "codex");
  expect(report.messages).toBe(history.length);
  expect(await home.json("resume", source.id, "--dry-run")).toMatchObject({
    launch: { argv: ["claude", "--resume", source.id] },
  });
  expect(await home.cw(source.id, "codex", "--json")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--dry-run"),
  });
});
