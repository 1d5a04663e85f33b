import { basename, dirname } from "node:path";
import { readText, refuseUtf16 } from "../../../platform/files";

/** A run is one start of Aider, and all that it logged. */
export interface Run {
  id: string;
  started: number;
  text: string;
  isLatest: boolean;
}

/** Aider has no ids. One is made from what stays the same as the file grows, is trimmed or moves with its project. */
export function runsIn(path: string): Run[] {
  const history = (readText(path) ?? "").replace(/\r\n?/g, "\n");
  const [, ...pieces] = history.split(/^# aider chat started at (.+)$/m);
  if (pieces.length === 0) refuseUtf16(history);
  if (pieces.length === 0 && history.trim()) throw new Error('it has no "# aider chat started at" line');
  const starts = new Map<string, number>();
  const runs: Run[] = [];
  for (let at = 0; at < pieces.length; at += 2) {
    const [time = "", text = ""] = [pieces[at]?.trim(), pieces[at + 1]?.trimStart()];
    starts.set(time, (starts.get(time) ?? 0) + 1);
    const id = Bun.SHA1.hash(`${basename(dirname(path))} ${time} ${starts.get(time)}`, "hex").slice(0, 16);
    // The time is local, which is how Date reads one with no zone.
    runs.push({ id, started: Date.parse(time.replace(" ", "T")) || 0, text, isLatest: at + 2 === pieces.length });
  }
  return runs;
}
