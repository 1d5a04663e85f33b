// Taking sessions out of the archive and putting them back. Callers hold the archive lock.
import { isCorruption, removeDatabase } from "../../platform/sqlite";
import type { Session } from "../../session/model";
import type { Catalog } from "../catalog";
import { indexPath, SearchIndex } from "../search/search-index";
import { type Archive, type ArchiveRow, COPY_TABLES } from "./archive";
import { DIALOGUE, SET_ASIDE, TOOLS } from "./blocks";

/** The keys of a session and of every subagent run under it that the archive holds. */
export function familyKeys(archive: Archive, { key, id }: Pick<Session, "key" | "id">): string[] {
  const store = key.slice(0, -id.length);
  const children = Map.groupBy(
    archive.rows().filter((row) => row.parent),
    (row) => row.key.slice(0, -row.id.length) + row.parent,
  );
  const keys = new Set([key]);
  for (const parent of keys)
    for (const row of children.get(parent) ?? []) if (row.key.startsWith(store)) keys.add(row.key);
  return [...keys];
}

/** Copies sessions, previous copies included, into an archive that lacks them. Any that it has are left alone. */
export function copySessions(from: Archive, to: Archive, rows: ArchiveRow[]): void {
  to.db
    .transaction(() => {
      for (const { key } of rows.filter((row) => !to.row(row.key))) {
        // The current copy is the newest, so it is saved last and stays current.
        for (const id of from.copyIds(key)) {
          const copy = to.addCopy(key);
          for (const lane of [DIALOGUE, TOOLS, SET_ASIDE] as const) {
            for (const block of from.blockIds(id, lane)) to.addBlock(copy, lane, from.blockData(block) as Uint8Array);
          }
          for (const table of COPY_TABLES) {
            for (const [, ...fields] of from.db.query(`SELECT * FROM ${table} WHERE copy = ?`).values(id))
              to.db.query(`INSERT INTO ${table} VALUES (?${", ?".repeat(fields.length)})`).run(copy, ...fields);
          }
          to.saveSession(key, { ...from.copy(id), id: copy }, from.progress(id));
        }
      }
    })
    .immediate();
}

function eraseFromIndex(catalog: Catalog, copies: Set<number>): void {
  const index = new SearchIndex(catalog.host);
  try {
    index.erase(copies);
    index.close();
  } catch (error) {
    index.close();
    if (!isCorruption(error)) throw error;
    removeDatabase(indexPath(catalog.host));
  }
}

/** Removes sessions from the archive and the index, overwriting what they held. */
export function removeSessions(catalog: Catalog, keys: string[]): void {
  const { archive } = catalog;
  const copies = new Set(keys.flatMap((key) => archive.copyIds(key)));
  archive.db
    .transaction(() => {
      for (const key of keys) archive.removeSession(key);
    })
    .immediate();
  archive.scrub();
  eraseFromIndex(catalog, copies);
}
