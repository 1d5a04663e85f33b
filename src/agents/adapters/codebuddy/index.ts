// CodeBuddy Code (checked against 2.192.0) keeps ~/.codebuddy/projects/<slug>/<id>.jsonl.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { readJsonIfValid } from "../../../platform/files";
import { expandPath, type Host } from "../../../platform/host";
import type { Agent } from "../../agent";
import { buddyFormat, readBuddy } from "../../formats/buddy";
import { CLAUDE_JUDGE_FLAGS, claudeFamily, discoverProjects, migrateProjectSession } from "../../formats/claude-family";
import { claudeStyleHooks, type Integration, inFolder, mcpServers } from "../../kit/integration";
import { codebuddyChain, codebuddySlug, renameCodebuddy, writeCodebuddy } from "./write";

function integration(host: Host): Integration {
  const folder = expandPath(host, host.env.CODEBUDDY_CONFIG_DIR || "~/.codebuddy");
  const current = join(folder, ".mcp.json");
  // Only the first of these that exists is read, so a new one would hide the user's servers.
  const file = [current, join(folder, "mcp.json"), join(host.home, ".codebuddy.json")].find(existsSync) ?? current;
  return inFolder(folder, {
    mcp: mcpServers(file, { type: "stdio" }),
    hooks: claudeStyleHooks(join(folder, "settings.json")),
  });
}

/** A session records the name that a reply gave, which is sure to be an id only for a model that the user added. */
function ownModel(recorded: string, root: string): string | undefined {
  const { models } = readJsonIfValid<{ models?: { id?: string }[] }>(join(root, "models.json")) ?? {};
  return models?.some(({ id }) => id === recorded) ? recorded : undefined;
}

export const codebuddy: Agent = {
  name: "codebuddy",
  label: "CodeBuddy Code",
  support: "verified",
  ...claudeFamily("codebuddy", "-r", "-c"),
  roots: (host) => [join(host.home, ".codebuddy")],
  rootVariable: "CODEBUDDY_CONFIG_DIR",
  discover: discoverProjects,
  formats: [buddyFormat],
  read: readBuddy,
  judge: () => ({
    argv: ["codebuddy", ...CLAUDE_JUDGE_FLAGS],
    // CodeBuddy's traces would keep the prompt, and its memory could learn from it.
    env: { CODEBUDDY_DISABLE_TRACE_COLLECTOR: "1", CODEBUDDY_DISABLE_AUTO_MEMORY: "1" },
  }),
  settings: { remembered: false, model: ownModel },
  integration,
  write: writeCodebuddy,
  rename: renameCodebuddy,
  migrate: (source, move) => migrateProjectSession(source, move, codebuddySlug(move.to), codebuddyChain),
  traces: async ({ root }) => (await import("./history")).codebuddyTraces(root),
};
