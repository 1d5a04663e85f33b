import { projectOf } from "../../../catalog/sessions";
import { BRIEFING_BYTES, briefing, USUAL_NOTES, USUAL_THREADS } from "../../../features/context/briefing/briefing";
import { currentThreads } from "../../../features/context/briefing/current";
import { newestNotes } from "../../../features/knowledge/notes/newest";
import { namedVault, requireVault } from "../../../features/knowledge/notes/vault";
import { UsageError } from "../../../platform/errors";
import { expandPath } from "../../../platform/host";
import { defineCommand, jsonOption, vaultOption } from "../command";
import { limitFrom } from "../filters";
import { print, printJson, tell, warn } from "../output";
import { withCatalog } from "../sessions";

const NOTE_BYTES = 2400;

export const context = defineCommand({
  usage: "[DIR]",
  details:
    "It prints the briefing: where the project's threads stand, its memories and its newest notes. With nothing to\n" +
    "tell it prints nothing and exits 1. --json lists the notes alone.",
  options: {
    limit: { value: "N", help: `the newest N notes, or all; ${USUAL_NOTES} by default` },
    ...vaultOption,
    ...jsonOption,
  },
  examples: ["cw context", 'cw kimi -p "$(cw context) carry on"'],
  async run({ host, flags, words: [typed = ".", extra] }) {
    if (extra !== undefined) throw new UsageError("cw context takes one directory", "quote a name that has spaces");
    const directory = expandPath(host, typed);
    const [project, notes] = [projectOf(directory), limitFrom(flags) ?? USUAL_NOTES];
    if (flags.json) {
      const found = newestNotes(host, requireVault(host, flags.vault), project, notes);
      printJson(
        found.map((note) => ({ ...note, updated: note.updated ? new Date(note.updated).toISOString() : null })),
      );
      return found.length > 0 ? 0 : 1;
    }
    const vault = namedVault(host, flags.vault) && requireVault(host, flags.vault);
    return withCatalog(host, async (catalog) => {
      const threads = await currentThreads(catalog, { project: project.root, limit: USUAL_THREADS });
      const bytes = Math.min(BRIEFING_BYTES + Math.max(0, notes - USUAL_NOTES) * NOTE_BYTES, Number.MAX_SAFE_INTEGER);
      const { text, problems } = briefing(host, directory, { threads, vault, notes, bytes });
      for (const problem of problems) warn(problem);
      if (text) print(text);
      else tell("This project has no sessions, memories or notes yet.");
      return text ? 0 : 1;
    });
  },
});
