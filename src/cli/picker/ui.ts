import { devNull } from "node:os";
import { buildInfo } from "../../install/build-info";
import { CwError } from "../../platform/errors";
import { runInForeground } from "../../platform/process";
import { isTerminal } from "../../platform/terminal";
import { pick } from "../../tui/pick";
import { defineCommand } from "../command";
import { filterFrom, filterOptions } from "../filters";
import { runCli } from "../router";
import { userWords } from "../words";

/** From source, Bun has to be told not to load the current directory's .env and bunfig.toml. */
const SELF = buildInfo.target
  ? [process.execPath]
  : [process.execPath, "--no-env-file", `--config=${devNull}`, Bun.main];

export const ui = defineCommand({
  usage: "[TEXT]",
  details:
    "Enter resumes a session, / filters by title and by what was said, and ? lists the keys.\n" +
    "TEXT is the filter to start with. The rows on show become the last listing, for `cw N`.",
  options: { ...filterOptions, all: { help: "start with hidden sessions shown" } },
  examples: ["cw ui", "cw ui --cwd", 'cw ui "rate limit" --since 1w'],
  async run({ host, flags, words }) {
    const filter = filterFrom(host, flags);
    if (!isTerminal(0) || !isTerminal(1) || host.env.TERM === "dumb") {
      throw new CwError("cw ui needs a terminal", "cw sessions prints the same list");
    }
    const ending = await pick(host, await userWords(), {
      filter,
      hidden: flags.all ?? false,
      text: words.join(" "),
      // In a process of its own, because a command that starts an agent becomes that agent.
      runCommand: (args) => runInForeground(host, { argv: [...SELF, ...args] }),
    });
    return "command" in ending ? runCli(ending.command) : ending.exitCode;
  },
});
