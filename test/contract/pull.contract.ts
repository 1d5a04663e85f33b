import { expect, test } from "bun:test";
import { reachWithoutSsh } from "../features/machines/support";
import { TempHome } from "../support/home";
import { contractAgents } from "./agents";
import { World } from "./world";

const pulled = contractAgents.filter(({ name }) => ["claude", "codex"].includes(name));

test.each(pulled)("$name resumes a session that was pulled from another machine", async (agent) => {
  await using world = await World.start(agent);
  using laptop = new TempHome();
  reachWithoutSsh(world.home, laptop);
  world.home.env.PATH = `${world.home.bin}:${world.home.env.PATH}`;
  const steps = [{ user: "explain ask-heron" }, { run: "ls", output: "seen-egret" }, { reply: "It is reply-heron." }];
  const { id } = laptop.session(agent.name, { cwd: laptop.mkdir("my.app 数据"), steps });
  await world.cw("sessions", "--machines", "laptop");
  await world.cw("pull", "1");

  const { sent, request } = await world.converse(agent, ["resume", id], "plover", "reply-heron");
  for (const text of ["ask-heron", "seen-egret", "reply-heron"]) expect(sent).toContain(text);
  expect(request.messages.filter(({ role }) => role === "tool")).toMatchObject([
    { content: expect.stringContaining("seen-egret") },
  ]);
  expect(await world.sessions(agent.name)).toMatchObject([{ id, cwd: world.project, turns: 2 }]);
  expect(await world.cw("pull", id)).toContain("is here already");
});
