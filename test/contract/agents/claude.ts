import { readFileSync } from "node:fs";
import { join } from "node:path";
import { listFiles } from "../../../src/platform/files";
import type { ContractAgent } from "../agent";
import {
  backgroundSubagent,
  compaction,
  DOWN,
  goal,
  interruption,
  PLAN,
  planReview,
  QUESTION,
  question,
  rateLimit,
  refusal,
  TAB,
  TASK_CALLS,
  tasks,
  UP,
} from "../scenes";

const MANUAL = ["--permission-mode", "default"];

/** Claude names the plan's file in a system message, which the mock does not pass on, and in the transcript. */
export async function writePlan(home: string, content = PLAN) {
  const named = () =>
    /"planFilePath":"([^"]+)"/.exec(
      listFiles(join(home, ".claude/projects"))
        .map((path) => readFileSync(path, "utf8"))
        .join(""),
    )?.[1];
  while (!named()) await Bun.sleep(100);
  return { name: "Write", arguments: { file_path: named(), content } };
}

export const claude: ContractAgent = {
  name: "claude",
  package: "@anthropic-ai/claude-code",
  configure({ url, projects, write }) {
    const trusted = Object.fromEntries(projects.map((project) => [project, { hasTrustDialogAccepted: true }]));
    write(".claude.json", JSON.stringify({ hasCompletedOnboarding: true, theme: "dark", projects: trusted }));
    return {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_AUTH_TOKEN: "dummy",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_MAX_RETRIES: "0",
      DISABLE_TELEMETRY: "1",
      DISABLE_AUTOUPDATER: "1",
    };
  },
  otherModel: { flag: "claude-haiku-4-5", requested: "claude-haiku-4-5" },
  addDir: true,
  shellCall: (command) => ({ name: "Bash", arguments: { command } }),
  dialogs: [[/auto mode.*\?/i, "\x1b"]],
  ownListing: ["--resume"],
  marksPrintMode: true,
  scenes: {
    "a compaction": compaction(),
    "plan mode": planReview(
      ["--permission-mode", "plan"],
      [writePlan, { name: "ExitPlanMode", arguments: {} }],
      /Would you like to proceed/,
      { revise: [DOWN, DOWN], approve: ["2"] },
    ),
    "a goal": goal,
    "a question": question("AskUserQuestion", { questions: [{ ...QUESTION, multiSelect: false }] }),
    "a refusal": refusal(
      { name: "Bash", arguments: { command: "touch proof" } },
      /Do you want to proceed/,
      [UP, TAB],
      MANUAL,
    ),
    // Newer models are not offered the tools for tasks.
    tasks: tasks(TASK_CALLS, ["--model", "claude-sonnet-4-6", ...MANUAL]),
    "a background subagent": { ...backgroundSubagent("Agent"), args: MANUAL },
    "an interruption": interruption,
    "a rate limit": rateLimit,
  },
};
