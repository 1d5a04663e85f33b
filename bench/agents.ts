// This times what an agent waits for: each hook as a whole process, and calls to a running MCP server.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import type { Env } from "./timing";
import { type Timings, timeCall } from "./timing";

/** A start or stop hook leaves a process working, which would be timed along with the next. */
const UPKEEP_MS = 900;
const QUERIES = { "absent word": "qzxjvkwy", "common word": "function", phrase: "permission denied" };

/** The home in `env` must hold an indexed corpus. */
export async function timeAgents(binary: string, env: Env): Promise<Timings> {
  // Starting the background process is a part of a hook's time.
  const cw = (args: string[], input = ""): string =>
    Bun.spawnSync([binary, ...args], {
      env: { ...env, CW_BACKGROUND: "on" },
      cwd: env.HOME,
      stdin: Buffer.from(input),
    }).stdout.toString();
  const [{ cwd, id }] = JSON.parse(cw(["sessions", "--limit", "1", "--json"])) as [{ cwd: string; id: string }];
  const hook = (event: string, directory: string) => (): string =>
    cw(["hooks", "run", event, "claude"], JSON.stringify({ cwd: directory }));
  cw(["hooks", "run", "upkeep"]);
  if (!hook("start", cwd)()) throw new Error("the start hook gave no brief");
  const timings: Timings = {
    "start hook": await timeCall(hook("start", cwd), { pauseMs: UPKEEP_MS }),
    "start hook, in a project with no session": await timeCall(hook("start", "/a/new/project"), { pauseMs: UPKEEP_MS }),
    "stop hook": await timeCall(hook("stop", cwd), { pauseMs: UPKEEP_MS }),
    "prompt hook": await timeCall(hook("prompt", cwd)),
  };

  const client = new Client({ name: "bench", version: "1" });
  const started = performance.now();
  await client.connect(new StdioClientTransport({ command: binary, args: ["mcp"], env, cwd: env.HOME }));
  timings["MCP start-up"] = performance.now() - started;
  const call = (name: string, input: Record<string, unknown>) => async (): Promise<void> => {
    const { isError, content } = await client.callTool({ name, arguments: input });
    if (isError) throw new Error(`${name} failed: ${JSON.stringify(content)}`);
  };
  try {
    for (const [name, query] of Object.entries(QUERIES))
      timings[`MCP search, ${name}`] = await timeCall(call("search-sessions", { query }));
    timings["MCP list-sessions"] = await timeCall(call("list-sessions", {}));
    timings["MCP read-session"] = await timeCall(call("read-session", { id }));
    timings["MCP project-context"] = await timeCall(call("project-context", { project: cwd }));
  } finally {
    await client.close();
  }
  return timings;
}
