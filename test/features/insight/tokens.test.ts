import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { appendFileSync, rmSync } from "node:fs";
import { TempHome } from "../../support/home";
import { jsonl } from "../../support/jsonl";
import { ZcodeStore } from "../../support/zcode";

const AT = "2026-03-01T23:30:00.000Z";
const NEXT_DAY = "2026-03-02T08:00:00.000Z";
const [PARENT, FORK] = ["11111111-1111-4111-8111-111111111111", "00000000-2222-4222-8222-222222222222"];

const tokens = async (home: TempHome, ...args: string[]) => (await home.json("stats", ...args)).tokens;

const claudeFile = (id: string) => `.claude/projects/-work/${id}.jsonl`;
const prompt = (cwd = "/work") => ({ type: "user", cwd, timestamp: AT, message: { content: "count the beans" } });
const reply = (id: string, output: number, timestamp = AT, model = "opus") => ({
  type: "assistant",
  timestamp,
  requestId: `req_${id}`,
  message: {
    id,
    model,
    content: [{ type: "text", text: "Done." }],
    usage: { input_tokens: 10, cache_read_input_tokens: 200, cache_creation_input_tokens: 30, output_tokens: output },
  },
});
const costState = (startTime: number, costUSD: number) => ({
  type: "cost-state",
  startTime,
  modelUsage: { "opus[1m]": { costUSD } },
});

test("a reply counts once, with its final figures, however its records fall between reads", async () => {
  using home = new TempHome();
  const path = home.write(claudeFile(PARENT), jsonl(prompt(), reply("a", 1), reply("a", 2), reply("b", 3)));
  expect(await tokens(home)).toMatchObject({ requests: 2, output: 5, cost: null });
  appendFileSync(path, jsonl(reply("b", 500), reply("a", 2), reply("c", 7, NEXT_DAY, "haiku"), costState(1, 0.25)));
  const appended = await tokens(home);
  expect(appended).toMatchObject({ requests: 3, input: 30, output: 509, cacheRead: 600, cacheWrite: 90, total: 1229 });
  expect(appended.models).toMatchObject([
    { model: "opus", total: 982, cost: 0.25 },
    { model: "haiku", total: 247, cost: null },
  ]);
  rmSync(home.path(".local/share/cw"), { recursive: true });
  expect(await tokens(home)).toEqual(appended);
  home.write(claudeFile(PARENT), jsonl(prompt(), reply("z", 9)));
  expect(await tokens(home)).toMatchObject({ requests: 1, output: 9 });
});

