import type { Catalog } from "../../../catalog/catalog";
import { saveListing, sessionJson } from "../../../catalog/sessions";
import {
  listRestorable,
  pickByReference,
  type Restorable,
  restore as restoreSession,
} from "../../../features/tidy/restore";
import { CwError } from "../../../platform/errors";
import { defineCommand, jsonOption, yesOption } from "../command";
import { print, printJson, tell } from "../output";
import { findSession, onlyReference, withCatalog } from "../sessions";
import { sessionTable } from "../table";
import { userWords } from "../words";

async function printRestorable(catalog: Catalog, found: Restorable[], json: boolean | undefined): Promise<void> {
  saveListing(
    catalog.host,
    found.map(({ session }) => session),
  );
  const words = await userWords();
  const { nothingToRestore, sections, deleted } = words.strings.listing;
  if (json) printJson(found.map(({ session, from }, at) => ({ row: at + 1, ...sessionJson(session), from })));
  else if (found.length === 0) tell(nothingToRestore);
  else {
    const rows = found.map((one, at) => ({
      session: one.session,
      heading: one.from === found[at - 1]?.from ? undefined : sections[one.from],
      detail:
        one.from === "trash" ? words.fill(deleted, { age: words.age(Date.parse(one.entry.deletedAt)) }) : undefined,
    }));
    print((await sessionTable(catalog, rows)).join("\n"));
  }
}

export const restore = defineCommand({
  usage: "[REF]",
  details:
    "With no REF, it lists what can come back. A session in the trash returns byte for byte. One that its agent\n" +
    "deleted or rewrote is rebuilt from the archive: masked, with its tool calls as quoted text.",
  options: { ...jsonOption, ...yesOption },
  examples: ["cw restore", "cw restore 2", "cw restore 327e2ad9"],
  run: ({ host, flags, words }) =>
    withCatalog(host, async (catalog) => {
      const found = await listRestorable(catalog);
      if (words.length === 0) {
        await printRestorable(
          catalog,
          found.filter((one) => one.from !== "previous" || !one.alike),
          flags.json,
        );
        return 0;
      }
      const reference = onlyReference(words);
      const chosen = pickByReference(catalog, found, reference);
      if (!chosen) {
        const { id, tool, source } = await findSession(catalog, reference);
        if (source)
          throw new CwError(`${tool} session ${id} has not been deleted`, "cw restore lists what can come back");
        throw new CwError(
          `cw cannot rebuild this ${tool} session`,
          `cw show ${id} reads it, and cw ${id} TOOL continues it`,
        );
      }
      const session = await restoreSession(catalog, chosen);
      if (flags.json) printJson({ ...sessionJson(session), from: chosen.from });
      else print(`Restored ${session.tool} ${session.id}: ${session.title}`);
      return 0;
    }),
});
