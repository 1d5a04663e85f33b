import { expect, test } from "bun:test";
import { findAgent } from "../../src/agents/registry";
import { reachWithoutSsh } from "../features/machines/support";
import { contractAgents } from "./agents";
import { toolTraffic, World } from "./world";

const pulled = contractAgents.filter(({ name }) => findAgent(name)?.originals);

test.each(pulled)("$name resumes a session that was pulled from another machine, tool calls and all", async (agent) => {
  await using world = await World.start(agent);
  await using laptop = await World.start(agent);
  const traffic = await laptop.runCommand(agent);
  reachWithoutSsh(world.home, laptop.home);
  world.home.env.PATH = `${world.home.bin}:${world.home.env.PATH}`;
  await world.cw("sessions", "--machines", "laptop");
  const { id, original } = JSON.parse(await world.cw("pull", "1", "--json"));
  expect(original).toBe(true);

  const { sent, request } = await world.converse(agent, ["resume", id], "plover");
  for (const text of ["ask-heron", "reply-heron"]) expect(sent).toContain(text);
  expect(toolTraffic(request)).toEqual(traffic);
  expect(await world.sessions(agent.name)).toMatchObject([{ id, cwd: world.project, turns: 2 }]);
  expect(await world.cw("pull", id)).toContain("is here already");
});
