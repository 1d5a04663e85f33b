import { join } from "node:path";
import { expandPath, type Host } from "../../../platform/host";
import { type HookScript, type Integration, inFolder, mcpServers } from "../../kit/integration";

/** pi has no shell hooks, so an extension makes the same calls. */
const extension: HookScript["text"] = (call) => `// Written by cw setup, and removed by cw uninstall.
import { execFile } from "node:child_process";

function hook([program, ...args], ctx) {
  return new Promise((resolve) => {
    const child = execFile(program, args, { timeout: 30000 }, (error, stdout) => resolve(error ? "" : stdout.trim()));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify({ session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd }));
  });
}

export default function (pi) {
  let brief = "";
  pi.on("session_start", async (_, ctx) => {
    brief = await hook(${JSON.stringify(call("start").argv)}, ctx);
  });
  pi.on("before_agent_start", async (event, ctx) => {
    await hook(${JSON.stringify(call("prompt").argv)}, ctx);
    return brief ? { systemPrompt: event.systemPrompt + "\\n\\n" + brief } : undefined;
  });
  pi.on("agent_end", async (_, ctx) => {
    await hook(${JSON.stringify(call("stop").argv)}, ctx);
  });
}
`;

export function integration(host: Host): Integration {
  const folder = expandPath(host, host.env.PI_CODING_AGENT_DIR || "~/.pi/agent");
  return inFolder(folder, {
    // By default, pi's model reaches a server's tools only by writing code.
    mcp: mcpServers(join(folder, "mcp.json"), { exposure: "direct" }),
    hooks: { file: join(folder, "extensions", "crossweave.ts"), reply: "text", text: extension },
  });
}
