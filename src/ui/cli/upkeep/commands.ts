import type { CommandEntry } from "../command";

export const upkeepCommands: CommandEntry[] = [
  {
    name: "doctor",
    group: "Upkeep",
    summary: "check that every store can be read",
    load: async () => (await import("./doctor")).doctor,
  },
  {
    name: "scan",
    group: "Upkeep",
    summary: "show which stores exist, without reading any transcript",
    load: async () => (await import("./scan")).scan,
  },
  {
    name: "index",
    group: "Upkeep",
    summary: "bring the archive and the search index up to date",
    load: async () => (await import("./index-command")).index,
  },
  {
    name: "config",
    group: "Upkeep",
    summary: "show where cw keeps and looks for things, and its settings",
    load: async () => (await import("./config")).config,
  },
  {
    name: "config get",
    group: "Upkeep",
    summary: "print one setting",
    load: async () => (await import("./config")).get,
  },
  {
    name: "config set",
    group: "Upkeep",
    summary: "change one setting",
    load: async () => (await import("./config")).set,
  },
  {
    name: "config unset",
    group: "Upkeep",
    summary: "put one setting back to its default",
    load: async () => (await import("./config")).unset,
  },
];
