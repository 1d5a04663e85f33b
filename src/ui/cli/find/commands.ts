import type { CommandEntry } from "../command";

export const findCommands: CommandEntry[] = [
  {
    name: "sessions",
    group: "Find",
    summary: "list recent sessions from every agent",
    load: async () => (await import("./sessions")).sessions,
  },
  {
    name: "list",
    group: "Find",
    summary: "the same as sessions",
    load: async () => (await import("./sessions")).sessions,
  },
  {
    name: "full",
    group: "Find",
    summary: "list every session",
    load: async () => (await import("./sessions")).full,
  },
  {
    name: "search",
    group: "Find",
    summary: "find sessions by what was said or run in them",
    load: async () => (await import("./search")).search,
  },
  {
    name: "show",
    group: "Find",
    summary: "read a session",
    followsReference: true,
    load: async () => (await import("./show")).show,
  },
  {
    name: "stats",
    group: "Find",
    summary: "count sessions and tokens",
    load: async () => (await import("./stats")).stats,
  },
  {
    name: "trace",
    group: "Find",
    summary: "list the sessions that edited a file",
    load: async () => (await import("../provenance/trace")).trace,
  },
  {
    name: "blame",
    group: "Find",
    summary: "show which session wrote each line of a file",
    load: async () => (await import("../provenance/blame")).blame,
  },
];
