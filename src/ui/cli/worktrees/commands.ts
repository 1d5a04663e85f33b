import type { CommandEntry } from "../command";

export const worktreeCommands: CommandEntry[] = [
  {
    name: "work new",
    group: "Worktrees",
    summary: "make a branch and a worktree, and open a shell there",
    load: async () => (await import("./open")).create,
  },
  {
    name: "work open",
    group: "Worktrees",
    summary: "go back to a worktree's shell",
    load: async () => (await import("./open")).open,
  },
  {
    name: "work list",
    group: "Worktrees",
    summary: "show what every worktree is doing, and whether it can land",
    load: async () => (await import("./list")).list,
  },
  {
    name: "work rm",
    group: "Worktrees",
    summary: "remove a worktree whose work has landed",
    load: async () => (await import("./remove")).remove,
  },
  {
    name: "check",
    group: "Worktrees",
    summary: "run the project's tests in a worktree, and record the verdict",
    load: async () => (await import("./check")).check,
  },
  {
    name: "overlap",
    group: "Worktrees",
    summary: "name the files that two worktrees both touch",
    load: async () => (await import("./converge")).overlap,
  },
  {
    name: "converge",
    group: "Worktrees",
    summary: "the same as converge status",
    load: async () => (await import("./converge")).status,
  },
  {
    name: "converge status",
    group: "Worktrees",
    summary: "trial-merge every worktree, and give an order to land them in",
    load: async () => (await import("./converge")).status,
  },
  {
    name: "land",
    group: "Worktrees",
    summary: "merge a worktree into its base, if the evidence allows",
    load: async () => (await import("./land")).landCommand,
  },
  {
    name: "checkpoint list",
    group: "Worktrees",
    summary: "list the snapshots taken at each turn's start and end",
    load: async () => (await import("./checkpoint")).list,
  },
  {
    name: "checkpoint diff",
    group: "Worktrees",
    summary: "show what has changed since a checkpoint",
    load: async () => (await import("./checkpoint")).diff,
  },
  {
    name: "checkpoint restore",
    group: "Worktrees",
    summary: "put a worktree's files back as they were at a checkpoint",
    load: async () => (await import("./checkpoint")).restore,
  },
  {
    name: "checkpoint save",
    group: "Worktrees",
    summary: "take a checkpoint now",
    load: async () => (await import("./checkpoint")).save,
  },
  {
    name: "notify",
    group: "For agents",
    summary: "tell cw, from an agent's hook, that a turn started, ended or asks",
    load: async () => (await import("./notify")).notifyCommand,
  },
  {
    name: "config trust",
    group: "Upkeep",
    summary: "allow the commands that this repository names",
    load: async () => (await import("./trust")).trustCommand,
  },
];
