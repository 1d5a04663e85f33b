import { join } from "node:path";
import { expandPath, type Host } from "../../../platform/host";
import { type Integration, inFolder, mcpServers } from "../../kit/integration";

export function integration(host: Host): Integration {
  const folder = expandPath(host, host.env.KIMI_CODE_HOME || "~/.kimi-code");
  return inFolder(folder, {
    mcp: mcpServers(join(folder, "mcp.json")),
    // What its start hook prints never reaches the model.
    hooks: {
      file: join(folder, "config.toml"),
      events: { prompt: "UserPromptSubmit", stop: "Stop", ask: "PermissionRequest" },
      item: (event, { shell }) => ({ list: ["hooks"], value: { event, command: shell } }),
    },
    instructions: join(folder, "AGENTS.md"),
  });
}
