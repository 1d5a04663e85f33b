// The second pass, which follows a refresh and keeps the agents' own files. It reads, masks and compresses without the
// lock, and takes that only to write a batch, after checking that the session is still as it was found.
import { statfsSync, statSync } from "node:fs";
import { requireAgent } from "../../agents/registry";
import { opensWith, stampOf } from "../../platform/cursor";
import { CwError, describeError, errorCode, isMissing } from "../../platform/errors";
import { maskInPlace } from "../../session/mask-in-place";
import type { Source } from "../../session/model";
import { REDACTOR_VERSION } from "../../session/redact";
import { compressWithChecksum, isWholeBlock } from "../archive/blocks";
import {
  editPieces,
  type KeptFile,
  type Original,
  originalOfCopy,
  type PieceEdit,
  pieceData,
  pieceIds,
  replacePiece,
  saveOriginal,
  TRANSCRIPT,
} from "../archive/originals";
import { portablePath } from "../archive/staging";
import type { Catalog } from "../catalog";
import { sessionKey } from "../sessions/ids";
import { soonestDeleted } from "./expiry";
import { filesOfOriginal, openingOf, piecesOf } from "./take-original";

/** A smaller last piece is made again with what is appended, so a session that grows by turns stays compact. */
const SMALL_PIECE_BYTES = 256 << 10;
/** So many compressed bytes are written at once, which takes a few milliseconds. */
const BATCH_BYTES = 2 << 20;
/** A process that nobody asked for leaves this much of a disk free, or this share of a small one. */
const SPARE_BYTES = 1e9;
const SPARE_SHARE = 0.05;

/** The session or its copy has changed since it was found. A later pass will come back to it. */
class Overtaken extends Error {}
/** Another cw is keeping the same original. */
class Raced extends Error {}

/** Gives the live sessions whose messages are archived as they stand, and whose files are not. */
export function sourcesToKeep(catalog: Catalog): Source[] {
  const sql = `SELECT id, copy_stamp FROM sessions LEFT JOIN originals USING (copy)
    WHERE tool = ? AND root = ? AND originals.stamp IS NOT copy_stamp`;
  const wantsAll = catalog.host.config.originals === "all";
  return catalog.stores({ subagents: true }).flatMap(({ tool, storedRoot, sources }) => {
    const { originals } = requireAgent(tool);
    if (!originals || (originals.onRequest && !wantsAll) || sources.size === 0) return [];
    const stamps = new Map(catalog.db.query(sql).values(tool, storedRoot) as [string, number][]);
    return [...sources.values().filter(({ id, stamp }) => stamps.get(id) === stamp)];
  });
}

/** A `Keeper` brings one session's original up to date. */
class Keeper {
  private saved: Original | undefined;
  private readonly original: Original;
  private edits: PieceEdit[] = [];
  private bytes = 0;

  constructor(
    private readonly catalog: Catalog,
    private readonly source: Source,
    private readonly copy: number,
  ) {
    this.saved = originalOfCopy(catalog.db, copy);
    const blank = { stamp: 0, behind: true, redactor: REDACTOR_VERSION, files: {} };
    this.original = { ...structuredClone(this.saved ?? blank), path: portablePath(source.root, source.path) };
  }

  /** Gives false if the transcript no longer opens with what was kept of it, which calls for a new copy. */
  async keep(): Promise<boolean> {
    const files = await filesOfOriginal(this.source);
    for (const [name, path] of files ?? []) if (!(await this.keepFile(name, path))) return false;
    Object.assign(this.original, { stamp: this.source.stamp, behind: !files });
    await this.save();
    return true;
  }

  private async keepFile(name: string, path: string): Promise<boolean> {
    const stamp = stampOf(statSync(path));
    const kept = this.original.files[name];
    if (kept?.stamp === stamp) return true;
    const opening = kept && openingOf(path, kept.size);
    const isDocument = path.endsWith(".json");
    const hasGrown = kept && opening?.crc === kept.crc && !isDocument;
    if (kept && !hasGrown && name === TRANSCRIPT && !isDocument) return false;
    const file: KeptFile = hasGrown ? kept : { stamp: 0, size: 0, crc: 0, lastPiece: 0 };
    const reopens = hasGrown && (kept.lastPiece < SMALL_PIECE_BYTES || !opening.endsLine);
    let at = file.size - (reopens ? file.lastPiece : 0);
    this.original.files[name] = file;
    if (!hasGrown) this.edits.push({ name, drop: "all", added: [] });
    for (const piece of piecesOf(path, at)) {
      const data = compressWithChecksum(maskInPlace(path, piece));
      this.edits.push({ name, drop: at < file.size ? "last" : undefined, added: [data] });
      // The file was cut or edited between the check of its opening and this read.
      if (at + piece.length < file.size) throw new Overtaken();
      file.crc = Bun.hash.crc32(piece.subarray(file.size - at), file.crc);
      at += piece.length;
      Object.assign(file, { size: at, lastPiece: piece.length });
      this.bytes += data.length;
      if (this.bytes > BATCH_BYTES) await this.save();
    }
    file.stamp = stamp;
    return true;
  }

