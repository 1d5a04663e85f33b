import type { Catalog } from "../../../catalog/catalog";
import { AmbiguousReference, isRowNumber } from "../../../catalog/sessions";
import {
  findRemnant,
  forget as forgetSession,
  originalsBehind,
  tracesOf,
  twinsByImport,
} from "../../../features/tidy/forget";
import { findTrashed } from "../../../features/tidy/restore";
import type { FoundTraces, Subject } from "../../../features/tidy/traces";
import { plural } from "../../../platform/format";
import { tildePath } from "../../../platform/host";
import { defineCommand, yesOption } from "../command";
import { print, tell } from "../output";
import { findSession, onlyReference, type Reference, withCatalog } from "../sessions";
import { confirm, question } from "../words";
import { agree, usesForeignListing } from "./consent";

async function findSubject(catalog: Catalog, reference: Reference): Promise<Subject> {
  try {
    return (await findTrashed(catalog, reference)) ?? (await findSession(catalog, reference));
  } catch (error) {
    const mayBeGone = !(error instanceof AmbiguousReference) && (reference.tool || !isRowNumber(reference.ref));
    const remnant = mayBeGone && findRemnant(catalog, reference);
    if (remnant) return remnant;
    throw error;
  }
}

async function askAboutHistories({ host }: Catalog, traces: FoundTraces[]): Promise<boolean> {
  const holding = traces.flatMap(({ histories }) => histories).filter(({ own }) => own > 0);
  for (const { history, own } of holding) tell(`  ${tildePath(host, history.path)}  (${own})`);
  return holding.length > 0 && confirm(await question("forgetHistory"), false);
}

export const forget = defineCommand({
  usage: "REF",
  details:
    "It erases the session from cw's archive, index, summaries, memories, trash and handoff exports,\n" +
    "and cw never lists, archives or sends it again. A row also stands for the originals that it is a copy of.\n" +
    "This cannot be undone. The agent's own copy is left alone, unless it is in the trash. It asks before\n" +
    "it changes the agent's prompt history; -y alone leaves that as it is.",
  options: { history: { help: "also remove what was typed from the agent's prompt history" }, ...yesOption },
  examples: ["cw forget 327e2ad9", "cw forget 327e2ad9 --history -y"],
  run: ({ host, flags, words }) =>
    withCatalog(host, async (catalog) => {
      catalog.includesForgotten = true;
      const reference = onlyReference(words);
      const session = await findSubject(catalog, reference);
      const foreign = usesForeignListing(catalog, [reference]);
      const isRow = !reference.tool && isRowNumber(reference.ref);
      // The named session goes last, so that a second run after a kill finds the others by it.
      const named = [...(isRow ? await originalsBehind(catalog, session) : []), session];
      const subjects: Subject[] = [];
      for (const one of named) subjects.push(...(await twinsByImport(catalog, one)), one);
      await agree(await question("forget"), subjects, { yes: flags.yes, foreign });
      const found = new Map<Subject, FoundTraces>();
      for (const subject of subjects) found.set(subject, await tracesOf(catalog, subject));
      const withHistories = flags.history || (!flags.yes && (await askAboutHistories(catalog, [...found.values()])));
      const left = new Set<string>();
      let hasFailed = false;
      for (const [subject, traces] of found) {
        for (const place of await forgetSession(catalog, subject, traces, withHistories, subjects)) left.add(place);
        print(`Forgot ${subject.tool} ${subject.id}.`);
        for (const { history, own, removed } of traces.histories)
          if (removed) print(`Removed ${plural(own, "record")} from ${tildePath(host, history.path)}.`);
        hasFailed ||= withHistories && traces.histories.some(({ failure }) => failure);
      }
      tell(`Not erased:\n${[...left].map((place) => `  ${place}`).join("\n")}`);
      return hasFailed ? 1 : 0;
    }),
});
