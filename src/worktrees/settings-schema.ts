import * as z from "zod";
import { CwError } from "../platform/errors";

const command = z.string().trim().min(1).optional();
const flag = z.boolean().optional();

const schema = z.strictObject({
  setup: command,
  isolation: z.strictObject({ database: flag, compose: flag }).optional(),
  converge: z
    .strictObject({
      baseBranch: z.string().min(1).optional(),
      testCommand: command,
      timeoutSeconds: z.number().positive().max(86_400).optional(),
      requireCheck: flag,
      checkAfterTurn: flag,
    })
    .optional(),
  checkpoints: z.strictObject({ maxMegabytes: z.number().positive().optional() }).optional(),
});

export type Settings = z.output<typeof schema>;

export function checkSettings(raw: unknown, path: string): Settings {
  const checked = schema.safeParse(raw);
  if (checked.success) return checked.data;
  const faults = checked.error.issues.map((issue) => [...issue.path, issue.message].join(": "));
  throw new CwError(`${path}: ${faults.join(", ")}`, "cw config trust --help lists the settings");
}
