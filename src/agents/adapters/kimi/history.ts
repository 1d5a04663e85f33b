import { join } from "node:path";
import { listDir } from "../../../platform/files";
import type { History, Traces } from "../../kit/history";

export function kimiTraces(root: string, cwd: string | undefined): Traces {
  const filesIn = (folder: string, extension: string): string[] =>
    listDir(join(root, folder)).flatMap((name) => (name.endsWith(extension) ? join(root, folder, name) : []));
  // Each working directory has a history, which is named by the MD5 of its path.
  const own = cwd ? filesIn("user-history", `${Bun.MD5.hash(cwd, "hex")}.jsonl`) : [];
  const histories = (own.length > 0 ? own : filesIn("user-history", ".jsonl")).map(
    (path): History<{ content?: string }> => ({ path, entry: ({ content }) => ({ text: content }) }),
  );
  return { histories, others: filesIn("database", ".sqlite") };
}
