import type { ContractAgent } from "../agent";

export const codex: ContractAgent = {
  name: "codex",
  package: "@openai/codex",
  configure({ url, projects, write }) {
    const config = [
      'model_provider = "mock"',
      // Newer models take commands only through a custom tool, which the mock cannot call.
      'model = "gpt-5.5"',
      "check_for_update_on_startup = false",
      "analytics.enabled = false",
      "features = { plugins = false, apps = false, daemon_auto_start = false }",
      `model_providers.mock = { name = "mock", base_url = "${url}/v1", wire_api = "responses", env_key = "MOCK_KEY" }`,
      ...projects.map((project) => `[projects.${JSON.stringify(project)}]\ntrust_level = "trusted"`),
    ];
    write(".codex/config.toml", config.join("\n"));
    return { MOCK_KEY: "dummy" };
  },
  otherModel: { flag: "other-model", requested: "other-model" },
  addDir: true,
  shellCall: (cmd) => ({ name: "exec_command", arguments: { cmd } }),
  dialogs: [[/Use existing model/, "2"]],
  ownListing: ["resume"],
};
