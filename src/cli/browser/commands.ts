import type { CommandEntry } from "../command";

export const browserCommands: CommandEntry[] = [];
