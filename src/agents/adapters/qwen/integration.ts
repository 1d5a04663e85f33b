import { join } from "node:path";
import { expandPath, type Host } from "../../../platform/host";
import { claudeStyleHooks, type Integration, inFolder, mcpServers } from "../../kit/integration";

export function integration(host: Host): Integration {
  const folder = expandPath(host, host.env.QWEN_HOME || "~/.qwen");
  const settings = join(folder, "settings.json");
  return inFolder(folder, { mcp: mcpServers(settings), hooks: claudeStyleHooks(settings) });
}
