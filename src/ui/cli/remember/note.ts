import type { Catalog } from "../../../catalog/catalog";
import type { Filter } from "../../../catalog/sessions";
import { parseFilter } from "../../../catalog/sessions";
import { requireWords } from "../../../features/knowledge/judge/subjects";
import { VaultContents } from "../../../features/knowledge/notes/contents";
import { writeProjectIndexes } from "../../../features/knowledge/notes/project-index";
import { MIN_TURNS } from "../../../features/knowledge/notes/task";
import { requireVault } from "../../../features/knowledge/notes/vault";
import {
  lockSweep,
  lockVault,
  sessionsToNote,
  withoutFreshNote,
  writeNote,
} from "../../../features/knowledge/notes/write";
import { UsageError } from "../../../platform/errors";
import { plural } from "../../../platform/format";
import type { Session } from "../../../session/model";
import { defineCommand, judgeOption, vaultOption, yesOption } from "../command";
import { filterOptions } from "../filters";
import { print, tell, warn } from "../output";
import { everySession, withCatalog } from "../sessions";
import { confirmOrStop, question } from "../words";
import { reportFailures, withJudge } from "./judge";

interface JudgeFlags {
  judge?: string;
  yes?: boolean;
}

function writeNotes(catalog: Catalog, vault: string, sessions: Session[], flags: JudgeFlags): Promise<number> {
  return withJudge(catalog.host, flags, "Writing notes", async (judge, report) => {
    const outcomes = await judge.each(sessions, async (session) =>
      report(await writeNote(catalog, judge, vault, session)),
    );
    return reportFailures(outcomes, ({ tool, id }) => `${tool} ${id}`);
  });
}

async function sweep(catalog: Catalog, vault: string, filter: Filter, flags: JudgeFlags): Promise<number> {
  const { host } = catalog;
  const wanted = await sessionsToNote(catalog, vault, filter);
  if (wanted.length === 0) {
    tell("No session needs a note.");
    return 0;
  }
  tell(`${plural(wanted.length, "session")} to write up, at one judge call each.`);
  await confirmOrStop(await question("writeNotes"), flags.yes, "nothing was written");
  using _ = await lockSweep(host, vault, () => warn("waiting for another cw note to finish"));
  return await writeNotes(catalog, vault, withoutFreshNote(host, vault, wanted), flags);
}

export const note = defineCommand({
  usage: "[REF...]",
  details:
    "A note says what was done, why, and what is open. Writing it again keeps whatever you typed into it.\n" +
    `--all leaves out sessions under ${MIN_TURNS} turns or active in the last five minutes. A filter implies it.`,
  options: {
    all: { help: "every session that has no note, or has moved on since" },
    ...filterOptions,
    index: { help: "rebuild every project's _index.md, with no judge" },
    ...vaultOption,
    ...judgeOption,
    ...yesOption,
  },
  examples: ["cw note 3", "cw note --all", "cw note --since 2d -y", "cw note --index"],
  async run({ host, flags, words }) {
    const filter = await parseFilter(host, flags);
    const sweeps = flags.all || Object.values(filter).some((value) => value !== undefined);
    if ([words.length > 0, sweeps, flags.index].filter(Boolean).length !== 1)
      throw new UsageError(
        "cw note takes one of: sessions by row or id, --all or a filter, and --index",
        "see cw note --help",
      );
    const vault = requireVault(host, flags.vault);
    if (flags.index) {
      using _ = await lockVault(host, vault);
      const paths = writeProjectIndexes(new VaultContents(host, vault));
      if (paths.length > 0) print(paths.join("\n"));
      else tell("The vault has no notes; cw note --all writes them.");
      return 0;
    }
    return withCatalog(host, async (catalog) => {
      if (sweeps) return sweep(catalog, vault, filter, flags);
      const sessions = await everySession(catalog, words);
      sessions.forEach(requireWords);
      return writeNotes(catalog, vault, sessions, flags);
    });
  },
});
