// Gemini CLI and Qwen Code keep what was typed in each project in tmp/<project>/logs.json.
import { join } from "node:path";
import { listDir } from "../../platform/files";
import type { Traces } from "../kit/history";

export function geminiTraces(root: string): Traces {
  const projects = listDir(join(root, "tmp")).map((name) => join(root, "tmp", name));
  return {
    histories: projects.map((project) => ({
      path: join(project, "logs.json"),
      list: [],
      entry: ({ sessionId, message }: { sessionId?: string; message?: string }) => ({ id: sessionId, text: message }),
    })),
    others: [],
  };
}
