import type { ContractAgent } from "../agent";
import { backgroundSubagent, compaction, confirmed, goal, question } from "../scenes";

export const qwen: ContractAgent = {
  name: "qwen",
  package: "@qwen-code/qwen-code",
  configure({ url, write }) {
    const settings = {
      security: { auth: { selectedType: "openai" } },
      privacy: { usageStatisticsEnabled: false },
      model: { generationConfig: { modalities: { image: true } } },
      telemetry: { enabled: false },
      general: { enableAutoUpdate: false },
      ui: { enableFollowupSuggestions: false },
      memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false, enableAutoSkill: false },
    };
    write(".qwen/settings.json", JSON.stringify(settings));
    return { OPENAI_API_KEY: "dummy", OPENAI_BASE_URL: `${url}/v1`, OPENAI_MODEL: "mock-model" };
  },
  otherModel: { flag: "other-model", requested: "other-model" },
  addDir: true,
  shellCall: (command) => ({ name: "run_shell_command", arguments: { command } }),
  ownListing: ["--resume"],
  scenes: {
    "a compaction": compaction("/compress"),
    "a goal": goal,
    "a question": question("ask_user_question"),
    "a background subagent": {
      ...confirmed(backgroundSubagent("agent", { subagent_type: "general-purpose" }), /Do you want to proceed/),
      args: ["--approval-mode", "default"],
    },
  },
};
