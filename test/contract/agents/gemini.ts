import type { ContractAgent } from "../agent";
import { DOWN, ENTER, PLAN, planReview, QUESTION, question } from "../scenes";

export const gemini: ContractAgent = {
  name: "gemini",
  package: "@google/gemini-cli",
  configure({ url, write }) {
    const settings = {
      security: { auth: { selectedType: "gemini-api-key" } },
      model: { name: "gemini-2.5-flash" },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    };
    write(".gemini/settings.json", JSON.stringify(settings));
    return { GEMINI_API_KEY: "dummy", GOOGLE_GEMINI_BASE_URL: url, GEMINI_CLI_TRUST_WORKSPACE: "true" };
  },
  otherModel: { flag: "gemini-2.5-pro", requested: "gemini-2.5-pro" },
  addDir: true,
  shellCall: (command) => ({ name: "run_shell_command", arguments: { command } }),
  ownListing: ["--list-sessions"],
  scenes: {
    "plan mode": planReview(
      ["--approval-mode", "plan"],
      [
        { name: "write_file", arguments: { file_path: "plan.md", content: PLAN } },
        { name: "exit_plan_mode", arguments: { plan_filename: "plan.md" } },
      ],
      /Ready to start implementation/,
      { revise: [DOWN, DOWN], approve: [ENTER] },
    ),
    "a question": question("ask_user", { questions: [{ ...QUESTION, type: "choice" }] }),
  },
};
