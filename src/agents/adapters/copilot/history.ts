import { join } from "node:path";
import type { Traces } from "../../kit/history";

export function copilotTraces(root: string): Traces {
  return {
    histories: [
      { path: join(root, "command-history-state.json"), list: ["commandHistory"], entry: (text) => ({ text }) },
    ],
    others: [join(root, "session-store.db")],
  };
}
