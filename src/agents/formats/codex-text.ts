// Codex injects this text, which also reaches the agents that import its sessions.
import type { Format } from "../agent";

export const APPROVAL_REVIEW = { hidden: "approval-review", autoTitle: "codex approval review" } as const;

export const codexText: Format = {
  revision: 0,
  injected: {
    tags: [
      "permissions",
      "INSTRUCTIONS>",
      "user_instructions>",
      "environment_context>",
      "recommended_plugins>",
      "user_shell_command>",
      "turn_aborted>",
      "subagent_notification>",
      "image name=",
      "/image>",
    ],
    openings: [
      "# AGENTS.md instructions",
      "# Files mentioned by the user:",
      "# Files pasted by the user:",
      "# Response annotations:",
      "# Context from my IDE setup:",
      "[external unsupported block:",
      "Loading latest updates...",
    ],
    unwrap: (text) => (text.startsWith("# ") ? text.split(/^## My request(?: for Codex)?:/m)[1] : undefined),
    machineRun: (prompt) =>
      prompt.startsWith("The following is the Codex agent history") ? APPROVAL_REVIEW : undefined,
  },
};
