// CodeBuddy Code, checked against 2.192.0: ~/.codebuddy/projects/<slug>/<id>.jsonl.

import { join } from "node:path";
import type { Agent } from "../../agent";
import { buddyFormat, readBuddy } from "../../formats/buddy";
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
import { codebuddySlug, renameCodebuddy, writeCodebuddy } from "./write";

export const codebuddy: Agent = {
  name: "codebuddy",
  label: "CodeBuddy Code",
  support: "verified",
  program: "codebuddy",
  roots: (host) => [join(host.home, ".codebuddy")],
  rootVariable: "CODEBUDDY_CONFIG_DIR",
  transcriptFolder: "projects",
  discover: discoverProjects,
  formats: [buddyFormat],
  read: readBuddy,
  sideFiles: toolResultFiles,
  retentionDays: cleanupPeriodDays,
  launch: (flags) => ({ argv: ["codebuddy", ...claudeStyleArguments(flags, "-c")] }),
  resume: (session, prompt) => ({ argv: ["codebuddy", "-r", session.id, ...promptArguments(prompt)] }),
  picker: ["-r"],
  instructions: appendSystemPrompt,
  judge: () => ({
    argv: ["codebuddy", ...CLAUDE_JUDGE_FLAGS],
    // Its traces would keep the prompt, and its memory could learn from it.
    env: { CODEBUDDY_DISABLE_TRACE_COLLECTOR: "1", CODEBUDDY_DISABLE_AUTO_MEMORY: "1" },
  }),
  integration: async (host) => (await import("./integration")).integration(host),
  write: writeCodebuddy,
  seed: (prompt) => ({ argv: ["codebuddy", prompt] }),
  rename: renameCodebuddy,
  files: sessionFiles,
  migrate: (source, move) => migrateProjectSession(source, move, codebuddySlug(move.to)),
  running: registeredSessions,
};
