import { appendFileSync, writeSync } from "node:fs";

/**
 * Writes to the debug log, which is stderr with CW_DEBUG set and a file with CW_LOG. Callers pass paths, ids and counts
 * only; transcript text, queries and prompts stay out of it.
 */
export function debug(event: string, facts: Record<string, string | number | boolean | undefined> = {}): void {
  const { CW_DEBUG, CW_LOG } = process.env;
  const toStderr = CW_DEBUG && CW_DEBUG !== "0";
  if (!toStderr && !CW_LOG) return;
  const line = `${new Date().toISOString()} +${performance.now().toFixed(1)}ms ${event} ${JSON.stringify(facts)}\n`;
  if (toStderr) writeSync(2, line);
  if (CW_LOG) appendFileSync(CW_LOG, line, { mode: 0o600 });
}
