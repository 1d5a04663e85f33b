import type { CommandEntry } from "../command";

export const browserCommands: CommandEntry[] = [
  {
    name: "web",
    group: "Find",
    summary: "browse, search and read sessions in a browser",
    load: async () => (await import("./web")).web,
  },
];
