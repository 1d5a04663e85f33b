import { describe, expect, test } from "bun:test";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { findAgent } from "../../src/agents/registry";
import { contractAgents } from "./agents";
import { toolTraffic, World } from "./world";

describe.each(contractAgents)("$name", (agent) => {
  const { name } = agent;
  const adapter = findAgent(name);

  test("a session that it made is listed, found and resumed, with its history", async () => {
    await using world = await World.start(agent);
    expect(await world.cw(name, "-p", "explain ask-heron")).toContain("reply-heron");
    expect(await world.sessions(name)).toMatchObject([
      { cwd: world.project, turns: 1, lastWords: "The answer is reply-heron." },
    ]);

    expect(JSON.parse(await world.cw("search", "reply-heron", "--json"))).toMatchObject([
      { row: 1, tool: name, match: "exact" },
    ]);
    const { sent } = await world.converse(agent, ["1"], "plover");
    expect(sent).toContain("ask-heron");
    expect(sent).toContain("reply-heron");
    expect(await world.sessions(name)).toMatchObject([{ turns: 2 }]);
  });

  test("each normalised flag has its effect", async () => {
    await using world = await World.start(agent);
    const extra = world.home.mkdir("extra-folder");
    const addDir = agent.addDir ? ["--add-dir", extra] : [];
    await world.cw(name, "-p", "-m", agent.otherModel.flag, ...addDir, "explain ask-heron");
    expect(world.requestWith("ask-heron")?.model).toContain(agent.otherModel.requested);
    if (!agent.addDir) expect((await world.home.cw(name, "--add-dir", extra)).code).toBe(2);
    else if (!agent.addDirIsSilent) expect(JSON.stringify(world.requestWith("ask-heron"))).toContain("extra-folder");

    await world.cw(name, "-c", "-p", "and then ask-plover");
    expect(JSON.stringify(world.requestWith("ask-plover"))).toContain("reply-heron");

    const call = agent.shellCall("printf ran > proof.txt");
    world.respond = ({ tools, messages }) =>
      tools?.length && !messages.some(({ role }) => role === "tool")
        ? { toolCalls: [{ name: call.name, arguments: JSON.stringify(call.arguments) }] }
        : undefined;
    await world.cw(name, "-y", "-p", "run ask-tern");
    expect(readFileSync(join(world.project, "proof.txt"), "utf8")).toBe("ran");
  });

  test.if(!!adapter?.rename)(
    "a new name shows in its own list, and the session keeps its age and history",
    async () => {
      await using world = await World.start(agent);
      await world.cw(name, "-p", "explain ask-heron");
      const [{ id }] = await world.sessions(name);
      // Pickers leave out sessions that only print mode has touched, so one is made that the agent's screen has.
      const source = world.home.session("workbuddy", {
        cwd: world.project,
        steps: [{ user: "plan ask-kite" }, { reply: "Planned." }],
      });
      await world.converse(agent, [source.id, name], "plover");
      const [before] = await world.sessions(name);

      await world.cw("rename", name, before.id, "Marsh birds");
      await world.cw("rename", name, id, "River birds");
      expect(await world.sessions(name)).toMatchObject([
        { title: "Marsh birds", updated: before.updated },
        { title: "River birds" },
      ]);
      await world.onTerminal(
        agent,
        [name, "--", ...agent.ownListing],
        (screen) => screen.includes("Marsh birds"),
        world.project,
      );
      expect((await world.converse(agent, ["resume", name, id], "tern")).sent).toContain("reply-heron");
    },
  );

  test.if(!!(adapter?.files || adapter?.remover))("it resumes a session that cw deleted and restored", async () => {
    await using world = await World.start(agent);
    await world.cw(name, "-p", "explain ask-heron");
    const [{ id }] = await world.sessions(name);
    await world.cw("delete", name, id, "--force", "-y");
    expect(await world.sessions(name)).toEqual([]);
    await world.cw("restore", id);
    expect((await world.converse(agent, ["resume", name, id], "plover")).sent).toContain("reply-heron");
  });

  test.if(!!adapter?.files).each(adapter?.originals ? ["its original", "its messages"] : ["its messages"])(
    "it resumes a session that was deleted behind cw's back, and restored from %s",
    async (from) => {
      await using world = await World.start(agent);
      const traffic = await world.runCommand(agent);
      const original = from === "its original";
      await world.cw("config", "set", "originals", "all");
      // A search archives only the messages.
      await world.cw(...(original ? ["index"] : ["search", "heron"]));
      const [{ id, path, root }] = await world.sessions(name);
      const files = adapter?.files?.({ tool: name, root, id, path, stamp: 0, mtime: 0, size: 0 }) ?? [];
      for (const file of files) rmSync(file, { recursive: true, force: true });
      expect(await world.sessions(name)).toMatchObject([{ id, kept: true }]);

      expect(JSON.parse(await world.cw("restore", id, "--json"))).toMatchObject({ id, original });
      const { sent, request } = await world.converse(agent, ["resume", name, id], "plover");
      for (const text of ["ask-heron", "seen-egret", "reply-heron"]) expect(sent).toContain(text);
      expect(toolTraffic(request)).toEqual(original ? traffic : []);
      const { messages } = JSON.parse(await world.cw("show", name, id, "--full", "--json"));
      const roles = messages.map(({ role }) => role).filter((role) => role !== "output");
      expect(roles).toEqual(["user", "call", "result", "assistant", "user", "assistant"]);
      expect(JSON.parse(await world.cw("restore", "--json"))).toEqual([]);
    },
  );

  test("it resumes a migrated session in the new directory", async () => {
    await using world = await World.start(agent);
    await world.cw(name, "-p", "explain ask-heron");
    const [{ id }] = await world.sessions(name);
    const copy = JSON.parse(await world.cw("migrate", name, id, world.otherProject, "--json"));
    const { sent } = await world.converse(agent, ["resume", name, copy.id], "plover");
    expect(sent).toContain("reply-heron");
    expect(await world.sessions(name)).toMatchObject([
      { id: copy.id, cwd: world.otherProject, turns: 2 },
      { id, cwd: world.project, turns: 1 },
    ]);
  });

  test("it takes a handoff by prompt", async () => {
    await using world = await World.start(agent);
    const source = world.home.session("workbuddy", {
      cwd: world.project,
      steps: [{ user: "plan the kite" }, { reply: "Planned." }],
    });
    const { sent } = await world.converse(agent, [source.id, name, "--via", "prompt"], "plover");
    expect(sent).toContain(`handoffs/workbuddy-${source.id}.md`);
    expect(await world.sessions(name)).toMatchObject([{ title: "(handoff) plan the kite", cwd: world.project }]);
  });
});
