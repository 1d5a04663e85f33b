import { DEFAULT_NOTES, projectContext } from "../../../features/knowledge/notes/context";
import { requireVault } from "../../../features/knowledge/notes/vault";
import { UsageError } from "../../../platform/errors";
import { expandPath } from "../../../platform/host";
import { defineCommand, jsonOption, vaultOption } from "../command";
import { limitFrom } from "../filters";
import { print, printJson, tell } from "../output";

export const context = defineCommand({
  usage: "[DIR]",
  details: "With no notes on the project it prints nothing and exits 1.",
  options: {
    limit: { value: "N", help: `the newest N notes, or all; ${DEFAULT_NOTES} by default` },
    ...vaultOption,
    ...jsonOption,
  },
  examples: ["cw context", 'cw kimi -p "$(cw context) carry on"'],
  async run({ host, flags, words: [directory = ".", extra] }) {
    if (extra !== undefined) throw new UsageError("cw context takes one directory", "quote a name that has spaces");
    const found = projectContext(host, expandPath(host, directory), {
      vault: requireVault(host, flags.vault),
      limit: limitFrom(flags),
    });
    if (flags.json)
      printJson(
        found?.notes.map((note) => ({
          ...note,
          updated: note.updated ? new Date(note.updated).toISOString() : null,
        })) ?? [],
      );
    else if (found) print(found.markdown);
    else tell("This project has no notes; cw note REF writes one.");
    return found ? 0 : 1;
  },
});
