import { isAbsolute, join } from "node:path";
import { isDirectory, listDir } from "../../../platform/files";
import type { Host } from "../../../platform/host";
import type { History, Traces } from "../../kit/history";

interface HistoryLine {
  input?: string;
  /** A paste is a part, whose `value` stands for it in the input. */
  parts?: { text?: string; source?: { text?: { value?: string } } }[];
}

function withPastes({ input = "", parts = [] }: HistoryLine): string {
  return parts.reduce((typed, { text, source }) => {
    const mark = source?.text?.value;
    return mark && text ? typed.replace(mark, () => text) : typed;
  }, input);
}

/** OpenCode's own delete leaves the text in the database's free pages and in its log. */
export function openCodeTraces(root: string, { env, home }: Host): Traces {
  const state =
    env.XDG_STATE_HOME && isAbsolute(env.XDG_STATE_HOME) ? env.XDG_STATE_HOME : join(home, ".local", "state");
  const history: History<HistoryLine> = {
    path: join(state, "opencode", "prompt-history.jsonl"),
    entry: (line) => ({ text: withPastes(line) }),
  };
  const databases = listDir(root).flatMap((name) => (name.endsWith(".db") ? join(root, name) : []));
  return { histories: [history], others: isDirectory(root) ? databases : [root] };
}
