import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { projectOf } from "../../catalog/sessions";
import { quoted } from "../../features/context/quote";
import { hotLines } from "../../features/knowledge/memory/recall";
import { isContextOff } from "../../features/knowledge/notes/context";
import { startUpkeep } from "../../features/upkeep/background";
import { buildInfo } from "../../features/upkeep/install/build-info";
import { startKeepingIfDue } from "../../features/upkeep/schedule";
import { describeError } from "../../platform/errors";
import { type Host, loadHost } from "../../platform/host";
import { projectContext } from "./context-tool";
import { memoryRecall, memorySave, memoryStatusTool, saveSnapshot } from "./memory-tools";
import { blameFileTool, traceFileTool } from "./provenance-tools";
import { listSessions, readSession, searchSessions } from "./session-tools";

const TOOLS = [
  searchSessions,
  listSessions,
  readSession,
  projectContext,
  traceFileTool,
  blameFileTool,
  memoryRecall,
  memoryStatusTool,
  memorySave,
  saveSnapshot,
];

const PURPOSE =
  "Past sessions of every coding agent on this machine, and memories drawn from them. Use project-context to pick up " +
  "earlier work, and search-sessions when the user refers to something done before.";
/** Claude Code cuts a server's instructions at 2,048 characters, which must not fall inside the fence. */
const MEMORY_BYTES = 1600;

async function instructions(host: Host, tool: string | undefined): Promise<string> {
  if (isContextOff(host.env.CW_CONTEXT)) return PURPOSE;
  try {
    const memories = hotLines(host, projectOf(host.cwd).root, MEMORY_BYTES).join("\n");
    // The start hook's brief has them too.
    if (!memories || (tool && (await (await import("../../features/context/setup/setup")).isBriefedByHook(host, tool))))
      return PURPOSE;
    return `${PURPOSE}\n\n${quoted("Memories", memories)}`;
  } catch (error) {
    return `${PURPOSE}\n\nMemories could not be read: ${describeError(error)}`;
  }
}

/** Serves on stdin and stdout until the client goes. `tool` is the agent that the client is, if that is known. */
export async function serveMcp(host: Host, tool?: string): Promise<void> {
  const options = { instructions: await instructions(host, tool) };
  serveStdio(() => {
    const server = new McpServer({ name: "cw", version: buildInfo.version }, options);
    for (const register of TOOLS) register(server, host);
    return server;
  });
  // For an agent with no hooks, this is the one time that cw runs. A broken config is reported by each call.
  const { config } = await loadHost(host).catch(() => host);
  if (config.memory?.background) startUpkeep(host);
  else await startKeepingIfDue({ ...host, config });
}
