import { checkDeletable, deleteSessions } from "../../../features/tidy/delete";
import { defineCommand, yesOption } from "../command";
import { print } from "../output";
import { everyReference, everySession, withCatalog } from "../sessions";
import { question } from "../words";
import { agree, usesForeignListing } from "./consent";

export const remove = defineCommand({
  usage: "REF...",
  details:
    "Every file of each session goes to cw's trash, and cw restore brings it back. A running session is refused.",
  options: { force: { help: "delete a session that was active in the last five minutes" }, ...yesOption },
  examples: ["cw delete 7", "cw delete 3 4 327e2ad9 -y", "cw 7 delete"],
  run: ({ host, flags, words }) =>
    withCatalog(host, async (catalog) => {
      const sessions = await everySession(catalog, words);
      await checkDeletable(sessions, flags.force);
      const foreign = usesForeignListing(catalog, everyReference(words));
      await agree(await question("trash", { count: sessions.length }), sessions, { yes: flags.yes, foreign });
      await deleteSessions(catalog, sessions, flags.force);
      for (const { tool, id } of sessions) print(`Deleted ${tool} ${id}; cw restore ${id} undoes it.`);
      return 0;
    }),
});
