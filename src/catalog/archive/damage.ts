// One damaged block costs that block alone. It is set aside rather than removed, and its session is read again from the
// agent's own copy, if there still is one.

import { describeError, errorCode, isUnwritable } from "../../platform/errors";
import { statOf } from "../../platform/files";
import type { Problem } from "../../session/model";
import type { Catalog } from "../catalog";
import { archivePath, explainArchiveError } from "../database";
import type { Copy } from "./archive";
import { isWholeBlock, SET_ASIDE } from "./blocks";
import { type Original, originalOfCopy, saveOriginal } from "./originals";
import { hashOfDatabase, WholeBlocks } from "./whole-blocks";

export interface ArchiveHealth {
  path: string;
  status: "ok" | "absent" | "broken";
  sessions: number;
  bytes: number;
  faults: string[];
}

export function isBlockDamage(error: unknown): boolean {
  return errorCode(error) === "ERR_ZSTD";
}

/** Unpacks every block, and sets aside those that fail. The caller holds the catalog's lock. */
export function setAsideDamage({ db, table, archive }: Catalog, isWhole = isWholeBlock): void {
  const blocks = db.query<{ id: number; copy: number; data: Uint8Array }, []>(
    `SELECT id, copy, data FROM blocks WHERE lane <> ${SET_ASIDE}`,
  );
  const damaged: { id: number; copy: number }[] = [];
  for (const { id, copy, data } of blocks.iterate()) if (!isWhole(data)) damaged.push({ id, copy });
  db.transaction(() => {
    for (const { id, copy } of damaged) {
      db.run("UPDATE blocks SET lane = ? WHERE id = ?", [SET_ASIDE, id]);
      archive.haveReadAgain(copy, { asNewCopy: true });
      table.markDamaged(copy);
    }
  })();
}

/** A damaged original is never restored, and one whose session is live is taken again. The caller holds the lock. */
function setAsideDamagedOriginals({ db }: Catalog, isWhole: typeof isWholeBlock): void {
  const damaged = new Set<number>();
  for (const { copy, data } of db
    .query<{ copy: number; data: Uint8Array }, []>("SELECT copy, data FROM pieces")
    .iterate())
    if (!isWhole(data)) damaged.add(copy);
  for (const copy of damaged) {
    const original = originalOfCopy(db, copy) as Original;
    // No file has this checksum.
    for (const file of Object.values(original.files)) Object.assign(file, { stamp: 0, crc: -1 });
    saveOriginal(db, copy, { ...original, stamp: 0, behind: true });
  }
}

export function damageProblem({ host }: Catalog, { source }: Copy): Problem {
  return {
    path: archivePath(host),
    message:
      `part of the archive's copy of ${source.tool} session ${source.id} is damaged and left out; ` +
      `cw index reads it again if ${source.tool} still has it, and otherwise only a backup of the archive does`,
  };
}

/** Gives a problem for each current copy that has a block set aside. */
export function damageProblems(catalog: Catalog): Problem[] {
  return catalog.table.copies({ damaged: true }).map((copy) => damageProblem(catalog, catalog.archive.copy(copy)));
}

/** Where the archive cannot be written, damage is set aside in a copy, only to be named. */
async function findDamage(catalog: Catalog): Promise<void> {
  // The catalog opens the database again when it is next used.
  catalog[Symbol.dispose]();
  const [hash, whole] = [hashOfDatabase(archivePath(catalog.host)), new WholeBlocks(catalog.host)];
  if (whole.hasArchive(hash)) return;
  catalog.archive.verify();
  try {
    using _ = await catalog.lock();
    setAsideDamage(catalog, whole.has);
    setAsideDamagedOriginals(catalog, whole.has);
    whole.save(hash);
  } catch (error) {
    if (!isUnwritable(error)) throw error;
    catalog.moveToMemory();
    setAsideDamage(catalog);
  }
}

/** Reads the whole archive. */
export async function checkArchive(catalog: Catalog): Promise<ArchiveHealth> {
  const path = archivePath(catalog.host);
  const bytes = statOf(path)?.size;
  if (bytes === undefined) return { path, status: "absent", sessions: 0, bytes: 0, faults: [] };
  try {
    await findDamage(catalog);
    const faults = damageProblems(catalog).map(({ message }) => message);
    return {
      path,
      status: faults.length > 0 ? "broken" : "ok",
      sessions: catalog.table.copies().length,
      bytes,
      faults,
    };
  } catch (error) {
    const faults = [describeError(explainArchiveError(catalog.host, error))];
    return { path, status: "broken", sessions: 0, bytes, faults };
  }
}
