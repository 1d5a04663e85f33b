import type { CommandEntry } from "../command";

export const cbCommands: CommandEntry[] = [
  {
    name: "cb",
    group: "Find",
    summary: "list the sessions of CodeBuddy's CLI, VS Code extension and desktop app",
    load: async () => (await import("./listing")).sessions,
  },
  {
    name: "cb sessions",
    group: "Find",
    summary: "the same as cb",
    load: async () => (await import("./listing")).sessions,
  },
  {
    name: "cb full",
    group: "Find",
    summary: "list every CodeBuddy session",
    load: async () => (await import("./listing")).full,
  },
  {
    name: "cb resume",
    group: "Find",
    summary: "reopen a CodeBuddy session, or carry it into another client",
    load: async () => (await import("./resume")).resume,
  },
];
