import { UsageError } from "../../platform/errors";
import type { Flags } from "./command";

export const toolOption = {
  tool: { value: "NAME", multiple: true, help: "only this tool; repeat it for several" },
} as const;

export const filterOptions = {
  ...toolOption,
  cwd: { value: "DIR", optionalDirectory: true, help: "only sessions started in DIR, or here" },
  project: {
    value: "DIR|NAME",
    optionalDirectory: true,
    takesName: true,
    help: "only this project with its worktrees, or the one that is named",
  },
  since: { value: "WHEN", help: "active since an age (12h, 2d, 1w) or a day (monday, 2027-01-31)" },
  until: { value: "WHEN", help: "last active no later than an age or a date" },
  branch: { value: "NAME", help: "only sessions on this git branch" },
} as const;

export const limitOption = { limit: { value: "N", help: "at most N rows, or all" } } as const;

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
