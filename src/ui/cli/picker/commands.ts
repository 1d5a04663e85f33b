import type { CommandEntry } from "../command";

export const pickerCommands: CommandEntry[] = [
  {
    name: "ui",
    group: "Find",
    summary: "pick, search and read sessions in the terminal",
    load: async () => (await import("./ui")).ui,
  },
];
