// Claude Code (checked against 2.1.358) keeps ~/.claude/projects/<slug>/<id>.jsonl.
import { join } from "node:path";
import { expandPath, type Host } from "../../../platform/host";
import type { Agent, Settings } from "../../agent";
import { CLAUDE_JUDGE_FLAGS, claudeFamily, discoverProjects, migrateProjectSession } from "../../formats/claude-family";
import { claudeHistory } from "../../formats/claude-history";
import { claudeText } from "../../formats/claude-text";
import { contentBlocksFormat } from "../../formats/content-blocks";
import { claudeStyleHooks, type HookForm, type Integration, inFolder, mcpServers } from "../../kit/integration";
import { claudeParent, readClaude, TITLE_SIDECAR } from "./read";
import { claudeChain, claudeSlug, renameClaude, writeClaude } from "./write";

/**
 * Claude Code runs a command line in a POSIX shell or in PowerShell, and no quoting suits both, so a path that needs any
 * goes with an argument list. Other paths do not, because a version before 2.1.139 would drop the list and run a bare cw.
 */
const hookForm: HookForm = ({ shell, argv: [program = "", ...args] }) =>
  /^["']/.test(shell) ? { command: program, args } : { command: shell };

function integration(host: Host): Integration {
  const moved = host.env.CLAUDE_CONFIG_DIR;
  const folder = expandPath(host, moved || "~/.claude");
  return inFolder(folder, {
    // This file is beside the default folder, but inside a moved one.
    mcp: mcpServers(join(moved ? folder : host.home, ".claude.json"), { type: "stdio" }),
    hooks: claudeStyleHooks(join(folder, "settings.json"), undefined, hookForm),
  });
}

const CHECKED_MODES = ["default", "manual", "acceptEdits", "auto", "dontAsk", "plan"];

const settings: Settings = {
  remembered: true,
  forgottenMode: "bypassPermissions",
  model: (recorded) => recorded,
  mode: (recorded) => (CHECKED_MODES.includes(recorded) ? ["--permission-mode", recorded] : undefined),
  readOnly: /^plan$/,
  modeFlags: /^--(?:permission-mode|dangerously-skip-permissions)/,
};

export const claude: Agent = {
  name: "claude",
  label: "Claude Code",
  support: "verified",
  ...claudeFamily("claude", "--resume", "--continue"),
  roots: (host) => [join(host.home, ".claude")],
  rootVariable: "CLAUDE_CONFIG_DIR",
  discover: (scan) => discoverProjects(scan, TITLE_SIDECAR),
  watchable: true,
  parentOf: claudeParent,
  formats: [contentBlocksFormat, claudeText],
  read: readClaude,
  revision: 2,
  update: { argv: ["claude", "update"], retries: 2 },
  judge: () => ({ argv: ["claude", ...CLAUDE_JUDGE_FLAGS, "--safe-mode"] }),
  settings,
  integration,
  write: writeClaude,
  rename: renameClaude,
  migrate: (source, move, host) => migrateProjectSession(source, move, claudeSlug(move.to, host), claudeChain),
  promptHistory: claudeHistory,
  traces: async ({ root, id }) => (await import("./history")).claudeTraces(root, id),
};
