import type { CommandEntry } from "../command";

function remember(name: string, summary: string, load: CommandEntry["load"]): CommandEntry {
  return { name, group: "Remember", summary, load };
}

function forAgents(name: string, summary: string, load: CommandEntry["load"]): CommandEntry {
  return { name, group: "For agents", summary, load };
}

const memory = (): Promise<typeof import("./memory")> => import("./memory");
const extraction = (): Promise<typeof import("./extraction")> => import("./extraction");
const setup = (): Promise<typeof import("./setup")> => import("./setup");

export const agentCommands: CommandEntry[] = [
  {
    name: "load",
    group: "Continue",
    summary: "print a project's rules and recent sessions, for an agent to read",
    load: async () => (await import("./load")).load,
  },
  {
    name: "guardrails",
    group: "Continue",
    summary: "print a project's instruction files",
    load: async () => (await import("./load")).guardrails,
  },
  remember("memory status", "show what is remembered for this project", async () => (await memory()).status),
  remember("memory search", "find memories, hottest first", async () => (await memory()).search),
  remember("memory save", "keep a fact for every agent", async () => (await memory()).save),
  remember("memory forget", "erase memories", async () => (await memory()).forget),
  remember("memory extract", "have a judge draw memories from sessions", async () => (await extraction()).extract),
  remember("memory enable", "extract memories in the background", async () => (await extraction()).enable),
  remember("memory disable", "stop extracting in the background", async () => (await extraction()).disable),
  forAgents("mcp", "serve sessions and memories to an agent over stdio", async () => (await import("./mcp")).mcp),
  forAgents("setup", "give your agents cw's MCP server, hooks and skill", async () => (await setup()).setup),
  forAgents("uninstall", "take back what cw setup added to your agents", async () => (await setup()).uninstall),
  forAgents("hooks install", "give an agent cw's hooks alone", async () => (await setup()).installHooks),
  forAgents("hooks uninstall", "take cw's hooks out of an agent", async () => (await setup()).uninstallHooks),
  {
    ...forAgents("hooks run", "what the installed hooks call", async () => (await import("./hook")).hook),
    internal: true,
  },
];
