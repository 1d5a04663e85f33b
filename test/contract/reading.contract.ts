import { describe, expect, test } from "bun:test";
import { labelOf } from "../../src/session/model";
import type { ContractAgent } from "./agent";
import { contractAgents } from "./agents";
import { play } from "./play";
import { ask, paste, steering } from "./scenes";
import { Wiretap } from "./wiretap";
import { World } from "./world";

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
  });
  const { messages } = JSON.parse(await world.cw("show", "codex", id, "--full", "--json"));
  expect(messages.filter(({ failed }) => failed)).toMatchObject([{ text: expect.stringContaining("no-such-file") }]);
  for (const words of ["seen-egret", "check the knots"])
    expect(messages.filter(({ text }) => text.includes(words))).toHaveLength(1);
  expect(messages.flatMap(({ kind }) => kind ?? [])).toEqual(["question", "answer", "plan", "verdict"]);
  expect(JSON.parse(await world.cw("trace", "kite.txt", "--json"))).toMatchObject([{ id }]);
});
