import { describe, expect, test } from "bun:test";
import { listed } from "../support/catalog";
import { PNG } from "../support/image";
import { contractAgents } from "./agents";
import { claude, writePlan } from "./agents/claude";
import { codex } from "./agents/codex";
import { gemini } from "./agents/gemini";
import { opencode } from "./agents/opencode";
import { play } from "./play";
import { ask, backgroundSubagent, ENTER, FINDING, QUESTION, rateLimit, TASK_CALLS } from "./scenes";
import { Wiretap } from "./wiretap";
import { type Request, toolTraffic, World } from "./world";

const STATE = "[State of the work at the handoff]";
const STEPS = Array.from({ length: 15 }, (_, at) => `Move shard ${at + 1} of the narwhal table.`);
const PLAN = STEPS.map((step, at) => `${at + 1}. ${step} ${"Check its rows before going on. ".repeat(4)}`).join("\n");

/** Counts each text in the conversation that a request holds. */
function counts({ messages }: Request, texts: string[]) {
  const sent = JSON.stringify(messages.filter(({ role }) => role !== "system"));
  return Object.fromEntries(texts.map((text) => [text, sent.split(JSON.stringify(text).slice(1, -1)).length - 1]));
}

const once = (texts: string[]) => Object.fromEntries(texts.map((text) => [text, 1]));

async function newest(world: World, tool: string) {
  return (await listed(world.home, { tools: [tool] }))[0];
}

test("one task goes through four hops, and the last model is told each thing once", async () => {
  await using world = await World.start(claude, codex, gemini, opencode);
  world.home.write("my.app 数据/check.sh", "echo expected 3 shards but found 2; exit 1");
  const edit = {
    name: "Write",
    arguments: { file_path: `${world.project}/shards.sql`, content: "CREATE TABLE tusk;" },
  };
  const question = { name: "AskUserQuestion", arguments: { questions: [{ ...QUESTION, multiSelect: false }] } };
  await play(world, claude, {
    args: ["--permission-mode", "plan", "--model", "claude-sonnet-4-6", "--allowedTools=Bash,Write"],
    steps: [
      ask("plan the migration", [question], /Redis/),
      {
        input: [ENTER],
        replies: [(home) => writePlan(home, PLAN), { name: "ExitPlanMode", arguments: {} }],
        until: /Would you like to proceed/,
      },
      {
        input: ["2"],
        replies: [...TASK_CALLS, edit, claude.shellCall("sh check.sh"), "Half done."],
        until: /Half done/,
      },
      ...backgroundSubagent("Agent").steps,
      ...rateLimit.steps,
    ],
  });
  world.respond = undefined;
  const matters = [
    ...["plan the migration", "Which database?", "Wedge the clay", "Throw the pot", "CREATE TABLE tusk;"],
    ...[...STEPS, "expected 3 shards but found 2", FINDING, "one more thing", "hit your usage limit", STATE],
    "[The user's answer]\n```\nPostgres",
  ];

  let source = await newest(world, "claude");
  const requests: Request[] = [];
  for (const [agent, word] of [
    [codex, "heron"],
    [claude, "plover"],
    [gemini, "curlew"],
    [opencode, "dunlin"],
  ] as const) {
    const asked = Date.now();
    requests.push((await world.converse(agent, [source.id, agent.name], word)).request);
    const next = await newest(world, agent.name);
    const { tool, id, turns } = source;
    expect(next.origin).toEqual({ kind: "handoff", tool, id, turns, time: expect.any(Number) });
    expect(next.origin?.time).toBeWithin(asked, next.updated);
    expect(next.turns).toBe(turns + 1);
    source = next;
  }
  const [first, back, , last] = requests;

  const unanswered = "Claude Code stopped at a rate limit. The user's last prompt was never answered";
  expect(counts(first, [...matters, unanswered])).toEqual(once([...matters, unanswered]));
  expect(JSON.stringify(toolTraffic(back))).toContain("expected 3 shards but found 2");
  const inReturn = ["plan the migration", "expected 3 shards but found 2", "ask-heron", "reply-heron", STATE];
  expect(counts(back, inReturn)).toEqual(once(inReturn));
  const all = [...matters, "ask-heron", "reply-heron", "reply-plover", "reply-curlew", "Continue the work from"];
  expect(counts(last, all)).toEqual(once(all));
  expect(JSON.stringify(last.messages).split(STATE)[1]).toMatch(
    /\?\? shards\.sql.*Files edited.*shards\.sql.*Still failing.*sh check\.sh.*- \[ \] Throw the pot/,
  );
}, 600_000);

describe.each(contractAgents)("$name", (agent) => {
  const other = agent === claude ? "codex" : "claude";

  test("a thread that comes back, twice, goes on from its real records", async () => {
    await using world = await World.start(agent);
    const traffic = await world.runCommand(agent);
    const texts = ["ask-heron", "reply-heron", STATE];
    for (const word of ["plover", "curlew"]) {
      const left = await newest(world, agent.name);
      const seed = `Continue the work from this ${agent.name} session (${left.id}). Read the export.`;
      const steps = [{ user: seed }, { user: `paint the ${word}` }, { reply: `The ${word} is painted.` }];
      const away = world.home.session(other, { cwd: world.project, start: Date.now(), steps });
      await Bun.sleep(1000);

      const { request, screen } = await world.converse(agent, [away.id, agent.name], word, "is painted");
      texts.push(`paint the ${word}`, `The ${word} is painted.`, `ask-${word}`);
      expect(counts(request, texts)).toEqual(once(texts));
      expect(toolTraffic(request)).toEqual(traffic);
      expect(screen).toContain(`The ${word} is painted.`);
      expect(await newest(world, agent.name)).toMatchObject({
        title: "(handoff) explain ask-heron",
        origin: { kind: "handoff", tool: other, id: away.id },
        turns: left.turns + 2,
      });
    }
  }, 400_000);

  test("an image reaches its model", async () => {
    using wiretap = new Wiretap(agent);
    await using world = await World.start(wiretap.agent);
    const steps = [{ user: "[Image #1] match this sketch", image: PNG }, { reply: "It is a kite." }];
    const source = world.home.session("claude", { cwd: world.project, steps });
    await world.converse(agent, [source.id, agent.name, "--via", "native"], "plover");
    const body = wiretap.bodies.findLast((one) => one.includes("ask-plover") && one.includes("It is a kite."));
    expect(body?.includes(PNG)).toBe(true);
  });

  test("a session that it starts on a handoff's prompt names its source", async () => {
    await using world = await World.start(agent);
    const source = world.home.session(other, { cwd: world.project, steps: [{ user: "fly the kite" }] });
    await world.converse(agent, [source.id, agent.name, "--via", "prompt"], "plover");
    expect(await listed(world.home, { tools: [agent.name] })).toMatchObject([
      { origin: { kind: "handoff", tool: other, id: source.id } },
    ]);
  });
});
