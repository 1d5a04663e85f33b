import type * as z from "zod";
import { CwError } from "./errors";

/** The parsed content of a settings file, checked. The error names every fault. */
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
