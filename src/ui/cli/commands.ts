import { agentCommands } from "./agents/commands";
import { browserCommands } from "./browser/commands";
import { cbCommands } from "./cb/commands";
import type { CommandEntry } from "./command";
import { continueCommands } from "./continue/commands";
import { findCommands } from "./find/commands";
import { installCommands } from "./install/commands";
import { machineCommands } from "./machines/commands";
import { pickerCommands } from "./picker/commands";
import { rememberCommands } from "./remember/commands";
import { tidyCommands } from "./tidy/commands";
import { upkeepCommands } from "./upkeep/commands";
import { worktreeCommands } from "./worktrees/commands";

/** Every command. Routing, help, completions and the reference all derive from this table. */
export const commands: CommandEntry[] = [
  ...findCommands,
  ...pickerCommands,
  ...browserCommands,
  ...cbCommands,
  ...continueCommands,
  ...tidyCommands,
  ...rememberCommands,
  ...machineCommands,
  ...agentCommands,
  ...worktreeCommands,
  ...upkeepCommands,
  ...installCommands,
];

/** `cw` with no command. */
export const bareListing: CommandEntry = {
  name: "sessions",
  group: "Find",
  summary: "list recent sessions",
  load: async () => (await import("./find/sessions")).bare,
};

export function findCommand(name: string): CommandEntry | undefined {
  return commands.find((entry) => entry.name === name);
}

/** Those that people type. */
export const listedCommands = commands.filter((entry) => !entry.internal);

export function subcommandsOf(name: string): CommandEntry[] {
  return listedCommands.filter((entry) => entry.name.startsWith(`${name} `));
}

/** The first word of each command, once. */
export function commandWords(entries: CommandEntry[] = listedCommands): string[] {
  return [...new Set(entries.map((entry) => entry.name.split(" ")[0] as string))];
}
