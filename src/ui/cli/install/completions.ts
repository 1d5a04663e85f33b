import { aliasNames } from "../../../features/upkeep/install/aliases";
import { COMMAND_NAMES, unrelatedCommand } from "../../../features/upkeep/install/launchers";
import { UsageError } from "../../../platform/errors";
import { oneLine } from "../../../session/text";
import { defineCommand } from "../command";
import { print } from "../output";
import { COMPLETION_SCRIPTS } from "./completion-scripts";

const SHELLS = [...COMPLETION_SCRIPTS.keys()];
const DESCRIPTION_CHARS = 70;

export const completions = defineCommand({
  usage: SHELLS.join("|"),
  details: "It completes commands, options, tools and session ids. Put your shell's line in its start-up file.",
  options: { word: { value: "TEXT", help: "for the scripts: complete TEXT, which follows the words after --" } },
  examples: [
    'eval "$(cw completions bash)"',
    'eval "$(cw completions zsh)"',
    "cw completions fish | source",
    "cw completions powershell | Out-String | Invoke-Expression",
  ],
  ignoresConfig: true,
  async run({ host, flags, words }, router) {
    if (flags.word !== undefined) {
      const found = await (await import("./candidates")).candidates(host, router.commands, words, flags.word);
      for (const [word, description = ""] of found) print(`${word}\t${oneLine(description, DESCRIPTION_CHARS)}`);
      return;
    }
    const script = COMPLETION_SCRIPTS.get(words.join(" "));
    if (!script) throw new UsageError("name one shell", `use one of ${SHELLS.join(", ")}`);
    // cb has commands of its own.
    const names = [...COMMAND_NAMES.filter((name) => name !== "cb"), ...aliasNames(host)];
    // The script runs the command that it completes, so it leaves another program of the same name alone.
    print(script(names.filter((name) => !unrelatedCommand(host, name))));
  },
});
