import type { Transcript } from "../../session/transcript";

/** The words after a command that compacts say what matters to the user. They go to the model, and start no turn. */
export function readCompactCommand(out: Transcript, line: string | undefined, time: unknown): void {
  if (/^\/(?:compact|compress|summarize)\s+\S/.test(line ?? "")) out.remark("feedback", line, time);
}
