import type { CommandEntry } from "../command";

export const installCommands: CommandEntry[] = [];
