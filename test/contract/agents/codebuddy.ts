import type { ContractAgent } from "../agent";
import { compaction, ENTER, goal, question, rateLimit, TASK_CALLS, tasks } from "../scenes";

export const codebuddy: ContractAgent = {
  name: "codebuddy",
  package: "@tencent-ai/codebuddy-code",
  configure({ url, write }) {
    const models = ["mock-model", "other-model"].map((id) => ({
      id,
      name: id,
      vendor: "OpenAI",
      apiKey: "dummy",
      url: `${url}/v1/chat/completions`,
      maxInputTokens: 200000,
      maxOutputTokens: 8192,
      supportsToolCall: true,
    }));
    write(".codebuddy/models.json", JSON.stringify({ models }));
    write(".codebuddy/settings.json", JSON.stringify({ model: "mock-model" }));
    const quiet = { DISABLE_TELEMETRY: "1", DISABLE_AUTOUPDATER: "1", DISABLE_ERROR_REPORTING: "1" };
    return { ...quiet, CODEBUDDY_API_KEY: "dummy", CODEBUDDY_BASE_URL: `${url}/v1` };
  },
  otherModel: { flag: "other-model", requested: "other-model" },
  addDir: true,
  addDirIsSilent: true,
  shellCall: (command) => ({ name: "Bash", arguments: { command, description: "Run a command" } }),
  dialogs: [[/Do you trust/i, "\r"]],
  ownListing: ["-r"],
  scenes: {
    "a compaction": compaction(),
    "a goal": goal,
    "a question": question("AskUserQuestion", undefined, [ENTER, ENTER]),
    tasks: tasks(TASK_CALLS),
    "a rate limit": rateLimit,
  },
};
