import { join } from "node:path";
import { readText } from "../../../platform/files";
import { expandPath, type Host } from "../../../platform/host";
import { claudeStyleHooks, type Integration, inFolder, inNativeShell } from "../../kit/integration";

/** Codex records each approval under `FILE:EVENT:GROUP:HOOK`, with a hash of the hook that cw does not check. */
function startHookIsTrusted(configFile: string, hooksFile: string): boolean {
  type Config = { hooks?: { state?: Record<string, { trusted_hash?: string; enabled?: boolean }> } };
  const states = (Bun.TOML.parse(readText(configFile) ?? "") as Config).hooks?.state ?? {};
  const { hooks } = Bun.JSONC.parse(readText(hooksFile) ?? "{}") as { hooks?: { SessionStart?: object[] } };
  const group = hooks?.SessionStart?.findIndex((item) => JSON.stringify(item).includes(" hooks run start "));
  const state = states[`${hooksFile}:session_start:${group}:0`];
  return Boolean(state?.trusted_hash) && state?.enabled !== false;
}

/**
 * Codex reads skills from its own folder and from `~/.agents/skills`, which it prefers. cw uses the first, because
 * other agents and every profile read the second, and would get the skill unasked or twice.
 */
export function integration(host: Host): Integration {
  const folder = expandPath(host, host.env.CODEX_HOME || "~/.codex");
  const [config, hooks] = [join(folder, "config.toml"), join(folder, "hooks.json")];
  return inFolder(folder, {
    mcp: {
      file: config,
      table: "mcp_servers",
      entry: ({ command, args, variables }) => ({ command, args, env_vars: variables }),
    },
    hooks: {
      ...claudeStyleHooks(hooks, undefined, inNativeShell(host.platform)),
      approval: { given: () => startHookIsTrusted(config, hooks), how: "start codex and trust them when it asks" },
    },
  });
}
