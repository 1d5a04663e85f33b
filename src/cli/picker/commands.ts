import type { CommandEntry } from "../command";

export const pickerCommands: CommandEntry[] = [];
