import { join } from "node:path";
import { listDir } from "../../../platform/files";
import type { Host } from "../../../platform/host";
import type { History, Traces } from "../../kit/history";
import { NAME_INDEX } from "./store";

/** It records no directory, and its times are in seconds. */
export function codexHistory(root: string): History<{ session_id?: string; ts?: number; text?: string }> {
  return {
    path: join(root, "history.jsonl"),
    entry: ({ session_id, ts = 0, text }) => ({ id: session_id, text, time: ts * 1000 }),
  };
}

export function codexTraces(root: string, host: Host): Traces {
  // Codex names a session after its first prompt.
  const names: History<{ id?: string }> = { path: join(root, NAME_INDEX), entry: ({ id }) => ({ id }) };
  const folder = host.env.CODEX_SQLITE_HOME || root;
  const databases = listDir(folder).filter((name) => name.endsWith(".sqlite"));
  return { histories: [codexHistory(root), names], others: databases.map((name) => join(folder, name)) };
}
