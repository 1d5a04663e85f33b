import type { CommandEntry } from "../command";

export const machineCommands: CommandEntry[] = [
  {
    name: "machines",
    group: "Machines",
    summary: "show the machines that cw can see",
    load: async () => (await import("./overview")).machines,
  },
  {
    name: "machines update",
    group: "Machines",
    summary: "run cw update on every machine",
    load: async () => (await import("./upkeep")).update,
  },
  {
    name: "machines install",
    group: "Machines",
    summary: "put cw on a host over ssh",
    load: async () => (await import("./upkeep")).install,
  },
  {
    name: "pull",
    group: "Machines",
    summary: "bring a session from another machine",
    load: async () => (await import("./pull")).pull,
  },
  {
    name: "export",
    group: "Machines",
    summary: "write conversations to a qa.jsonl",
    load: async () => (await import("./corpus")).exportCommand,
  },
  {
    name: "import",
    group: "Machines",
    summary: "add the conversations in a qa.jsonl",
    load: async () => (await import("./corpus")).importCommand,
  },
  {
    name: "sync",
    group: "Machines",
    summary: "copy masked transcripts to or from an rclone remote",
    load: async () => (await import("./sync")).sync,
  },
  {
    name: "peer",
    group: "Machines",
    summary: "answer another machine's cw",
    internal: true,
    load: async () => (await import("./peer")).peer,
  },
];
