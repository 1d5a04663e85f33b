import * as z from "zod";
import { CwError } from "./errors";

const paths = z.union([z.string().transform((path) => [path]), z.array(z.string())]);

const rate = z.number().nonnegative();

export const configSchema = z.strictObject({
  stores: z.record(z.string(), paths).optional().describe("further store roots, by tool"),
  homes: paths.optional().describe("further home folders, such as a Windows profile seen from WSL"),
  limit: z
    .union([z.int().positive(), z.literal("all")], 'expected a positive number without quotes, or "all"')
    .optional()
    .describe("rows that a bare cw lists"),
  background: z.boolean().optional().describe("whether sessions are archived by a process in the background"),
  originals: z
    .literal("all")
    .optional()
    .describe("all: the archive also keeps the own files of Codex, which are large"),
  judges: z
    .union([z.string().transform((names) => names.split(",")), z.array(z.string())])
    .optional()
    .describe("agents that may read your sessions, in the order to try them"),
  judgeTimeout: z.number().positive().max(86_400).optional().describe("seconds to wait for a judge's answer"),
  vault: z.string().min(1).optional().describe("the folder for notes and wiki pages; CW_VAULT overrides it"),
  dumpDir: z.string().min(1).optional().describe("the local folder that cw sync mirrors"),
  sync: z
    .strictObject({ remote: z.string().min(1).optional() })
    .optional()
    .describe("sync.remote is the rclone remote for cw sync"),
  memory: z
    .strictObject({ background: z.boolean().optional(), dailyLimit: z.int().positive().optional() })
    .optional()
    .describe("background: whether memories are extracted unasked; dailyLimit: from how many sessions a day"),
  load: z
    .strictObject({ mode: z.enum(["summary", "full"]).optional() })
    .optional()
    .describe("mode: summary or full, for cw load"),
  mcp: z
    .strictObject({ machines: z.boolean().optional() })
    .optional()
    .describe("machines: whether agents may search and read your other machines' sessions"),
  prices: z
    .record(
      z.string(),
      z.strictObject({ input: rate, output: rate, cacheRead: rate.optional(), cacheWrite: rate.optional() }),
    )
    .optional()
    .describe("US dollars for a million tokens, by model, in place of the list prices"),
  alerts: z.boolean().optional().describe("whether you are told when the agent in a worktree finishes or asks"),
  launchers: z.record(z.string(), z.string()).optional().describe("saved commands for cw work new --launch, by name"),
});

export type Config = z.output<typeof configSchema>;

export function checkConfig(raw: unknown, path: string): Config {
  return validate(configSchema, raw, path, "cw config lists the settings");
}

/** Gives the parsed content of a settings file, checked. The error names every fault. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  raw: unknown,
  path: string,
  hint: string,
): z.output<Schema> {
  const checked = schema.safeParse(raw);
  if (checked.success) return checked.data;
  const faults = checked.error.issues.map((issue) => [...issue.path, issue.message].join(": "));
  throw new CwError(`${path}: ${faults.join(", ")}`, hint);
}
