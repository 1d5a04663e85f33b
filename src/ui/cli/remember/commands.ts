import type { CommandEntry } from "../command";

export const rememberCommands: CommandEntry[] = [
  {
    name: "context",
    group: "Continue",
    summary: "print a project's newest notes, for a new session",
    load: async () => (await import("./context")).context,
  },
  {
    name: "note",
    group: "Remember",
    summary: "write sessions up as notes in your vault",
    followsReference: true,
    load: async () => (await import("./note")).note,
  },
  {
    name: "wiki",
    group: "Remember",
    summary: "write a page on one topic, from every session about it",
    load: async () => (await import("./wiki")).wiki,
  },
  {
    name: "summarize",
    group: "Remember",
    summary: "keep a sentence or two about sessions",
    load: async () => (await import("./summarize")).summarize,
  },
];
