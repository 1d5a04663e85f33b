import type { Catalog } from "../../../catalog/catalog";
import { AmbiguousReference, isRowNumber } from "../../../catalog/sessions";
import { findRemnant, forget as forgetSession, tracesOf } from "../../../features/tidy/forget";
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

async function askAboutHistories({ host }: Catalog, { histories }: FoundTraces): Promise<boolean> {
  const holding = histories.filter(({ own }) => own > 0);
  for (const { history, own } of holding) tell(`  ${tildePath(host, history.path)}  (${own})`);
  return holding.length > 0 && confirm(await question("forgetHistory"), false);
}

export const forget = defineCommand({
  usage: "REF",
  details:
    "It erases the session from cw's archive, index, summaries, memories, trash and handoff exports,\n" +
    "and cw never lists, archives or sends it again.\n" +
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
      await agree(await question("forget"), [session], { yes: flags.yes, foreign });
      const traces = await tracesOf(catalog, session);
      const withHistories = flags.history || (!flags.yes && (await askAboutHistories(catalog, traces)));
      const left = await forgetSession(catalog, session, traces, withHistories);
      print(`Forgot ${session.tool} ${session.id}.`);
      for (const { history, own, removed } of traces.histories)
        if (removed) print(`Removed ${plural(own, "record")} from ${tildePath(host, history.path)}.`);
      tell(`Not erased:\n${left.map((place) => `  ${place}`).join("\n")}`);
      return withHistories && traces.histories.some(({ failure }) => failure) ? 1 : 0;
    }),
});
