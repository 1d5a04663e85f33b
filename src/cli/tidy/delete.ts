import { plural } from "../../display/format";
import type { Session } from "../../session/model";
import { checkDeletable, deleteSessions } from "../../tidy/delete";
import { defineCommand, yesOption } from "../command";
import { print } from "../output";
import { findSession, type Reference, takeReference, withCatalog } from "../sessions";
import { agree, usesForeignListing } from "./consent";

export const remove = defineCommand({
  usage: "REF...",
  details:
    "Every file of each session goes to cw's trash, and cw restore brings it back. A running session is refused.",
  options: { force: { help: "delete a session that was active in the last five minutes" }, ...yesOption },
  examples: ["cw delete 7", "cw delete 3 4 327e2ad9 -y", "cw 7 delete"],
  run: ({ host, flags, words }) =>
    withCatalog(host, async (catalog) => {
      const references: Reference[] = [];
      for (let rest = words; rest.length > 0 || references.length === 0; ) {
        const taken = takeReference(rest);
        references.push(taken);
        rest = taken.rest;
      }
      const found = new Map<string, Session>();
      for (const reference of references) {
        const session = await findSession(catalog, reference);
        found.set(session.key, session);
      }
      const sessions = [...found.values()];
      await checkDeletable(sessions, flags.force);
      const foreign = usesForeignListing(catalog, references);
      await agree(`Move ${plural(sessions.length, "session")} to the trash?`, sessions, { yes: flags.yes, foreign });
      await deleteSessions(catalog, sessions, flags.force);
      for (const { tool, id } of sessions) print(`Deleted ${tool} ${id}; cw restore ${id} undoes it.`);
      return 0;
    }),
});
