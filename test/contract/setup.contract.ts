import { describe, expect, test } from "bun:test";
import { copyFileSync } from "node:fs";
import { findAgent } from "../../src/agents/registry";
import { lastArchived } from "../../src/catalog/sessions";
import { setUp } from "../../src/features/context/setup/setup";
import { readText } from "../../src/platform/files";
import { binary } from "../support/binary";
import { until } from "../support/until";
import { contractAgents } from "./agents";
import { Wiretap } from "./wiretap";
import { type Request, World } from "./world";

const TRUST_HOOKS: [RegExp, string] = [/Trust all and continue/i, "2\r"];

async function startWithHistory(agent) {
  const world = await World.start(agent);
  const steps = [{ user: "tune the marsh cache" }, { run: "make", output: "bittern overflow" }, { reply: "Tuned." }];
  world.home.session("workbuddy", { cwd: world.project, steps });
  await world.cw("index");
  return world;
}

/** Agents whose screen takes no prompt as an argument, and what shows that it is ready for one. */
const READY: Record<string, RegExp> = { kimi: /context/i, opencode: /Ask anything/, copilot: /commands/ };

const NAME = "mcp__cw__search-sessions";
const QUERY = { query: "bittern" };

/** The calls by which a model reaches the tool, in agents that do not offer MCP tools up front. */
const DEFERRED_CALLS: Record<string, [name: string, input: object][]> = {
  claude: [
    ["ToolSearch", { query: `select:${NAME}` }],
    [NAME, QUERY],
  ],
  codex: [["mcp__cw::search_sessions", QUERY]],
  codebuddy: [
    ["ToolSearch", { tool_names: [NAME] }],
    ["DeferExecuteTool", { toolName: NAME, params: QUERY }],
  ],
  qwen: [
    ["tool_search", { query: `select:${NAME}` }],
    ["tool_call", { name: NAME, arguments: QUERY }],
  ],
};

function callSearch(agentName: string, { tools, messages }: Request) {
  if (!tools?.length) return undefined;
  const offered = JSON.stringify(tools).match(/"name":"([\w-]*search[-_]sessions)"/)?.[1];
  const calls = DEFERRED_CALLS[agentName] ?? [[offered, QUERY]];
  const [name, input] = calls[messages.filter(({ role }) => role === "tool").length] ?? [];
  return name ? { toolCalls: [{ name, arguments: JSON.stringify(input) }] } : undefined;
}

/** Read from the archive alone, which any cw command might otherwise bring up to date. */
function archivedLastWords({ home, project }: World) {
  return lastArchived(home.host, { project }, 5).map(({ session }) => session.lastWords);
}

describe.each(contractAgents)("setup: $name", (agent) => {
  const { name } = agent;
  const integrationIn = (world: World) => findAgent(name).integration(world.home.host);

  test("its model calls search-sessions, and is told of the skill", async () => {
    using tap = new Wiretap(agent);
    await using world = await startWithHistory(tap.agent);
    await world.cw("setup", "--tool", name, "-y");
    world.respond = (request) => callSearch(name, request);
    await world.cw(name, "-y", "-p", "look up ask-heron");
    const request = world.requestWith("ask-heron");
    expect(JSON.stringify(request.messages.filter(({ role }) => role === "tool"))).toContain("bittern overflow");
    expect(tap.bodies.join()).toMatch(/Recall what any coding agent did before|crossweave\/SKILL\.md/);
    expect(await world.sessions(name)).toMatchObject([{ turns: 1, firstPrompt: "look up ask-heron" }]);
  });

  test("the brief or the instructions reach its model, and its stop hook archives the session", async () => {
    using tap = new Wiretap(agent);
    await using world = await startWithHistory(tap.agent);
    const { hooks } = await integrationIn(world);
    await world.cw("setup", "--tool", name, "-y");
    await world.cw("memory", "save", "--cwd", world.project, "Releases wait for the curlew");
    // The stop hook leaves archiving to a background process.
    world.home.env.CW_BACKGROUND = "on";
    const prompt = "explain ask-heron";
    const typing = READY[name]
      ? [
          [READY[name], prompt],
          [/ask-heron/, "\r"],
        ]
      : [];
    const driven = { ...agent, dialogs: [...(agent.dialogs ?? []), TRUST_HOOKS, ...typing] };
    const answered = (screen: string) => world.requestWith("ask-heron") && screen.includes("reply-heron");
    if (hooks?.approval) expect(await world.cw("doctor")).toContain("approve");
    await world.onTerminal(driven, READY[name] ? [name] : [name, prompt], answered, world.project);
    expect(await world.cw("doctor")).not.toContain("approve");
    expect(tap.bodies.join()).toContain(
      hooks?.reply ? "tune the marsh cache" : "Before work that may build on earlier work",
    );
    // Where hooks are approved during this very start, the server may have begun without them.
    const told = Math.max(...tap.bodies.map((body) => body.split("for the curlew").length - 1));
    if (hooks?.reply && !hooks.approval) expect(told).toBe(1);
    if (hooks) await until(() => archivedLastWords(world).includes("The answer is reply-heron."));
    expect(await world.sessions(name)).toMatchObject([{ turns: 1, firstPrompt: prompt }]);
  });

  test.if(name === "claude")("its hooks run a cw whose path has a space and an accent", async () => {
    using tap = new Wiretap(agent);
    await using world = await startWithHistory(tap.agent);
    const moved = `${world.home.mkdir("José's tools")}/cw`;
    copyFileSync(binary(), moved);
    await setUp(world.home.host, { tools: [name], parts: ["hooks"], binary: moved }, true);
    expect(readText(integrationIn(world).hooks.file)).toContain('"args"');
    await world.cw(name, "-p", "explain ask-heron");
    expect(tap.bodies.join()).toContain("tune the marsh cache");
  });

  test("uninstall gives each file back, and leaves nothing of cw once the agent has run", async () => {
    await using world = await startWithHistory(agent);
    await world.cw(name, "-p", "explain ask-heron");
    const files = JSON.parse(await world.cw("setup", "--tool", name, "--dry-run", "--json")).map(({ file }) => file);
    const before = files.map(readText);
    await world.cw("setup", "--tool", name, "-y");
    await world.cw("uninstall", "-y");
    expect(files.map(readText)).toEqual(before);

    await world.cw("setup", "--tool", name, "-y");
    await world.cw(name, "-p", "explain ask-plover");
    await world.cw("uninstall", "-y");
    expect(files.map(readText).join()).not.toContain(binary());
    expect(await world.cw(name, "-p", "explain ask-tern")).toContain("reply-tern");
  });
});
