import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { briefingAtStart } from "../../features/context/briefing/at-start";
import { isBriefedAtLaunch, isContextOff } from "../../features/context/briefing/wanted";
import { startUpkeep } from "../../features/upkeep/background";
import { buildInfo } from "../../features/upkeep/install/build-info";
import { startKeepingIfDue } from "../../features/upkeep/schedule";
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
const INSTRUCTION_CHARS = 2048;

async function instructions(host: Host, tool: string | undefined): Promise<string> {
  if (isContextOff(host) || isBriefedAtLaunch(host)) return PURPOSE;
  if (tool) {
    const { isBriefedByHook } = await import("../../features/context/setup/setup");
    // Settings that cannot be read are reported by cw doctor.
    if (await isBriefedByHook(host, tool).catch(() => false)) return PURPOSE;
  }
  const { text } = await briefingAtStart(host, host.cwd, { bytes: INSTRUCTION_CHARS - `${PURPOSE}\n\n`.length });
  return text ? `${PURPOSE}\n\n${text}` : PURPOSE;
}

/** Serves on stdin and stdout until the client goes. `tool` is the agent that the client is, if that is known. */
export async function serveMcp(host: Host, tool?: string): Promise<void> {
  // A broken config is reported by each call.
  const configured = await loadHost(host).catch(() => host);
  const options = { instructions: await instructions(configured, tool) };
  serveStdio(() => {
    const server = new McpServer({ name: "cw", version: buildInfo.version }, options);
    for (const register of TOOLS) register(server, host);
    return server;
  });
  // For an agent with no hooks, this is the one time that cw runs.
  if (configured.config.memory?.background) startUpkeep(host);
  else await startKeepingIfDue(configured);
}
