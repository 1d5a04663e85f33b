import * as z from "zod";
import { validate } from "../../platform/config-schema";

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
  return validate(schema, raw, path, "cw config trust --help lists the settings");
}
