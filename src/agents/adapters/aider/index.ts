// Aider keeps .aider.chat.history.md in each repository, and every start of the program opens a session in it.
import type { Agent } from "../../agent";
import { when } from "../../kit/arguments";
import { child, type StoreScan, textStamp } from "../../kit/scan";
import { runsIn } from "./runs";

const HISTORY_FILE = ".aider.chat.history.md";

function discover(scan: StoreScan): void {
  const path = scan.stat(scan.root)?.isFile() ? scan.root : child(scan.root, HISTORY_FILE);
  scan.addShared(path, ({ mtimeMs }) =>
    runsIn(path)
      .filter(({ text }) => /^#### /m.test(text))
      .map(({ id, started, text, isLatest }) => {
        // The file's own time is the only sign of when its last run ended.
        const mtime = isLatest ? Math.max(started, mtimeMs) : started;
        return { id, stamp: mtime + textStamp(text), mtime, size: text.length };
      }),
  );
}

export const aider: Agent = {
  name: "aider",
  label: "Aider",
  support: "documented",
  roots: ({ env }) => when(env.AIDER_CHAT_HISTORY_FILE, env.AIDER_CHAT_HISTORY_FILE),
  projectFile: HISTORY_FILE,
  discover,
  read: async (source, out) => (await import("./read")).readAider(source, out),
};
