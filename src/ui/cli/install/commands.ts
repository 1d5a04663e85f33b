import type { CommandEntry } from "../command";

export const installCommands: CommandEntry[] = [
  {
    name: "update",
    group: "Upkeep",
    summary: "update cw, the agents, or both",
    load: async () => (await import("./update")).update,
  },
  {
    name: "self-install",
    group: "Upkeep",
    summary: "copy this binary into ~/.local/bin as cw, cx, crossweave and cb",
    internal: true,
    load: async () => (await import("./self-install")).selfInstallCommand,
  },
  {
    name: "alias add",
    group: "Upkeep",
    summary: "give cw another name",
    load: async () => (await import("./alias")).aliasAdd,
  },
  {
    name: "alias list",
    group: "Upkeep",
    summary: "list the names you gave cw",
    load: async () => (await import("./alias")).aliasList,
  },
  {
    name: "alias remove",
    group: "Upkeep",
    summary: "take a name back",
    load: async () => (await import("./alias")).aliasRemove,
  },
  {
    name: "completions",
    group: "Upkeep",
    summary: "print a shell's tab-completion script",
    load: async () => (await import("./completions")).completions,
  },
];
