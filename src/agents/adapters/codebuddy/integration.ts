import { existsSync } from "node:fs";
import { join } from "node:path";
import { expandPath, type Host } from "../../../platform/host";
import { claudeStyleHooks, type Integration, inFolder, mcpServers } from "../../kit/integration";

export function integration(host: Host): Integration {
  const folder = expandPath(host, host.env.CODEBUDDY_CONFIG_DIR || "~/.codebuddy");
  const current = join(folder, ".mcp.json");
  // Only the first of these that exists is read, so a new one would hide the user's servers.
  const file = [current, join(folder, "mcp.json"), join(host.home, ".codebuddy.json")].find(existsSync) ?? current;
  return inFolder(folder, {
    mcp: mcpServers(file, { type: "stdio" }),
    hooks: claudeStyleHooks(join(folder, "settings.json")),
  });
}
