import { expect, test } from "bun:test";
import { calcPrice } from "@pydantic/genai-prices";
import { tariffFinder } from "../../../src/features/insight/stats/prices";
import { TempHome } from "../../support/home";
import { jsonl } from "../../support/jsonl";

const [PARENT, OTHER] = ["11111111-1111-4111-8111-111111111111", "22222222-2222-4222-8222-222222222222"];
const START = Date.parse("2026-03-01T10:00:00Z");
const [MINUTE, DAY] = [60e3, 86400e3];

const tokens = async (home: TempHome, ...args: string[]) => (await home.json("stats", ...args)).tokens;
const prompt = (content: string) => ({ type: "user", cwd: "/work", timestamp: new Date(START), message: { content } });
const reply = (id: string, model: string, after = 0, usage: object = { input_tokens: 1e6 }) => ({
  type: "assistant",
  timestamp: new Date(START + after),
  requestId: id,
  message: { id, model, content: [{ type: "text", text: "Done." }], usage },
});
const costState = (after: number, costUSD: number) => ({
  type: "cost-state",
  startTime: START + after,
  modelUsage: { "house-2.5": { costUSD } },
});

function write(home: TempHome, name: string, ...records: object[]) {
  home.write(`.claude/projects/-work/${name}.jsonl`, jsonl(prompt(`task ${name.slice(0, 2)}`), ...records));
}

/** In this home, a million input tokens of house-2.5 cost a dollar. */
async function pricedHome() {
  const home = new TempHome();
  await home.cw("config", "set", "prices.house-2.5", '{"input": 1, "output": 4}');
  return home;
}

test("an estimate is the price table's own, request by request, with long prompts and hour-long caches", async () => {
  using home = new TempHome();
  const model = "claude-sonnet-4-5-20250929";
  const sizes = [150_000, 150_000, 250_000];
  const usage = (read: number) => ({
    input_tokens: 10,
    output_tokens: 700,
    cache_read_input_tokens: read,
    cache_creation_input_tokens: 5000,
    cache_creation: { ephemeral_1h_input_tokens: 4000 },
  });
  const listed = (read: number) => {
    const cache = { cache_read_tokens: read, cache_write_tokens: 5000, cache_write_1h_tokens: 4000 };
    const options = { timestamp: new Date(START) };
    return calcPrice({ input_tokens: 5010 + read, output_tokens: 700, ...cache }, model, options).total_price;
  };
  write(home, PARENT, ...sizes.map((read, at) => reply(`a${at}`, model, at, usage(read))));
  write(home, OTHER, ...sizes.slice(0, 2).map((read, at) => reply(`b${at}`, model, at, usage(read))));
  const { sessions, cost, unpricedModels } = await tokens(home);
  expect({ cost, unpricedModels }).toEqual({ cost: null, unpricedModels: [] });
  expect(sessions[0].estimatedCost).toBeCloseTo(2 * listed(150_000) + listed(250_000), 6);
  expect(sessions[1].totalCost).toBeCloseTo(2 * listed(150_000), 6);
});

test("a model is found under the names that agents give it, at the price of its day", () => {
  using home = new TempHome();
  const tariffAt = tariffFinder(home.host);
  const million = (model: string, day = "2026-03-01") =>
    tariffAt(model, Date.parse(day))?.costOf([1e6, 0, 0, 0, 0, 0], 1);
  expect(million("anthropic/claude-sonnet-4.5")).toBe(million("claude-sonnet-4-5"));
  for (const model of ["claude-sonnet-4-5", "us.anthropic.claude-sonnet-4-5-20250929-v1:0", "qwen3-coder-plus"])
    expect(million(model), model).toBeGreaterThan(0);
  for (const model of ["", "auto", "llama3:8b", "__proto__"]) expect(million(model), model).toBeUndefined();
  expect(million("o3", "2025-05-01")).toBeGreaterThan(million("o3"));
});

