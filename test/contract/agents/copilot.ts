import type { ContractAgent } from "../agent";
import { compaction, DOWN, PLAN, planReview, question, rateLimit, refusal } from "../scenes";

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
  scenes: {
    "a compaction": compaction(),
    "plan mode": planReview(["--plan"], [{ name: "exit_plan_mode", arguments: { summary: PLAN } }], /Suggest changes/, {
      revise: ["4"],
      approve: ["2"],
    }),
    "a question": question("ask_user", {
      message: "Which database?",
      requestedSchema: { properties: { database: { type: "string", enum: ["Postgres", "Redis"] } } },
    }),
    "a refusal": refusal(
      { name: "bash", arguments: { command: "touch proof", description: "Run it" } },
      /Do you want to run/,
      [DOWN, DOWN],
    ),
    "a rate limit": rateLimit,
  },
};