test("tokens fall on the local day that they were spent, and dates choose requests", async () => {
  using home = new TempHome();
  home.write(claudeFile(PARENT), jsonl(prompt(), reply("a", 1), reply("b", 2, NEXT_DAY)));
  home.write(`.claude/projects/-work/${PARENT}/subagents/agent-a1.jsonl`, jsonl(prompt(), reply("c", 4)));
  expect((await tokens(home)).days).toMatchObject([
    { day: "2026-03-02", output: 2, tools: { claude: 242 } },
    { day: "2026-03-01", output: 5 },
  ]);
  expect(await tokens(home, "--until", "2026-03-01")).toMatchObject({ output: 5 });
  expect(await tokens(home, "--since", "2026-03-02")).toMatchObject({ output: 2 });
  expect(await tokens(home, "--tool", "codex")).toMatchObject({ total: 0, days: [] });
  const { stdout } = await home.run(["stats", "--json"], { env: { TZ: "Asia/Kathmandu" } });
  expect(JSON.parse(stdout).tokens.days).toMatchObject([{ day: "2026-03-02", output: 7 }]);
  expect((await home.cw("stats")).stdout).toMatch(/^2026-03-02 +10 +2 +200 +30 +242 {2}(█{10}|#{10})/m);
});

test("a fork adds only its own tokens and cost, whichever session is kept, deleted or forgotten", async () => {
  using home = new TempHome();
  const shared = [reply("a", 1), reply("b", 2)];
  const path = home.write(
    claudeFile(PARENT),
    jsonl(prompt(), ...shared, costState(1, 2), costState(1, 2), reply("c", 4), costState(1, 3)),
  );
  home.write(claudeFile(FORK), jsonl(prompt("/fork"), ...shared, reply("d", 8, NEXT_DAY), costState(1, 6)));
  const whole = await tokens(home);
  expect(whole).toMatchObject({ requests: 4, output: 15, cost: 7 });
  expect(whole.projects.find(({ name }) => name === "fork")).toMatchObject({ output: 8, cost: 4 });
  rmSync(path);
  expect(await tokens(home)).toEqual(whole);
  await home.cw("delete", PARENT, "-y");
  expect(await tokens(home)).toMatchObject({ output: 11, cost: 6 });
  await home.cw("restore", PARENT, "-y");
  expect(await tokens(home)).toEqual(whole);
  await home.cw("forget", FORK, "-y");
  expect(await tokens(home)).toMatchObject({ output: 7, cost: 3 });
});

test("a continuation that copied only the end of its parent adds only its own", async () => {
  using home = new TempHome();
  home.write(claudeFile(PARENT), jsonl(prompt(), reply("a", 1), reply("b", 2), reply("c", 4)));
  home.write(claudeFile(FORK), jsonl(prompt(), reply("b", 2), reply("d", 8, NEXT_DAY)));
  expect(await tokens(home)).toMatchObject({ requests: 4, output: 15 });
});

test("counts that are no numbers cost only themselves, and a model's name stays text", async () => {
  using home = new TempHome();
  const odd = reply("a", -5, "never", "\x1b[2Jopus");
  Object.assign(odd.message.usage, { input_tokens: "many", cache_read_input_tokens: 1e300 });
  home.write(claudeFile(PARENT), jsonl(prompt(), odd, reply("b", 5_000_000_000)));
  expect(await tokens(home)).toMatchObject({ requests: 2, input: 10, output: 5e9, cacheRead: 200, cacheWrite: 60 });
  expect((await home.cw("stats")).stdout).not.toContain("\x1b");
});

const rollout = (name: string, second = 0) =>
  `.codex/sessions/2026/03/01/rollout-2026-03-01T23-30-0${second}-${name}.jsonl`;
const codex = (type: string, payload: object, timestamp = AT) => ({ timestamp, type, payload });
const codexUsage = { input_tokens: 100, cached_input_tokens: 60, output_tokens: 5 };
const tokenCount = (total_tokens: number, timestamp = AT) =>
  codex(
    "event_msg",
    { type: "token_count", info: { last_token_usage: codexUsage, total_token_usage: { total_tokens } } },
    timestamp,
  );

test("Codex's older events count once, though repeated and though a fork dates its copies anew", async () => {
  using home = new TempHome();
  const meta = codex("session_meta", { id: PARENT, cwd: "/work" });
  const path = home.write(rollout(PARENT), jsonl(meta, tokenCount(105)));
  await home.cw("index");
  appendFileSync(path, jsonl(tokenCount(105), tokenCount(210)));
  const forkMeta = codex("session_meta", { id: FORK, forked_from_id: PARENT });
  home.write(rollout(FORK, 1), jsonl(forkMeta, meta, ...[105, 210, 315].map((total) => tokenCount(total, NEXT_DAY))));
  home.write(rollout("unrelated", 2), jsonl(codex("session_meta", { id: "unrelated" }), tokenCount(105)));
  expect(await tokens(home)).toMatchObject({ requests: 4, input: 160, cacheRead: 240, days: [{ requests: 1 }, {}] });
});

test("Codex's records count in place of its events, those that a rewind left behind too", async () => {
  using home = new TempHome();
  const request = (response_id: string, ordinal: number) => ({
    ...codex("token_usage_record", { response_id, model: "gpt", usage: codexUsage }),
    ordinal,
  });
  home.write(rollout(PARENT), jsonl(codex("session_meta", { id: PARENT }), request("a", 1), request("b", 2)));
  const history_base = { thread_id: PARENT, end_ordinal_exclusive: 2 };
  home.write(
    rollout(`${PARENT}_${FORK}`, 1),
    jsonl(codex("session_meta", { id: PARENT, history_base }), request("c", 3), tokenCount(210)),
  );
  expect((await tokens(home)).models).toMatchObject([{ model: "gpt", requests: 3, total: 315 }]);
});

const pi = (root: string) => (home: TempHome, id: string) => {
  const usage = { input: 40, output: 5, cacheRead: 60, cacheWrite: 0, cost: { total: 0.5 } };
  const message = { role: "assistant", model: "m", content: [], usage };
  home.write(
    `${root}/agent/sessions/--work--/${id}.jsonl`,
    jsonl({ type: "message", id: "e", timestamp: AT, message }),
  );
};
const buddy = (root: string, fields: object) => (home: TempHome, id: string) => {
  const record = { id, type: "function_call", timestamp: Date.parse(AT) };
  home.write(
    `${root}/projects/work/${id}.jsonl`,
    jsonl({ ...record, providerData: { messageId: "a", model: "m", ...fields } }),
  );
};
/** Each writes a session with one request: 40 tokens of input, 60 read from the cache, and 5 of output. */
const WRITERS = {
  pi: pi(".pi"),
  step: pi(".stepcode"),
  codebuddy: buddy(".codebuddy", {
    usage: { inputTokens: 100, outputTokens: 5, inputTokensDetails: [{ cached_tokens: 60 }] },
  }),
  workbuddy: buddy(".workbuddy", {
    rawUsage: { prompt_tokens: 100, completion_tokens: 5, prompt_tokens_details: { cached_tokens: 60 } },
  }),
  gemini(home: TempHome, id: string) {
    const counts = { input: 98, tool: 2, cached: 60, output: 3, thoughts: 2, total: 105 };
    const message = { id: "a", type: "gemini", timestamp: AT, model: "m", content: "Done." };
    const records = [{ sessionId: id }, message, { ...message, tokens: counts }, { ...message, tokens: counts }];
    home.write(`.gemini/tmp/work/chats/session-1-${id.slice(0, 8)}.jsonl`, jsonl(...records));
  },
  qwen(home: TempHome, id: string) {
    const prompts = { promptTokenCount: 100, cachedContentTokenCount: 60 };
    const usageMetadata = { ...prompts, candidatesTokenCount: 5, thoughtsTokenCount: 2, totalTokenCount: 105 };
    home.write(
      `.qwen/projects/-work/chats/${id}.jsonl`,
      jsonl({ uuid: "a", type: "assistant", timestamp: AT, model: "m", usageMetadata }),
    );
  },
  kimi(home: TempHome, id: string) {
    const folder = `.kimi-code/sessions/wd_work_0123456789ab/session_${id}`;
    const usage = { inputOther: 40, inputCacheRead: 60, output: 5 };
    home.write(`${folder}/state.json`, '{"cwd":"/work"}');
    home.write(
      `${folder}/agents/main/wire.jsonl`,
      jsonl({ type: "usage.record", model: "m", usage, time: Date.parse(AT) }),
    );
  },
  copilot(home: TempHome, id: string) {
    const usage = { model: "m", inputTokens: 100, cacheReadTokens: 60, outputTokens: 5 };
    const request = { id: "a", type: "session.usage_record", timestamp: AT, data: { usage } };
    const totals = { id: "b", type: "session.shutdown", timestamp: AT, data: { modelMetrics: { m: { usage } } } };
    home.write(`.copilot/session-state/${id}/events.jsonl`, jsonl(request, totals));
  },
  opencode(home: TempHome, id: string) {
    using db = new Database(home.path(home.mkdir(".local/share/opencode"), "opencode.db"));
    db.run(`CREATE TABLE IF NOT EXISTS session (id, parent_id, directory, title, time_created, time_updated, revert);
      CREATE TABLE IF NOT EXISTS message (id, session_id, time_created, data);
      CREATE TABLE IF NOT EXISTS part (id, message_id, session_id, data)`);
    const counts = { input: 40, output: 3, reasoning: 2, cache: { read: 60, write: 0 } };
    const data = { role: "assistant", modelID: "m", time: { created: Date.parse(AT) }, tokens: counts, cost: 0.5 };
    db.run("INSERT INTO session VALUES (?, NULL, '/work', 'Undone', 1, 1, ?)", [id, `{"messageID":"msg_${id}"}`]);
    db.run("INSERT INTO message VALUES (?, ?, 1, ?)", [`msg_${id}`, id, JSON.stringify(data)]);
  },
};

test.each(Object.keys(WRITERS))("a request of %s's counts once across a fork", async (tool) => {
  using home = new TempHome();
  for (const id of [PARENT, FORK]) WRITERS[tool](home, id);
  const cost = ["pi", "step", "opencode"].includes(tool) ? 0.5 : null;
  const counted = await tokens(home);
  expect(counted).toMatchObject({ requests: 1, input: 40, cacheRead: 60, output: 5, total: 105, cost });
  expect(counted).toMatchObject({ tools: [{ tool }], models: [{ model: "m" }], days: [{ day: "2026-03-01" }] });
});

test("Copilot's totals stand in where it has no record of each request", async () => {
  using home = new TempHome();
  WRITERS.copilot(home, PARENT);
  const path = `.copilot/session-state/${PARENT}/events.jsonl`;
  home.write(path, home.read(path).replace(/.*\n/, ""));
  expect(await tokens(home)).toMatchObject({ input: 40, total: 105 });
});

test("ZCode's table of requests takes over from its messages", async () => {
  using home = new TempHome();
  using store = new ZcodeStore(home);
  const answer = (time: string) => ({
    role: "assistant",
    modelId: "glm",
    time: { created: Date.parse(time) },
    tokens: { input: 100, output: 5, reasoning: 2, cache: { read: 60 } },
  });
  store.session("sess_a");
  store.message("sess_a", answer(AT));
  expect(await tokens(home)).toMatchObject({ requests: 1, input: 40, total: 105 });
  store.db.run(`CREATE TABLE model_usage (id, session_id, model_id, started_at, input_tokens, output_tokens, cache_read_input_tokens);
    INSERT INTO model_usage VALUES ('u', 'sess_a', 'glm', ${Date.parse(NEXT_DAY) + 50}, 100, 5, 60)`);
  store.message("sess_a", answer(NEXT_DAY));
  expect((await tokens(home)).models).toMatchObject([{ model: "glm", requests: 2, input: 80, total: 210 }]);
});
