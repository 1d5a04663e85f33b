import type { CommandEntry } from "../command";

export const worktreeCommands: CommandEntry[] = [];
