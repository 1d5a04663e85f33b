import type { CommandEntry } from "../command";

export const continueCommands: CommandEntry[] = [
  {
    name: "resume",
    group: "Continue",
    summary: "reopen a session in its own agent",
    load: async () => (await import("./resume")).resume,
  },
];
