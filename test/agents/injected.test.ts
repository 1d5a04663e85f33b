import { expect, test } from "bun:test";
import { injectedText } from "../../src/agents/read";
import { agents, requireAgent } from "../../src/agents/registry";
import { typedText } from "../../src/session/prompts";
import { messages } from "../support/catalog";
import { TempHome } from "../support/home";

const typedIn = (tool: string, stored: string) => typedText(stored, injectedText(requireAgent(tool)));
const SLASH_COMMAND = "<command-message>fix</command-message><command-name>/fix</command-name><command-args>it";

test.each([
  ['Conversation info: ⟦openclaw:ctx⟧\n```json\n{"a":1}\n```\nfix it', "fix it"],
  ["<system-reminder>hook</system-reminder>\nfix it", "fix it"],
  ["[Image: original 4000x3000]", ""],
  ["# AGENTS.md is out of date, fix it", "# AGENTS.md is out of date, fix it"],
])("what was typed in %j, in any agent", (stored, typed) => {
  for (const { name } of agents) expect(typedIn(name, stored)).toBe(typed);
});

test.each([
  ["# Files mentioned by the user:\n## a.ts\n## My request for Codex:\nfix it", "fix it", "codex kimi imported"],
  ["# AGENTS.md instructions for /p\nrules", "", "codex kimi imported"],
  ["<turn_aborted>stopped</turn_aborted>", "", "codex codebuddy"],
  [SLASH_COMMAND, "/fix it", "claude codebuddy workbuddy droid codex kimi imported"],
  ["<task-notification>done</task-notification>", "", "claude codebuddy qwen"],
  ['<notification id="1">done</notification>', "", "kimi"],
  ["@image#1:a.png fix it", "fix it", "codebuddy workbuddy codebuddy-vscode"],
])("%j is read as %j in %s, and is kept in an agent that never writes it", (stored, typed, tools) => {
  for (const tool of tools.split(" ")) expect(typedIn(tool, stored)).toBe(typed);
  expect(typedIn("pi", stored)).toBe(stored);
});

test.each(["claude", "kimi"])("%s: a shell escape is a command and its output", async (tool) => {
  using home = new TempHome();
  const steps = ["fix it", "<bash-input>make</bash-input>", "<bash-stdout>done</bash-stdout>"].map((user) => ({
    user,
  }));
  expect(await messages(home, home.session(tool, { steps }).id)).toMatchObject([
    { role: "user" },
    { action: "shell", text: "make" },
    { role: "result", text: "done" },
  ]);
});
