import { archiveNow, copiesSharing, familyIds } from "../../../catalog/archive";
import type { Catalog } from "../../../catalog/catalog";
import { CopyGraph, isInView, sessionKey } from "../../../catalog/sessions";
import type { Session } from "../../../session/model";
import { spendingOf } from "./ledger";
import { type Tokens, tally } from "./tokens";

/**
 * Gives what a session and its subagents spent, as `cw stats` counts it. It gives undefined if no request is recorded,
 * or if a part could not be archived just now, since the sum would then be too low. A copy includes its originals.
 */
export async function tokensOfSession(catalog: Catalog, session: Session): Promise<Tokens | undefined> {
  if (session.machine) return undefined;
  const path = new CopyGraph(catalog.copyLinks).pathTo(session);
  const ids =
    catalog.ifReadable(() => [...new Set(path.flatMap(({ id }) => familyIds(catalog, { ...session, id })))]) ?? [];
  const sources = ids.flatMap((id) => catalog.storeOf(session)?.find(id) ?? []);
  if (!(await archiveNow(catalog, ...sources))) return undefined;
  const spending = catalog.ifReadable(() => {
    const { table, host } = catalog;
    const keys = ids.map((id) => sessionKey(host, { ...session, id }));
    const own = table.withKeys(keys).flatMap(({ copy }) => copy ?? []);
    // A subagent's run may have been paid for by its parent's running total.
    const parents = session.parent ? table.withId(session.tool, session.parent).flatMap(({ copy }) => copy ?? []) : [];
    const related = [...own, ...parents, ...own.flatMap((copy) => copiesSharing(catalog, copy))];
    const rows = table.withCopies(related).filter((row) => isInView(catalog, row));
    // A sum has no days, and this machine's zone takes a while to find.
    return spendingOf(catalog, rows, { keys: new Set(keys), zone: "UTC" }, related);
  });
  return spending?.length ? tally(spending) : undefined;
}
