import { parseFilter } from "../../catalog/sessions";
import { ownCommand } from "../../features/upkeep/install/build-info";
import { CwError } from "../../platform/errors";
import { runInForeground } from "../../platform/process";
import { isTerminal } from "../../platform/terminal";
import { pick } from "../tui/pick";
import { defineCommand } from "./command";
import { filterOptions } from "./filters";
import { strictnessFrom, strictnessOptions } from "./find/hits";
import { userWords } from "./words";

export const ui = defineCommand({
  usage: "[TEXT]",
  details:
    "Type to search titles and all that was said. Enter resumes a session, and ? lists the keys.\n" +
    "TEXT is the filter to start with. The rows on show become the last listing, for `cw N`.",
  options: {
    ...filterOptions,
    ...strictnessOptions,
    all: { help: "start with hidden sessions shown" },
    rail: { help: "start with the worktrees, which Alt-W shows" },
  },
  examples: ["cw ui", "cw ui --cwd", 'cw ui "rate limit" --since 1w', "cw ui --rail"],
  async run({ host, flags, words }, router) {
    const [filter, strictness] = [await parseFilter(host, flags), strictnessFrom(flags)];
    if (!isTerminal(0) || !isTerminal(1) || host.env.TERM === "dumb") {
      throw new CwError("cw ui needs a terminal", "cw sessions prints the same list");
    }
    const ending = await pick(host, await userWords(), {
      filter,
      hidden: flags.all ?? false,
      rail: flags.rail ?? false,
      text: words.join(" "),
      strictness,
      // A command gets a process of its own, because one that starts an agent becomes that agent.
      runCommand: (args) => runInForeground(host, { argv: ownCommand(...args) }),
    });
    return "command" in ending ? router.run(ending.command) : ending.exitCode;
  },
});
