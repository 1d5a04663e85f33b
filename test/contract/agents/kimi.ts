import type { ContractAgent } from "../agent";
import {
  backgroundSubagent,
  compaction,
  confirmed,
  ENTER,
  goal,
  interruption,
  question,
  rateLimit,
  refusal,
} from "../scenes";

export const kimi: ContractAgent = {
  name: "kimi",
  package: "@moonshot-ai/kimi-code",
  configure({ url, write }) {
    const model = (alias: string): string =>
      `[models.${alias}]\nprovider = "local"\nmodel = "${alias}-model"\nmax_context_size = 200000\ncapabilities = ["tool_use", "image_in"]`;
    const provider = `[providers.local]\ntype = "openai"\nbase_url = "${url}/v1"\napi_key = "dummy"`;
    write(
      ".kimi-code/config.toml",
      ['default_model = "mock"', "telemetry = false", provider, model("mock"), model("other")].join("\n"),
    );
    return { KIMI_DISABLE_TELEMETRY: "1", KIMI_CODE_NO_AUTO_UPDATE: "1", KIMI_CODE_TRUST_WORKSPACE: "1" };
  },
  otherModel: { flag: "other", requested: "other-model" },
  addDir: true,
  shellCall: (command) => ({ name: "Bash", arguments: { command } }),
  dialogs: [[/Run them so/, "y\r"]],
  ownListing: ["session", "list"],
  scenes: {
    "a compaction": compaction(),
    "a goal": confirmed(goal, /Start a goal/),
    "a question": question("AskUserQuestion", undefined, [ENTER, ENTER]),
    "a refusal": refusal({ name: "Bash", arguments: { command: "touch proof" } }, /Reject with feedback/, ["4"]),
    "a background subagent": backgroundSubagent("Agent"),
    "an interruption": interruption,
    "a rate limit": rateLimit,
  },
};
