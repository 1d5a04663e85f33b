import { join } from "node:path";
import { listDir } from "../../../platform/files";
import { claudeHistory } from "../../formats/claude-history";
import type { Traces } from "../../kit/history";

/** What these folders hold for a session has its id in its name: backups of edited files, to-do lists and logs. */
const BY_SESSION = ["file-history", "todos", "tasks", "debug"];

export function claudeTraces(root: string, id: string): Traces {
  const others = BY_SESSION.flatMap((folder) =>
    listDir(join(root, folder)).flatMap((name) => (name.startsWith(id) ? join(root, folder, name) : [])),
  );
  return { histories: [claudeHistory(root)], others };
}
