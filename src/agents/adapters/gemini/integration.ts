import { join } from "node:path";
import { expandPath, type Host } from "../../../platform/host";
import { claudeStyleHooks, type Integration, inFolder, mcpServers } from "../../kit/integration";

const EVENTS = { start: "SessionStart", prompt: "BeforeAgent", stop: "AfterAgent", ask: "Notification" };

export function integration(host: Host): Integration {
  const folder = join(expandPath(host, host.env.GEMINI_CLI_HOME || host.home), ".gemini");
  const settings = join(folder, "settings.json");
  return inFolder(folder, {
    mcp: mcpServers(settings),
    hooks: claudeStyleHooks(settings, EVENTS, host.platform === "win32" ? "powershell" : "shell"),
  });
}
