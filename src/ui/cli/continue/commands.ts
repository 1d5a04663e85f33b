import type { CommandEntry } from "../command";

export const continueCommands: CommandEntry[] = [
  {
    name: "resume",
    group: "Continue",
    summary: "reopen a session in its own agent",
    load: async () => (await import("./resume")).resume,
  },
  {
    name: "handoff",
    group: "Continue",
    summary: "carry a session into another agent",
    load: async () => (await import("./resume")).handoff,
  },
  {
    name: "migrate",
    group: "Continue",
    summary: "make a session resumable from a moved project",
    load: async () => (await import("./migrate")).migrate,
  },
];
