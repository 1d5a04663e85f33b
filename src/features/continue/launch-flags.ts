import type { LaunchFlags } from "../../agents/agent";
import { UsageError } from "../../platform/errors";

const SWITCHES: Record<string, "print" | "continue" | "yolo" | "noContext"> = {
  "--no-context": "noContext",
  "-p": "print",
  "--print": "print",
  "-c": "continue",
  "--continue": "continue",
  "-y": "yolo",
  "--yolo": "yolo",
};

/** Picks out the normalised flags. All else, and everything after `--`, is left as typed for the agent. */
export function parseLaunchFlags(args: string[]): LaunchFlags {
  const flags: LaunchFlags = { print: false, continue: false, yolo: false, addDirs: [], rest: [], printAt: 0 };
  const queue = [...args];
  for (let arg = queue.shift(); arg !== undefined; arg = queue.shift()) {
    const [, name, inline] = /^(-m$|--model|--add-dir)(?:=(.*))?$/s.exec(arg) ?? [];
    const flag = Object.hasOwn(SWITCHES, arg) ? SWITCHES[arg] : undefined;
    if (arg === "--") flags.rest.push(...queue.splice(0));
    else if (flag) {
      flags[flag] = true;
      if (flag === "print") flags.printAt = flags.rest.length;
    } else if (name) {
      const value = inline ?? queue.shift();
      if (!value || value.startsWith("-")) throw new UsageError(`${name} needs a value`, `put it right after ${name}`);
      if (name === "--add-dir") flags.addDirs.push(value);
      else flags.model = value;
    } else flags.rest.push(arg);
  }
  return flags;
}
