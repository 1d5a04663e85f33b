import { join } from "node:path";
import { expandPath, type Host } from "../../../platform/host";
import { claudeStyleHooks, type Integration, inFolder, mcpServers } from "../../kit/integration";

export function integration(host: Host): Integration {
  const moved = host.env.CLAUDE_CONFIG_DIR;
  const folder = expandPath(host, moved || "~/.claude");
  return inFolder(folder, {
    // This file is beside the default folder, but inside a moved one.
    mcp: mcpServers(join(moved ? folder : host.home, ".claude.json"), { type: "stdio" }),
    hooks: claudeStyleHooks(join(folder, "settings.json")),
  });
}
