// Claude Code writes each typed prompt to history.jsonl, and never cleans that up. CodeBuddy Code writes the same lines
// without a session's id, as Claude Code's early versions did.
import { join } from "node:path";
import { readText } from "../../platform/files";
import type { History } from "../kit/history";

interface HistoryLine {
  display?: string;
  /** A short paste has its content here, and a long one is in a file that its hash names. */
  pastedContents?: Record<string, { content?: unknown; contentHash?: string }>;
  timestamp?: number;
  project?: string;
  sessionId?: string;
}

const PASTE = /\[Pasted text #(\d+)(?: \+\d+ lines)?\]/g;

export function claudeHistory(root: string): History<HistoryLine> {
  const fileOf = (hash = ""): string[] => (/^\w+$/.test(hash) ? [join(root, "paste-cache", `${hash}.txt`)] : []);
  return {
    path: join(root, "history.jsonl"),
    entry: ({ display = "", pastedContents, timestamp, project, sessionId }) => ({
      id: sessionId,
      text: display,
      time: timestamp,
      cwd: project,
      pasteFiles: Object.values(pastedContents ?? {}).flatMap((paste) => fileOf(paste.contentHash)),
      wholeText: () =>
        display.replace(PASTE, (mark, number: string) => {
          const { content, contentHash } = pastedContents?.[number] ?? {};
          return typeof content === "string" ? content : (fileOf(contentHash).map(readText)[0] ?? mark);
        }),
    }),
  };
}
