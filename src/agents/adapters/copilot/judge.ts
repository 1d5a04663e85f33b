import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { unlessMissing } from "../../../platform/files";
import type { JudgeCall, JudgePlan } from "../../kit/judging";

/** These say who is signed in and which model to use. MCP servers and hooks are in other files, and stay behind. */
const SETTINGS_FILES = ["config.json", "settings.json"];

/** Copilot always saves, to a search index as well as a folder, so it is given a home that is thrown away. */
export function judgeWithCopilot({ root, scratch }: JudgeCall): JudgePlan {
  for (const name of SETTINGS_FILES) unlessMissing(() => copyFileSync(join(root, name), join(scratch, name)));
  return {
    // An empty --available-tools would offer every tool.
    argv: [
      "copilot",
      "-s",
      "--available-tools=none",
      "--disable-builtin-mcps",
      "--no-custom-instructions",
      "--no-ask-user",
    ],
    env: { COPILOT_HOME: scratch },
  };
}
