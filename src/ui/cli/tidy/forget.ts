import { writtenFrom } from "../../../features/knowledge/notes/marks";
import { beyondReach, forget as forgetSession } from "../../../features/tidy/forget";
import { findTrashed } from "../../../features/tidy/restore";
import { defineCommand, yesOption } from "../command";
import { print, tell } from "../output";
import { findSession, onlyReference, withCatalog } from "../sessions";
import { question } from "../words";
import { agree, usesForeignListing } from "./consent";

export const forget = defineCommand({
  usage: "REF",
  details:
    "It erases the session from cw's archive, index, summaries, memories, trash and handoff exports,\n" +
    "and cw never lists, archives or sends it again.\n" +
    "This cannot be undone. The agent's own copy is left alone, unless it is in the trash.",
  options: yesOption,
  examples: ["cw forget 327e2ad9"],
  run: ({ host, flags, words }) =>
    withCatalog(host, async (catalog) => {
      catalog.includesForgotten = true;
      const reference = onlyReference(words);
      const session = (await findTrashed(catalog, reference)) ?? (await findSession(catalog, reference));
      const foreign = usesForeignListing(catalog, [reference]);
      await agree(await question("forget"), [session], { yes: flags.yes, foreign });
      const synced = await forgetSession(catalog, session);
      print(`Forgot ${session.tool} ${session.id}.`);
      tell(
        `Not erased:\n${[...beyondReach(session), ...writtenFrom(catalog, session), ...synced].map((place) => `  ${place}`).join("\n")}`,
      );
    }),
});
