import type { ContractAgent } from "../agent";
import { interruption, rateLimit } from "../scenes";

export const pi: ContractAgent = {
  name: "pi",
  package: "@earendil-works/pi-coding-agent",
  configure({ url, write }) {
    const models = [{ id: "mock-model", input: ["text", "image"] }, { id: "other-model" }];
    const local = { baseUrl: `${url}/v1`, api: "openai-completions", apiKey: "dummy", models };
    write(".pi/agent/models.json", JSON.stringify({ providers: { local } }));
    write(".pi/agent/settings.json", JSON.stringify({ defaultProvider: "local", defaultModel: "mock-model" }));
    return { PI_OFFLINE: "1", PI_TELEMETRY: "0" };
  },
  otherModel: { flag: "other-model", requested: "other-model" },
  addDir: false,
  shellCall: (command) => ({ name: "bash", arguments: { command } }),
  ownListing: ["--resume"],
  scenes: {
    "an interruption": interruption,
    "a rate limit": rateLimit,
  },
};
