import type { Catalog } from "../../../catalog/catalog";
import { parseFilter } from "../../../catalog/sessions";
import { renameSession } from "../../../features/tidy/rename";
import { UsageError } from "../../../platform/errors";
import { defineCommand, type Flags, judgeOption, yesOption } from "../command";
import { filterOptions } from "../filters";
import { print, tell } from "../output";
import { everyReference, everySession, findSession, takeReference, withCatalog } from "../sessions";
import { question } from "../words";
import { agree, usesForeignListing } from "./consent";

const options = {
  auto: { help: "have the judge propose titles for the named sessions, and ask" },
  trivial: { help: "the same for every session whose title says nothing" },
  ...filterOptions,
  ...judgeOption,
  ...yesOption,
} as const;

async function renameOne(catalog: Catalog, words: string[], flags: Flags<typeof options>): Promise<number> {
  const { rest, ...reference } = takeReference(words);
  const session = await findSession(catalog, reference);
  if (usesForeignListing(catalog, [reference])) await agree(await question("rename"), [session], { foreign: true });
  const wanted =
    rest.length > 0 ? rest.join(" ") : await (await import("../remember/titles")).suggestTitle(catalog, session, flags);
  if (wanted === undefined) return 0;
  const { title, keptBecause } = await renameSession(catalog, session, wanted);
  print(`${session.title} -> ${title}`);
  if (keptBecause) tell(`${keptBecause}, so cw keeps the name itself and only cw shows it.`);
  return 0;
}

export const rename = defineCommand({
  usage: "REF [TITLE]",
  details:
    "The name goes where the agent's own picker shows it, and the session keeps its age.\n" +
    "With no title, the judge proposes one. Filters narrow --trivial.",
  options,
  examples: ['cw rename 12 "USB enumeration timeout"', "cw 12 rename", "cw rename --auto 3 7", "cw rename --trivial"],
  run: ({ host, flags, words }) =>
    withCatalog(host, async (catalog) => {
      const filter = await parseFilter(catalog, flags);
      if (words.length > 0 && Object.values(filter).some((value) => value !== undefined))
        throw new UsageError("filters do not go with a named session", "leave them out, or use --trivial alone");
      if (!flags.auto && !flags.trivial) return renameOne(catalog, words, flags);
      const named = words.length > 0 ? await everySession(catalog, words) : [];
      if (named.length > 0 && usesForeignListing(catalog, everyReference(words)))
        await agree(await question("proposeTitles"), named, { foreign: true });
      return (await import("../remember/titles")).renameAutomatically(catalog, named, filter, flags);
    }),
});