  /** The files must be those that the copy was read from, or have grown from them. */
  private isStillOfCopy(): boolean {
    const { catalog, source, copy } = this;
    const row = catalog.table.row(sessionKey(catalog.host, source));
    if (row?.copy !== copy || row.copyStamp !== source.stamp) return false;
    const { checkpoint } = catalog.archive.progress(copy);
    if (checkpoint) return opensWith(source.path, checkpoint.cursor);
    const { size, mtimeMs } = statSync(source.path);
    return size === source.size && mtimeMs === source.mtime;
  }

  private async save(): Promise<void> {
    const { catalog, copy } = this;
    using _ = await catalog.lock();
    if (!this.isStillOfCopy()) throw new Overtaken();
    if (!Bun.deepEquals(originalOfCopy(catalog.db, copy), this.saved)) throw new Raced();
    catalog.db
      .transaction(() => {
        for (const edit of this.edits) editPieces(catalog.db, copy, edit);
        saveOriginal(catalog.db, copy, this.original);
      })
      .immediate();
    [this.saved, this.edits, this.bytes] = [structuredClone(this.original), [], 0];
  }
}

async function keepOriginal(catalog: Catalog, source: Source): Promise<"done" | "rewritten"> {
  const copy = catalog.table.copyOf(source);
  try {
    if (!copy || (await new Keeper(catalog, source, copy).keep())) return "done";
    using _ = await catalog.lock();
    if (catalog.table.withCopies([copy]).length > 0) catalog.archive.haveReadAgain(copy, { asNewCopy: true });
    return "rewritten";
  } catch (error) {
    if (error instanceof Raced) return keepOriginal(catalog, source);
    if (error instanceof Overtaken || isMissing(error)) return "done";
    if (!/^E(ACCES|PERM|IO|LOOP|ISDIR)$/.test(errorCode(error))) throw error;
    catalog.report({ tool: source.tool, path: source.path, message: describeError(error) });
    return "done";
  }
}

function isNearlyFull(folder: string): boolean {
  const { bavail, blocks, bsize } = statfsSync(folder);
  return bavail * bsize < Math.min(SPARE_BYTES, blocks * bsize * SPARE_SHARE);
}

/** Gives true if some transcript turned out to have been rewritten, so that both passes are needed again. */
export async function keepOriginals(catalog: Catalog): Promise<boolean> {
  const sources = sourcesToKeep(catalog).sort(soonestDeleted());
  const total = sources.reduce((sum, { size }) => sum + size, 0);
  let [done, rewritten] = [0, false];
  for (const source of sources) {
    if (catalog.givesWay && isNearlyFull(catalog.host.dataDir)) throw new CwError("the disk is nearly full");
    if ((await keepOriginal(catalog, source)) === "rewritten") rewritten = true;
    done += source.size;
    catalog.observer.progress?.(done, total);
  }
  return rewritten;
}

/** Overwrites what an earlier redactor left in originals. Until then, it is masked again each time that it is read. */
export async function maskOriginals(catalog: Catalog): Promise<void> {
  const { db } = catalog;
  // A new reading moves an original to another copy, so the list is made afresh each time.
  const next = db.query<{ copy: number }, []>(
    `SELECT copy FROM originals WHERE redactor < ${REDACTOR_VERSION} LIMIT 1`,
  );
  if (!next.get()) return;
  for (let due = next.get(); due; due = next.get()) {
    const { path = "", files = {} } = originalOfCopy(db, due.copy) ?? {};
    for (const name of Object.keys(files)) {
      for (const id of pieceIds(db, due.copy, name)) {
        const data = pieceData(db, id);
        if (!data || !isWholeBlock(data)) continue;
        const bytes = Bun.zstdDecompressSync(data);
        const masked = maskInPlace(name || path, bytes);
        if (masked === bytes) continue;
        const packed = compressWithChecksum(masked);
        using _ = await catalog.lock();
        if (Bun.deepEquals(pieceData(db, id), data)) replacePiece(db, id, packed);
      }
    }
    using _ = await catalog.lock();
    db.run("UPDATE originals SET redactor = ? WHERE copy = ?", [REDACTOR_VERSION, due.copy]);
  }
  using _ = await catalog.lock();
  catalog.archive.scrub();
}
