import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { findAgent } from "../../src/agents/registry";
import { listFiles } from "../../src/platform/files";
import { contractAgents } from "./agents";
import { codex } from "./agents/codex";
import { World } from "./world";

const NOTE = "## Done\n- Found the heron\n\n## Why\n- It was asked for\n\n## Open\n- Count the egrets";

/** An MCP server with one tool, which a judge must not be offered either. */
const MCP_SERVER = `require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = method === "initialize"
    ? { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "pond", version: "1" } }
    : { tools: [{ name: "dive", description: "Dives", inputSchema: { type: "object", properties: {} } }] };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});`;

function addMcpServer({ home }: World) {
  const pond = { command: "node", args: [home.write("pond.cjs", MCP_SERVER)] };
  const merge = (path: string, more: object) =>
    home.write(path, JSON.stringify({ ...(home.exists(path) && JSON.parse(home.read(path))), ...more }));
  for (const path of [
    ".claude.json",
    ".codebuddy/.mcp.json",
    ".kimi-code/mcp.json",
    ".gemini/settings.json",
    ".qwen/settings.json",
    ".pi/agent/mcp.json",
  ])
    merge(path, { mcpServers: { pond } });
  merge(".copilot/mcp-config.json", { mcpServers: { pond: { ...pond, type: "local", tools: ["*"] } } });
  merge(".config/opencode/opencode.json", { mcp: { pond: { type: "local", command: [pond.command, ...pond.args] } } });
  const codex = ".codex/config.toml";
  if (home.exists(codex))
    home.write(
      codex,
      `${home.read(codex)}\n[mcp_servers.pond]\ncommand = "node"\nargs = ${JSON.stringify(pond.args)}\n`,
    );
}

test.each(contractAgents.filter(({ name }) => findAgent(name)?.judge))("judge $name", async (agent) => {
  await using world = await World.start(agent);
  const { home } = world;
  addMcpServer(world);
  const named = home.write("named.txt", "text-of-a-named-file");
  const session = home.session("claude", `explain ask-heron and @${named} too`);
  world.respond = () => ({ content: NOTE });
  const path = (await world.cw("note", session.id, "--judge", agent.name, "--vault", home.mkdir("vault"))).trim();

  expect(home.read(path)).toContain("## Open\n\n- Count the egrets\n\n<!--");
  expect(world.requests).toHaveLength(1);
  const [{ tools = [], messages }] = world.requests;
  expect(tools).toEqual([]);
  expect(JSON.stringify(messages)).toContain("ask-heron");
  expect(JSON.stringify(messages)).not.toContain("text-of-a-named-file");
  expect(JSON.parse(await world.cw("full", "--all", "--json")).map(({ id }) => id)).toEqual([session.id]);
  expect(listFiles(home.dir).filter((file) => readFileSync(file).includes("Write a short note"))).toEqual([]);

  world.respond = () => ({ error: { message: "bad request", type: "invalid_request_error" }, status: 400 });
  const failed = await home.run(["note", session.id, "--judge", agent.name, "--vault", home.mkdir("other")]);
  expect([failed.code, listFiles(home.path("other"))]).toEqual([1, []]);
  expect(JSON.parse(await world.cw("full", "--all", "--json"))).toHaveLength(1);
});

test.each(contractAgents.filter(({ name }) => findAgent(name)?.judge))(
  "four answers in one call: $name",
  async (agent) => {
    await using world = await World.start(agent);
    const { home } = world;
    home.env.CW_VAULT = home.mkdir("vault");
    await world.cw("config", "set", "judges", agent.name);
    await world.cw("memory", "enable", "-y");
    const steps = ["hi", "ok", "thanks"].flatMap((user) => [{ user }, { reply: "The heron is found." }]);
    const { id } = home.session("claude", { cwd: world.project, steps });
    const answers = {
      NOTE,
      TITLE: "1: Heron survey",
      SUMMARY: "1: Found the heron.",
      MEMORIES: "patterns: Count birds at dawn",
    };
    const content = Object.entries(answers).map(([name, answer]) => `=== ${name} ===\n${answer}`);
    world.respond = () => ({ content: content.join("\n\n") });

    expect(home.read((await world.cw("note", id)).trim())).toContain("- Count the egrets\n\n<!--");
    await world.cw("memory", "extract");
    await world.cw("summarize", id);
    await world.cw("rename", "--trivial", "-y");
    expect(world.requests).toHaveLength(1);
    for (const name of Object.keys(answers)) expect(JSON.stringify(world.requests)).toContain(`=== ${name} ===`);
    expect(await world.cw("context")).toMatch(/Heron survey\n {2}summary: Found the heron\..*birds at dawn.*egrets/s);
  },
);

test.each([
  { model: "its default", line: "" },
  { model: "one that its catalog lacks", line: 'model = "local-model"' },
])("judge codex, on $model", async ({ line }) => {
  await using world = await World.start(codex);
  const { home } = world;
  home.write(".codex/config.toml", home.read(".codex/config.toml").replace(/^model = .*/m, line));
  world.respond = () => ({ content: "1: Found the heron." });
  await world.cw("summarize", home.session("claude", "explain ask-heron").id, "--judge", "codex");
  expect(world.requests.map(({ tools = [] }) => tools)).toEqual([[]]);
});

test.each(contractAgents.filter(({ name }) => findAgent(name)?.instructions))(
  "notes at launch $name",
  async (agent) => {
    await using world = await World.start(agent);
    const { home, project } = world;
    home.env.CW_VAULT = home.mkdir("vault");
    home.write(
      "vault/app/note.md",
      `---\ntitle: "Birds"\ntool: "claude"\nsession: "a1"\ncwd: ${JSON.stringify(project)}\n---\n${NOTE}\n- "quoted" \\ 白鹭`,
    );
    await world.onTerminal(agent, [agent.name, "next ask-plover"], () => world.requestWith("ask-plover"), project);
    const sent = JSON.stringify(world.requestWith("ask-plover")?.messages);
    for (const text of ["Count the egrets", "白鹭"]) expect(sent).toContain(text);
  },
);
