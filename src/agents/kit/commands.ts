// Most of an agent's own commands say nothing to the model. These do.
import type { Transcript } from "../../session/transcript";

/** These arguments of /goal and /plan are subcommands. */
const SUBCOMMAND = /^(?:clear|stop|off|reset|none|cancel|pause|resume|status|open)$/;

/** Gives the prompt that a line such as `/goal TEXT` makes of its argument. */
export function promptOfCommand(line = ""): string | undefined {
  const argument = /^\/(?:goal|plan)\s(.+)/s.exec(line)?.[1]?.trim();
  return argument && !SUBCOMMAND.test(argument) ? argument : undefined;
}

export function guidesCompaction(line = ""): boolean {
  return /^\/(?:compact|compress|summarize)\s+\S/.test(line);
}

/** The words after a command that compacts say what matters to the user, and start no turn. */
export function readCompactCommand(out: Transcript, line: string | undefined, time: unknown): void {
  if (guidesCompaction(line)) out.remark("feedback", line, time);
}
