import type { ContractAgent } from "../agent";

export const claude: ContractAgent = {
  name: "claude",
  package: "@anthropic-ai/claude-code",
  configure({ url, projects, write }) {
    const trusted = Object.fromEntries(projects.map((project) => [project, { hasTrustDialogAccepted: true }]));
    write(".claude.json", JSON.stringify({ hasCompletedOnboarding: true, theme: "dark", projects: trusted }));
    return {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_AUTH_TOKEN: "dummy",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_TELEMETRY: "1",
      DISABLE_AUTOUPDATER: "1",
    };
  },
  otherModel: { flag: "claude-haiku-4-5", requested: "claude-haiku-4-5" },
  addDir: true,
  shellCall: (command) => ({ name: "Bash", arguments: { command } }),
  dialogs: [[/auto mode.*\?/i, "\x1b"]],
  ownListing: ["--resume"],
};
