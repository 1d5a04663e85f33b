// Claude Code, checked against 2.1.358: ~/.claude/projects/<slug>/<id>.jsonl.

import { join } from "node:path";
import type { Agent } from "../../agent";
import { claudeText } from "../../formats/claude-text";
import { contentBlocksFormat } from "../../formats/content-blocks";
import {
  cleanupPeriodDays,
  discoverProjects,
  migrateProjectSession,
  sessionFiles,
  toolResultFiles,
} from "../../formats/project-folders";
import { appendSystemPrompt, claudeStyleArguments, promptArguments } from "../../kit/arguments";
import { CLAUDE_JUDGE_FLAGS } from "../../kit/judging";
import { registeredSessions } from "../../kit/pid-markers";
import { claudeParent, readClaude, TITLE_SIDECAR } from "./read";
import { claudeSlug, renameClaude, writeClaude } from "./write";

export const claude: Agent = {
  name: "claude",
  label: "Claude Code",
  support: "verified",
  program: "claude",
  roots: (host) => [join(host.home, ".claude")],
  rootVariable: "CLAUDE_CONFIG_DIR",
  transcriptFolder: "projects",
  discover: (scan) => discoverProjects(scan, TITLE_SIDECAR),
  parentOf: claudeParent,
  formats: [contentBlocksFormat, claudeText],
  read: readClaude,
  sideFiles: toolResultFiles,
  retentionDays: cleanupPeriodDays,
  launch: (flags) => ({ argv: ["claude", ...claudeStyleArguments(flags, "--continue")] }),
  resume: (session, prompt) => ({ argv: ["claude", "--resume", session.id, ...promptArguments(prompt)] }),
  picker: ["--resume"],
  update: { argv: ["claude", "update"], retries: 2 },
  instructions: appendSystemPrompt,
  judge: () => ({ argv: ["claude", ...CLAUDE_JUDGE_FLAGS, "--safe-mode"] }),
  integration: async (host) => (await import("./integration")).integration(host),
  write: writeClaude,
  seed: (prompt) => ({ argv: ["claude", prompt] }),
  rename: renameClaude,
  files: sessionFiles,
  migrate: (source, move, host) => migrateProjectSession(source, move, claudeSlug(move.to, host)),
  running: registeredSessions,
};
