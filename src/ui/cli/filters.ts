import { requireAgent } from "../../agents/registry";
import { type Filter, parseTime } from "../../catalog/sessions";
import { UsageError } from "../../platform/errors";
import { expandPath, type Host } from "../../platform/host";
import type { Flags } from "./command";

export const toolOption = {
  tool: { value: "NAME", multiple: true, help: "only this tool; repeat it for several" },
} as const;

export const filterOptions = {
  ...toolOption,
  cwd: { value: "DIR", optionalDirectory: true, help: "only sessions started in DIR, or here" },
  since: { value: "WHEN", help: "active since an age (12h, 2d, 1w) or a date" },
  until: { value: "WHEN", help: "last active no later than an age or a date" },
  branch: { value: "NAME", help: "only sessions on this git branch" },
} as const;

export const limitOption = { limit: { value: "N", help: "at most N rows, or all" } } as const;

export function toolsFrom(flags: Flags<typeof toolOption>): string[] | undefined {
  return flags.tool?.flatMap((names) => names.split(",")).map((name) => requireAgent(name.trim()).name);
}

export function filterFrom(host: Host, flags: Flags<typeof filterOptions>): Filter {
  const { cwd, since, until, branch } = flags;
  return {
    tools: toolsFrom(flags),
    cwd: cwd === undefined ? undefined : expandPath(host, cwd),
    since: since === undefined ? undefined : parseTime(since, "since"),
    until: until === undefined ? undefined : parseTime(until, "until"),
    branch,
  };
}

/** Undefined for anything but a positive number or `all`. */
export function parseLimit(text: string): number | undefined {
  if (text.trim().toLowerCase() === "all") return Number.POSITIVE_INFINITY;
  return /^\s*\d+\s*$/.test(text) ? Number(text) || undefined : undefined;
}

export function limitFrom({ limit }: Flags<typeof limitOption>): number | undefined {
  const rows = limit === undefined ? undefined : parseLimit(limit);
  if (limit !== undefined && !rows)
    throw new UsageError(`--limit cannot be "${limit}"`, "give a positive number, or all");
  return rows;
}
