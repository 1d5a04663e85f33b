import { requireAgent } from "../../../agents/registry";
import { isTerminal } from "../../../platform/terminal";
import { serveMcp } from "../../mcp/server";
import { defineCommand } from "../command";
import { tell } from "../output";

export const mcp = defineCommand({
  details: "An agent starts this itself. cw setup registers it with those that are installed.",
  options: { tool: { value: "NAME", help: "the agent that is served, so that its hook's briefing is not repeated" } },
  examples: ["claude mcp add --scope user cw -- cw mcp"],
  ignoresConfig: true,
  async run({ host, flags }) {
    if (isTerminal(0)) tell("Waiting for an MCP client on stdin; Ctrl-C stops. cw setup connects your agents.");
    await serveMcp(host, flags.tool && requireAgent(flags.tool).name);
  },
});
