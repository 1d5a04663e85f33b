// One damaged block costs that block alone. It is set aside rather than removed, and its session is read again from the
// agent's own copy, if there still is one.
import { CwError, errorCode } from "../../platform/errors";
import type { Problem } from "../../session/model";
import type { Catalog } from "../catalog";
import { type Archive, archivePath, type Copy } from "./archive";
import { isWholeBlock, SET_ASIDE } from "./blocks";

export function isBlockDamage(error: unknown): boolean {
  return errorCode(error) === "ERR_ZSTD";
}

/** Unpacks every block, and sets aside those that fail. The caller holds the archive lock. */
export function setAsideDamage({ db }: Archive): void {
  const blocks = db.query<{ id: number; copy: number; data: Uint8Array }, []>(
    `SELECT id, copy, data FROM blocks WHERE lane <> ${SET_ASIDE}`,
  );
  const damaged: { id: number; copy: number }[] = [];
  for (const { id, copy, data } of blocks.iterate()) if (!isWholeBlock(data)) damaged.push({ id, copy });
  db.transaction(() => {
    for (const { id, copy } of damaged) {
      db.run("UPDATE blocks SET lane = ? WHERE id = ?", [SET_ASIDE, id]);
      // No transcript has this stamp or this hash, so the next refresh makes a new copy.
      db.run("UPDATE sessions SET stamp = 0 WHERE copy = ?", [copy]);
      db.run("UPDATE copies SET progress = json_set(progress, '$.checkpoint', NULL, '$.hash', -1) WHERE id = ?", [
        copy,
      ]);
    }
  })();
}

/** The current copies that have a block set aside. */
export function damagedCopies(archive: Archive): Copy[] {
  const sql = `SELECT copy FROM sessions
    WHERE stamp = 0 AND EXISTS (SELECT 1 FROM blocks WHERE blocks.copy = sessions.copy AND lane = ${SET_ASIDE})`;
  return (archive.db.query(sql).values().flat() as number[]).map((id) => archive.copy(id));
}

export function damageProblem({ host }: Catalog, { source }: Copy): Problem {
  return {
    path: archivePath(host),
    message:
      `part of the archive's copy of ${source.tool} session ${source.id} is damaged and left out; ` +
      `cw index reads it again if ${source.tool} still has it, and otherwise only a backup of the archive does`,
  };
}

/** For work that met a damaged block part way, and cannot start over. */
export function damageMetError(): CwError {
  return new CwError("part of this session's archive copy is damaged", "run the command again to get past it");
}
