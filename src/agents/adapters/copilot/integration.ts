import { join } from "node:path";
import { expandPath, type Host } from "../../../platform/host";
import { type HookEvent, type HookScript, type Integration, inFolder, mcpServers } from "../../kit/integration";

const hooksFile: HookScript["text"] = (call) => {
  const run = (event: HookEvent): object[] => [
    { type: "command", bash: call(event).shell, powershell: call(event).powershell },
  ];
  const hooks = { sessionStart: run("start"), userPromptSubmitted: run("prompt"), agentStop: run("stop") };
  return `${JSON.stringify({ version: 1, hooks }, null, 2)}\n`;
};

export function integration(host: Host): Integration {
  const folder = expandPath(host, host.env.COPILOT_HOME || "~/.copilot");
  return inFolder(folder, {
    mcp: mcpServers(join(folder, "mcp-config.json"), { type: "local", tools: ["*"] }),
    hooks: { file: join(folder, "hooks", "crossweave.json"), reply: "json", text: hooksFile },
  });
}
