import type { ContractAgent } from "../agent";
import { ask, ENTER, FINDING, goal, PLAN, QUESTION, rateLimit, SUBTASK, SURVEY, TAB, tasks } from "../scenes";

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
  marksPrintMode: true,
  scenes: {
    "plan mode and a question": {
      steps: [
        ask("/plan", [], /plan mode/i),
        ask(
          "plan the migration",
          [
            { name: "request_user_input", arguments: { questions: [{ ...QUESTION, id: "db" }] } },
            `<proposed_plan>\n${PLAN}\n</proposed_plan>`,
            "Starting now.",
          ],
          /Redis/,
        ),
        { input: [TAB, "with replicas", ENTER], until: /Implement this plan/ },
        { input: [ENTER], until: /Starting now/ },
      ],
      turns: 2,
      messages: [["question", "Which database?"], ["answer", "with replicas"], ["plan", PLAN], ["approved"]],
    },
    "a goal": goal,
    tasks: tasks(
      [
        {
          name: "update_plan",
          arguments: {
            plan: [
              { step: "Wedge the clay", status: "completed" },
              { step: "Throw the pot", status: "pending" },
            ],
          },
        },
      ],
      ["-c", "tools.update_plan.enabled=true"],
    ),
    "a background subagent": {
      args: ["-c", "features.multi_agent_v2=true"],
      steps: [
        ask(
          SURVEY,
          [
            {
              name: "collaboration::spawn_agent",
              arguments: { task_name: "survey", message: SUBTASK, fork_turns: "none" },
            },
            { name: "collaboration::wait_agent", arguments: {} },
            "The survey is in.",
          ],
          /survey is in/,
        ),
      ],
      turns: 1,
      messages: [["subagent", FINDING]],
    },
    "a rate limit": rateLimit,
  },
};
