import { describe, expect, test } from "bun:test";
import { labelOf } from "../../src/session/model";
import type { ContractAgent } from "./agent";
import { contractAgents } from "./agents";
import { ask, FINDING, paste, type Reply, type Scene, SURVEY, steering } from "./scenes";
import { Wiretap } from "./wiretap";
import { type Request, World } from "./world";

/** Keys, the marks around a paste and the name of a command are not words. */
function wordsIn(input: string): string[] {
  return Bun.stripANSI(input)
    .replace(/^\/\w+|^\d$/, "")
    .split(/\s+/)
    .filter(Boolean);
}

/** Plays a scene on the agent's screen. The result has all the words that were typed, or that the mock said. */
async function play(world: World, agent: ContractAgent, { args = [], isSlow, steps }: Scene) {
  world.isSlow = Boolean(isSlow);
  const said: string[] = [];
  const replies: Reply[] = [];
  world.respond = async ({ tools, messages }: Request) => {
    if (!tools?.length) return undefined;
    const isSubagent = said.includes(SURVEY) && !JSON.stringify(messages).includes(SURVEY);
    // A subagent that ended at once would not be in the background for long enough to be reported.
    if (isSubagent) await Bun.sleep(2000);
    const next = isSubagent ? FINDING : replies.shift();
    const reply = typeof next === "function" ? await next(world.home.dir) : next;
    if (typeof reply !== "string")
      return reply && "name" in reply
        ? { toolCalls: [{ ...reply, arguments: JSON.stringify(reply.arguments) }] }
        : reply;
    said.push(reply.replace(/<\/?proposed_plan>/g, ""));
    return { content: reply };
  };
  await world.perform(agent, [agent.name, "--", ...args], steps, (step) => {
    replies.push(...(step.replies ?? []));
    said.push(...step.input);
  });
  return said.flatMap(wordsIn);
}

describe.each(contractAgents)("$name", (agent) => {
  test.each(Object.entries({ paste, steering, ...agent.scenes }))(
    "its session is read whole after this scene: %s",
    async (_, scene) => {
      using wiretap = new Wiretap(agent);
      // The wiretap holds back a reply until it is whole.
      await using world = await World.start(scene.isSlow ? agent : wiretap.agent);
      const words = await play(world, agent, scene);
      const [session] = await world.sessions(agent.name);
      expect(session).toMatchObject({ turns: scene.turns, title: expect.not.stringContaining("<"), scripted: false });

      const shown = await world.cw("show", agent.name, session.id, "--full");
      expect(
        words.filter((word) => !shown.includes(word)),
        shown,
      ).toEqual([]);
      const { messages } = JSON.parse(await world.cw("show", agent.name, session.id, "--full", "--json"));
      const missing = [...scene.messages];
      for (const message of messages) {
        const [label, text = ""] = missing[0] ?? [];
        if ((message.action ?? labelOf(message)) === label && message.text.includes(text)) missing.shift();
      }
      expect(missing, shown).toEqual([]);
    },
  );

  test.if(!!agent.marksPrintMode)("a run in print mode is known to be scripted", async () => {
    await using world = await World.start(agent);
    await world.cw(agent.name, "-p", "explain ask-heron");
    expect(await world.sessions(agent.name)).toMatchObject([{ scripted: true }]);
  });
});

test("what Codex plans and runs after a handoff is read", async () => {
  const codex = contractAgents.find(({ name }) => name === "codex") as ContractAgent;
  await using world = await World.start(codex);
  const source = world.home.session("claude", {
    cwd: world.project,
    steps: [{ user: "plan the kite" }, { reply: "Planned." }],
  });
  await world.converse(codex, [source.id, "codex"], "plover");
  const [{ id }] = await world.sessions("codex");
  const steps = codex.scenes?.["plan mode and a question"]?.steps ?? [];
  const failing = codex.shellCall("ls no-such-file");
  const patch = codex.shellCall(
    "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: kite.txt\n+string\n*** End Patch\nEOF",
  );
  const work = ask("build it", [patch, failing, "Built."], /Built\./);
  const shellEscape = ask("!printf 'seen-%s' egret", [], /seen-egret/);
  const review = ask("/review check the knots", ["All tight."], /All tight/);
  await play(world, codex, {
    args: ["resume", id],
    steps: [work, shellEscape, review, ...steps],
    turns: 0,
    messages: [],
  });
  const { messages } = JSON.parse(await world.cw("show", "codex", id, "--full", "--json"));
  expect(messages.filter(({ failed }) => failed)).toMatchObject([{ text: expect.stringContaining("no-such-file") }]);
  for (const words of ["seen-egret", "check the knots"])
    expect(messages.filter(({ text }) => text.includes(words))).toHaveLength(1);
  expect(messages.flatMap(({ kind }) => kind ?? [])).toEqual(["question", "answer", "plan", "verdict"]);
  expect(JSON.parse(await world.cw("trace", "kite.txt", "--json"))).toMatchObject([{ id }]);
});
