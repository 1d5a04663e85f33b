import { expect, test } from "bun:test";
import { contractAgents } from "./agents";
import { World } from "./world";

const CORE = 4;

// The first four agents hand off in every direction. Each of the rest takes one from the agent before it and gives one to claude.
const pairs = contractAgents.flatMap((to, toAt) =>
  contractAgents
    .filter((from, fromAt) => from !== to && (Math.max(fromAt, toAt) < CORE || fromAt === toAt - 1 || toAt === 0))
    .map((from) => ({ from, to, name: `${from.name} -> ${to.name}` })),
);

test.each(pairs)("handoff $name", async ({ from, to }) => {
  await using world = await World.start(from, to);
  await world.runCommand(from);
  const [source] = await world.sessions(from.name);
  world.requests.length = 0;

  const { screen, request, sent } = await world.converse(to, [source.id, to.name], "plover", "reply-heron");
  for (const text of ["ask-heron", "reply-heron", "seen-egret", `cw show ${from.name} ${source.id}`])
    expect(sent).toContain(text);
  expect(request.messages.filter(({ role, tool_calls }) => role === "tool" || tool_calls?.length)).toEqual([]);
  expect(screen).toContain("reply-heron");
  // No turn was spent on the handoff itself.
  expect(
    world.requests.filter(({ tools, messages }) => tools?.length && !JSON.stringify(messages).includes("ask-plover")),
  ).toEqual([]);
  expect(await world.sessions(to.name)).toMatchObject([
    { title: "(handoff) explain ask-heron", cwd: world.project, turns: 2 },
  ]);
});
