import type { Catalog } from "../../../catalog/catalog";
import { isRowNumber, saveListing, sessionJson } from "../../../catalog/sessions";
import {
  listRestorable,
  pickByReference,
  type Restorable,
  refuseRestore,
  restore as restoreSession,
} from "../../../features/tidy/restore";
import { CwError } from "../../../platform/errors";
import { defineCommand, jsonOption, yesOption } from "../command";
import { print, printJson, tell } from "../output";
import { findSession, onlyReference, type Reference, withCatalog } from "../sessions";
import { sessionTable } from "../table";
import { userWords } from "../words";

const numberOf = (one: Restorable): number | undefined => (one.from === "previous" ? one.number : undefined);

/** A row number tells apart the entries of one session, and so does --copy. */
function choose(
  catalog: Catalog,
  found: Restorable[],
  reference: Reference,
  copy: string | undefined,
): Restorable | undefined {
  const first = pickByReference(catalog, found, reference);
  const own = found.filter(({ session }) => session.key === first?.session.key);
  if (copy === undefined) {
    const atRow = !reference.tool && isRowNumber(reference.ref) && offered(catalog, found)[Number(reference.ref) - 1];
    return own.find((one) => one === atRow) ?? first;
  }
  const chosen = own.find((one) => String(numberOf(one)) === copy);
  if (chosen) return chosen;
  throw new CwError(`this session has no previous copy ${copy}`, "cw restore lists what can come back");
}

function offered({ forgotten }: Catalog, found: Restorable[]): Restorable[] {
  return found.filter((one) => (one.from !== "previous" || !one.alike) && !forgotten.has(one.session));
}

async function printRestorable(catalog: Catalog, found: Restorable[], json: boolean | undefined): Promise<void> {
  saveListing(
    catalog.host,
    found.map(({ session }) => session),
  );
  const words = await userWords();
  const { nothingToRestore, sections, deleted } = words.strings.listing;
  if (json)
    printJson(
      found.map((one, at) => ({ row: at + 1, ...sessionJson(one.session), from: one.from, copy: numberOf(one) })),
    );
  else if (found.length === 0) tell(nothingToRestore);
  else {
    const rows = found.map((one, at) => ({
      session: one.session,
      heading: one.from === found[at - 1]?.from ? undefined : sections[one.from],
      detail:
        one.from === "trash"
          ? words.fill(deleted, { age: words.age(Date.parse(one.entry.deletedAt)) })
          : (numberOf(one) ?? 0) > 1
            ? `--copy ${numberOf(one)}`
            : undefined,
    }));
    print((await sessionTable(catalog, rows)).join("\n"));
  }
}

export const restore = defineCommand({
  usage: "[REF]",
  details:
    "With no REF, it lists what can come back. A session in the trash returns byte for byte. So does one that\n" +
    "its agent deleted, with secrets masked, if cw has its original. Otherwise it is rebuilt from its messages.",
  options: {
    copy: { value: "N", help: "bring back this previous copy of a rewritten session" },
    ...jsonOption,
    ...yesOption,
  },
  examples: ["cw restore", "cw restore 2", "cw restore 327e2ad9"],
  run: ({ host, flags, words }) =>
    withCatalog(host, async (catalog) => {
      const found = await listRestorable(catalog);
      if (words.length === 0) {
        await printRestorable(catalog, offered(catalog, found), flags.json);
        return 0;
      }
      const reference = onlyReference(words);
      const chosen =
        choose(catalog, found, reference, flags.copy) ?? refuseRestore(await findSession(catalog, reference));
      const { session, original } = await restoreSession(catalog, chosen);
      const { tool, id } = session;
      // Only the agent gets a forgotten session back from the trash.
      const forgotten = catalog.forgotten.has(session);
      if (flags.json)
        printJson({ ...(forgotten ? { tool, id, forgotten } : sessionJson(session)), from: chosen.from, original });
      else print(`Restored ${tool} ${id}${forgotten ? ", which cw still leaves out" : `: ${session.title}`}`);
      if (!original) tell("cw did not have all of the agent's own records, so its tool calls are quoted text.");
      return 0;
    }),
});
