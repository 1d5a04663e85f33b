import type { ContractAgent } from "../agent";
import { question, rateLimit } from "../scenes";

export const opencode: ContractAgent = {
  name: "opencode",
  package: "opencode-ai",
  configure({ url, write }) {
    const mock = {
      npm: "@ai-sdk/openai-compatible",
      options: { baseURL: `${url}/v1`, apiKey: "dummy" },
      models: { "mock-model": { modalities: { input: ["text", "image"], output: ["text"] } }, "other-model": {} },
    };
    const config = { autoupdate: false, share: "disabled", model: "mock/mock-model", enabled_providers: ["mock"] };
    // Commands run unasked by default, which would leave -y nothing to show.
    const permission = { bash: "ask" };
    // Its titler would name every session after the mock's stock answer.
    const agent = { title: { disable: true } };
    write(".config/opencode/opencode.json", JSON.stringify({ ...config, permission, agent, provider: { mock } }));
    const disabled = ["MODELS_FETCH", "AUTOUPDATE", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"];
    return {
      ...Object.fromEntries(disabled.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
      npm_config_offline: "true",
    };
  },
  otherModel: { flag: "mock/other-model", requested: "other-model" },
  addDir: false,
  shellCall: (command) => ({ name: "bash", arguments: { command, description: "Run it" } }),
  ownListing: ["session", "list"],
  marksPrintMode: true,
  scenes: {
    "a question": question("question"),
    "a rate limit": rateLimit,
  },
};
