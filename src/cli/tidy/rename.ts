import { renameSession } from "../../tidy/rename";
import { defineCommand, yesOption } from "../command";
import { print, tell } from "../output";
import { findSession, takeReference, withCatalog } from "../sessions";
import { agree, usesForeignListing } from "./consent";

export const rename = defineCommand({
  usage: "REF TITLE",
  details: "The name goes where the agent's own picker shows it, and the session keeps its age.",
  options: yesOption,
  examples: ['cw rename 12 "USB enumeration timeout"', 'cw 12 rename "USB enumeration timeout"'],
  run: ({ host, words }) =>
    withCatalog(host, async (catalog) => {
      const { rest, ...reference } = takeReference(words);
      const session = await findSession(catalog, reference);
      if (usesForeignListing(catalog, [reference])) await agree("Rename this session?", [session], { foreign: true });
      const { title, keptBecause } = await renameSession(catalog, session, rest.join(" "));
      print(`${session.title} -> ${title}`);
      if (keptBecause) tell(`${keptBecause}, so cw keeps the name itself and only cw shows it.`);
      return 0;
    }),
});
