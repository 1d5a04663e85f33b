import { describe, expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Background } from "../support/background";
import { TerminalRun } from "../support/terminal";
import { until } from "../support/until";
import { contractAgents } from "./agents";
import { claude } from "./agents/claude";
import { codex } from "./agents/codex";
import { kimi } from "./agents/kimi";
import { World } from "./world";

describe.each(contractAgents)("$name, as it starts,", (agent) => {
  const { name } = agent;

  test("takes the shared flags on a resume, and forks a session that is open", async () => {
    await using world = await World.start(agent);
    await world.cw(name, "-p", "explain ask-heron");
    const [{ id }] = await world.sessions(name);

    let fork = "";
    await world.onTerminal(agent, ["resume", name, id], async (screen) => {
      const [{ running }] = screen.includes("reply-heron") ? await world.sessions(name) : [{}];
      if (!running) return false;
      expect(await world.home.cw("resume", name, id)).toMatchObject({
        code: 2,
        stderr: expect.stringMatching(/open already \(pts\/\d+, pid/),
      });
      const call = agent.shellCall("printf ran > proof.txt");
      world.respond = ({ tools, messages }) =>
        tools?.length && !messages.some(({ role }) => role === "tool")
          ? { toolCalls: [{ name: call.name, arguments: JSON.stringify(call.arguments) }] }
          : undefined;
      fork = await world.cw("resume", name, id, "--fork", "-y", "-p", "-m", agent.otherModel.flag, "run ask-tern");
      return true;
    });
    expect(fork).toContain("reply-tern");
    expect(readFileSync(join(world.project, "proof.txt"), "utf8")).toBe("ran");
    expect(world.requestWith("ask-tern")?.model).toContain(agent.otherModel.requested);
    expect(JSON.stringify(world.requestWith("ask-tern"))).toContain("reply-heron");
    expect(await world.sessions(name)).toMatchObject([
      { title: expect.stringContaining("(fork) "), turns: 2, running: null },
      { id, turns: 1 },
    ]);
  });

  test.if(name !== "opencode")("is back on its model after a handoff to another folder", async () => {
    await using world = await World.start(agent);
    await world.cw(name, "-p", "-m", agent.otherModel.flag, "explain ask-heron");
    const [{ id }] = await world.sessions(name);
    await world.cw("resume", name, id, "--cwd", world.otherProject, "--yes", "-p", "and ask-plover");
    expect(world.requestWith("ask-plover")?.model).toContain(agent.otherModel.requested);
  });
});

test.each([
  [claude, codex, ["--permission-mode", "default"], "default"],
  [codex, claude, ["-s", "read-only", "-a", "on-request"], "on-request read-only"],
])("a thread that returns to $name keeps its permission mode and model", async (agent, other, own, permissionMode) => {
  await using world = await World.start(agent, other);
  const asked = [agent.name, "-m", agent.otherModel.flag, "--", ...own, "explain ask-heron"];
  await world.onTerminal(agent, asked, (screen) => screen.includes("reply-heron"), world.project);
  const [first] = await world.sessions(agent.name);
  await world.cw("handoff", first.id, other.name, "-p", "and ask-tern");
  const [second] = await world.sessions(other.name);
  const { request } = await world.converse(agent, ["handoff", second.id, agent.name], "plover");
  expect(request.model).toContain(agent.otherModel.requested);
  expect((await world.sessions(agent.name))[0]).toMatchObject({
    thread: first.id,
    lastWords: "The answer is reply-plover.",
    permissionMode,
  });
});

test("kimi runs no words unasked, and asks again after a handoff by prompt that was agreed to", async () => {
  await using world = await World.start(kimi);
  const source = world.home.session("workbuddy", { cwd: world.project, steps: [{ user: "plan" }, { reply: "Done." }] });
  const isOpen = (screen: string) => screen.includes("context:");
  const declining = { ...kimi, dialogs: [[/Run them so/, "\r"]] };
  await world.onTerminal(declining, ["handoff", source.id, "kimi", "next ask-tern"], isOpen);
  expect(world.requests).toEqual([]);

  const agreed = await world.onTerminal(kimi, ["handoff", source.id, "kimi", "--via", "prompt"], isOpen);
  expect(world.requestWith("handoffs/workbuddy")).toBeDefined();
  // The status line names any mode but the one that asks, before the model.
  expect(agreed).toMatch(/^ *mock-model /m);
});

test("a session that Codex's daemon holds is running only while its screen is", async () => {
  await using world = await World.start(codex);
  const config = world.home.read(".codex/config.toml");
  world.home.write(".codex/config.toml", config.replace(", daemon_auto_start = false", ""));
  await world.cw("codex", "-p", "explain ask-heron");
  const [{ id }] = await world.sessions("codex");
  let [pid, running] = [0, null];
  await world.onTerminal(codex, ["resume", id], async (screen, run) => {
    pid = run.child.pid;
    if (screen.includes("reply-heron")) [{ running }] = await world.sessions("codex");
    return running;
  });
  expect(running).toMatchObject({ pid });
  expect(await world.sessions("codex")).toMatchObject([{ running: null }]);
  await world.converse(codex, ["resume", id], "plover");
  await world.cw("codex", "--", "app-server", "daemon", "stop");
});

test("Claude Code, started without cw's help, is offered again after its terminal hangs up", async () => {
  await using world = await World.start(claude);
  using shell = new TerminalRun(world.home, ["-c", "claude 'explain ask-heron'; true"], {
    program: "/bin/sh",
    cwd: world.project,
  });
  await shell.waitFor("reply-heron");
  await until(async () => (await world.sessions("claude"))[0]?.running);
  await using background = new Background(world.home);
  await world.cw();
  await background.done();
  shell.child.kill("SIGHUP");
  await until(() => readdirSync(world.home.path(".claude/sessions")).length === 0);
  expect(await until(async () => (await world.home.json("reopen"))[0])).toMatchObject({
    firstPrompt: "explain ask-heron",
  });
});
