import type { CommandEntry } from "../command";

export const tidyCommands: CommandEntry[] = [
  {
    name: "rename",
    group: "Tidy",
    summary: "give a session a better title",
    followsReference: true,
    load: async () => (await import("./rename")).rename,
  },
  {
    name: "delete",
    group: "Tidy",
    summary: "move sessions to the trash",
    followsReference: true,
    load: async () => (await import("./delete")).remove,
  },
  {
    name: "restore",
    group: "Tidy",
    summary: "bring back a deleted session",
    load: async () => (await import("./restore")).restore,
  },
  {
    name: "forget",
    group: "Tidy",
    summary: "erase all that cw holds of a session",
    load: async () => (await import("./forget")).forget,
  },
  {
    name: "cleanup",
    group: "Tidy",
    summary: "move empty sessions to the trash, and show what cw's data occupies",
    load: async () => (await import("./cleanup")).cleanup,
  },
];
