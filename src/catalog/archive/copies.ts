// What the archive holds of a session, and taking it out and putting it back. Whoever writes holds the catalog's lock.
import { existsSync } from "node:fs";
import type { Session, Source } from "../../session/model";
import type { Catalog } from "../catalog";
import { isArchiveDamage, openDatabase } from "../database";
import { sessionKey } from "../sessions/ids";
import { type ArchivedRow, SessionTable } from "../sessions/table";
import { Archive, type Copy } from "./archive";
import { pruneCopies } from "./history";

/** Whether the archive holds a session as its source now stands. */
export function isArchived(catalog: Catalog, source: Source): boolean {
  return catalog.ifReadable(() => catalog.table.row(sessionKey(catalog.host, source))?.copyStamp) === source.stamp;
}

/** The rows of every session that the archive holds. */
export function archivedRows(catalog: Catalog): ArchivedRow[] {
  return catalog.ifReadable(() => catalog.table.withCopies(catalog.table.copies())) ?? [];
}

export function archivedCount(catalog: Catalog): number {
  return catalog.ifReadable(() => catalog.table.copies().length) ?? 0;
}

export interface PreviousCopy extends Copy {
  /** A later copy carries it on, and it is kept only for what that one's records may lack. */
  superseded: boolean;
}

/** The copies that a rewrite of the transcript replaced, newest first. */
export function previousCopies(catalog: Catalog, key: string): PreviousCopy[] {
  const ids = (): number[] => catalog.archive.copyIds(key).slice(0, -1).reverse();
  const describe = (id: number): PreviousCopy => ({
    ...catalog.archive.copy(id),
    superseded: catalog.archive.progress(id).superseded ?? false,
  });
  return catalog.ifReadable(() => ids().map(describe)) ?? [];
}

/** The keys of the sessions that have previous copies. */
export function rewrittenKeys(catalog: Catalog): string[] {
  return catalog.ifReadable(() => catalog.archive.rewrittenKeys()) ?? [];
}

/** Gives an order in which, of two sessions that hold the same record, the one where it began precedes its fork. */
export function originalsFirst({ archive }: Catalog): (a: Holder, b: Holder) => number {
  const overviews = new Map<number, Copy["overview"]>();
  const overviewOf = ({ copy }: Holder): Copy["overview"] =>
    overviews.getOrInsertComputed(copy, () => archive.copy(copy).overview);
  return (first, second) => {
    const [a, b] = [overviewOf(first), overviewOf(second)];
    // Not every fork says that it is one, and some keep their parent's start. The one that ended first is then likelier.
    return (
      Number(a.origin?.id === second.id) - Number(b.origin?.id === first.id) ||
      Number(a.origin?.kind === "fork") - Number(b.origin?.kind === "fork") ||
      a.started - b.started ||
      a.updated - b.updated ||
      Number(first.key > second.key) - Number(first.key < second.key)
    );
  };
}

type Holder = Pick<ArchivedRow, "key" | "id" | "copy">;

/** The ids of a session and of the runs under it, archived or not. */
export function familyIds({ table }: Pick<Catalog, "table">, session: Session): string[] {
  return [...new Set([...table.family(session), ...session.children])];
}

/** Copies a session and the runs under it between the archive and another at `path`, which is made if need be. */
export function copyFamily(catalog: Catalog, session: Session, way: "to" | "from", path: string): void {
  const keysIn = (table: SessionTable): string[] =>
    table.family(session).map((id) => sessionKey(catalog.host, { ...session, id }));
  if (way === "from" ? !existsSync(path) : !keysIn(catalog.table).some((key) => catalog.table.row(key)?.copy)) return;
  using db = openDatabase(catalog.host, path);
  const table = new SessionTable(db, catalog.host);
  const other = { db, table, archive: new Archive(db, table, catalog.host) };
  const [from, to] = way === "to" ? [catalog, other] : [other, catalog];
  const keys = keysIn(from.table).filter((key) => !catalog.forgotten.hasKey(key));
  to.db
    .transaction(() => {
      to.archive.adopt(from.archive, keys);
      // After a delete that was cut short, the trash may hold an earlier state of what is here.
      if (way === "from") for (const key of keys) pruneCopies(to.archive, key);
    })
    .immediate();
}

/** Removes sessions from the table, the archive and the index, overwriting what they held. */
export function removeSessions(catalog: Catalog, keys: string[]): void {
  const { db, table, archive } = catalog;
  const copies = keys.flatMap((key) => archive.copyIds(key));
  db.transaction(() => {
    for (const copy of copies) archive.removeCopy(copy);
    table.remove(keys);
  }).immediate();
  archive.scrub();
  try {
    catalog.index.eraseGone(archive);
  } catch (error) {
    if (!isArchiveDamage(error)) throw error;
    catalog.discardIndex();
  }
}
