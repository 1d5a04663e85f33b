import type { ContractAgent } from "../agent";

export const copilot: ContractAgent = {
  name: "copilot",
  package: "@github/copilot",
  configure({ url, projects, write }) {
    write(".copilot/config.json", JSON.stringify({ trustedFolders: projects }));
    return {
      COPILOT_OFFLINE: "true",
      COPILOT_AUTO_UPDATE: "false",
      COPILOT_MODEL: "mock-model",
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: "dummy",
    };
  },
  otherModel: { flag: "other-model", requested: "other-model" },
  addDir: true,
  shellCall: (command) => ({ name: "bash", arguments: { command, description: "Run it" } }),
  ownListing: ["--resume"],
};