test("list prices that were kept give the same cost, and those of another edition are not used", async () => {
  using home = new TempHome();
  write(home, PARENT, reply("a", "o3", -300 * DAY), reply("b", "o3"), reply("c", "mystery"));
  const fresh = await tokens(home);
  expect(fresh).toMatchObject({ estimatedCost: 12, unpricedModels: ["mystery"] });
  expect(await tokens(home)).toEqual(fresh);
  const kept = JSON.parse(home.read(".cache/crossweave/prices.json"));
  const models = [["o3", [{ from: 0, price: { input_mtok: 500 } }]]];
  home.write(".cache/crossweave/prices.json", JSON.stringify({ ...kept, models }));
  expect((await tokens(home)).estimatedCost).toBe(1000);
  home.write(".cache/crossweave/prices.json", JSON.stringify({ edition: "0.0.1 0.0.1", models }));
  expect(await tokens(home)).toEqual(fresh);
});

test("a sum that lacks a model's price says so, until the config gives one", async () => {
  using home = await pricedHome();
  write(home, PARENT, reply("a", "house-2.5"), reply("b", "mystery"));
  home.session("kimi", "no usage is recorded here");
  const partial = { estimatedCost: 1, unpricedTokens: 1e6, totalCost: null };
  expect(await tokens(home)).toMatchObject({ ...partial, unpricedModels: ["mystery"], uncountedTools: ["kimi"] });
  const { stdout } = await home.cw("stats");
  for (const line of [
    /^total .* ~\$1\.00\+$/m,
    /^mystery .* no price/m,
    /partial sum.*no price: mystery\./,
    /includes kimi/,
  ])
    expect(stdout).toMatch(line);
  expect((await home.cw("show", PARENT)).stdout).toMatch(/- Cost: ~\$1\.00\+ .*estimate.*no price: 1M/);

  await home.cw("config", "set", "prices.mystery", '{"input": 0, "output": 0}');
  await home.cw("config", "set", "prices.house-2.5.input", "3000");
  expect(await tokens(home)).toMatchObject({ totalCost: 3000, unpricedModels: [] });
  expect((await home.cw("stats")).stdout).toMatch(/^total .* ~\$3,000\.00$/m);
  expect((await home.cw("config", "set", "prices.mystery.input", "cheap")).stderr).toContain("prices: mystery: input");
  await home.cw("config", "unset", "prices.house-2.5");
  expect(await tokens(home)).toMatchObject({ totalCost: null, unpricedModels: ["house-2.5"] });
});

test("only what a recorded cost leaves out is estimated, and a subagent counts for its session", async () => {
  using home = await pricedHome();
  const ask = (id: string, after: number) => reply(id, "house-2.5", after);
  write(
    home,
    PARENT,
    ask("before", 0),
    ask("a", 2 * MINUTE),
    ask("b", DAY),
    costState(MINUTE, 30),
    ask("open", DAY + MINUTE),
  );
  write(home, `${PARENT}/subagents/agent-a1`, ask("helper", 3 * MINUTE));
  write(home, OTHER, { ...ask("own", 0), costUSD: 50 }, ask("bare", MINUTE));
  const { sessions, ...total } = await tokens(home);
  expect(total).toMatchObject({ cost: 80, estimatedCost: 3, totalCost: 83 });
  expect(sessions).toMatchObject([
    { id: OTHER, title: "task 22", cost: 50, estimatedCost: 1 },
    { id: PARENT, requests: 5, cost: 30, estimatedCost: 2 },
  ]);
  expect(await tokens(home, "--since", "2026-03-02")).toMatchObject({ cost: 10, estimatedCost: 1 });
  expect((await home.cw("stats", "--limit", "1")).stdout).toMatch(
    /BY SESSION.*\nclaude +22222222 .*~\$51\.00 +task 22\n\n/,
  );
});

test("cw show gives a session's cost as stats do, before any index and without what a fork copied", async () => {
  using home = await pricedHome();
  write(home, PARENT, reply("a", "house-2.5"), reply("b", "house-2.5", MINUTE));
  write(home, `${PARENT}/subagents/agent-a1`, reply("helper", "house-2.5"));
  write(home, OTHER, reply("a", "house-2.5"), reply("c", "house-2.5", DAY));
  const shown = [(await home.json("show", PARENT)).tokens, (await home.json("show", OTHER, "--outline")).tokens];
  expect(shown).toMatchObject([{ totalCost: 3 }, { totalCost: 1 }]);
  expect((await tokens(home)).sessions).toMatchObject(shown);
  const { id } = home.session("kimi", "no usage is recorded here");
  expect((await home.json("show", id)).tokens).toBeNull();
});
