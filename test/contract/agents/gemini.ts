import type { ContractAgent } from "../agent";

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
};
