import { join } from "node:path";
import { claudeHistory } from "../../formats/claude-history";
import type { Traces } from "../../kit/history";

export function codebuddyTraces(root: string): Traces {
  return { histories: [claudeHistory(root)], others: [join(root, "logs"), join(root, "traces")] };
}
