// An original is laid out in a scratch folder as its store had it, where the agent's adapter can read or copy it.
import { join, posix, relative, sep } from "node:path";
import { scratchFolder } from "../../platform/drafts";
import { CwError } from "../../platform/errors";
import { writeAtomic } from "../../platform/files";
import type { Host } from "../../platform/host";
import { cachePath } from "../../platform/own-files";
import type { Source } from "../../session/model";
import type { Catalog } from "../catalog";
import { isBlockDamage } from "./damage";
import { type KeptFile, keptBytes, type Original, originalOfCopy, TRANSCRIPT } from "./originals";

/** This is one of the agent's own files, masked. Its path is from the store's root, with forward slashes. */
export interface OriginalFile {
  path: string;
  pieces: Iterable<Uint8Array>;
}

export function portablePath(from: string, to: string): string {
  return relative(from, to).replaceAll(sep, "/");
}

export function pathOfFile({ path }: Pick<Original, "path">, name: string): string {
  return name === TRANSCRIPT ? path : posix.join(path, "..", name);
}

/** A `Stage` is a scratch folder that stands for a store's root. Declare it with `using`. */
export class Stage {
  private readonly folder: ReturnType<typeof scratchFolder>;

  constructor(host: Host) {
    this.folder = scratchFolder(cachePath(host, "scratch"));
  }

  get root(): string {
    return this.folder.path;
  }

  /** A path may come from another machine, or from an archive that someone else made. */
  place(path: string): string {
    const isPlain = (name: string): boolean => !/^[. ]*$|[\\\0]/.test(name) && !(sep === "\\" && name.includes(":"));
    if (!path.split("/").every(isPlain)) throw new CwError(`${JSON.stringify(path)} is not a path inside a store`);
    return join(this.root, path);
  }

  add({ path, pieces }: OriginalFile): void {
    writeAtomic(this.place(path), pieces);
  }

  [Symbol.dispose](): void {
    this.folder[Symbol.dispose]();
  }
}

/** An original is of use if it has every message of its copy, or if a later copy has those that it lacks. */
export function usableOriginal({ db, archive }: Catalog, copy: number): Original | undefined {
  const original = originalOfCopy(db, copy);
  return original?.files[TRANSCRIPT] && (!original.behind || archive.progress(copy).superseded) ? original : undefined;
}

/** The pieces are read as they are asked for, so the caller holds the lock or a snapshot. */
export function keptFiles(catalog: Catalog, copy: number): OriginalFile[] | undefined {
  const original = usableOriginal(catalog, copy);
  if (!original) return undefined;
  return Object.keys(original.files).map((name) => ({
    path: pathOfFile(original, name),
    pieces: keptBytes(catalog.db, copy, original, name),
  }));
}

export interface StagedCopy {
  copy: number;
  /** This is the session on the stage. */
  source: Source;
  /** Its files are described here as they now are, masked. */
  original: Original;
}

function* measured(pieces: Iterable<Uint8Array>, file: KeptFile): Generator<Uint8Array> {
  for (const piece of pieces) {
    Object.assign(file, {
      size: file.size + piece.length,
      crc: Bun.hash.crc32(piece, file.crc),
      lastPiece: piece.length,
    });
    yield piece;
  }
}

/** Lays out a copy's original. There is no result if it has none that is of use, or that is damaged. */
export function stageCopy(catalog: Catalog, stage: Stage, copy: number): StagedCopy | undefined {
  try {
    return catalog.snapshot(() => {
      const kept = usableOriginal(catalog, copy);
      if (!kept) return undefined;
      const files: Original["files"] = {};
      for (const name of Object.keys(kept.files)) {
        files[name] = { stamp: 0, size: 0, crc: 0, lastPiece: 0 };
        stage.add({
          path: pathOfFile(kept, name),
          pieces: measured(keptBytes(catalog.db, copy, kept, name), files[name]),
        });
      }
      const { source, overview } = catalog.archive.copy(copy);
      // The archive does not have a name that the store kept in an index, apart from its masked form in the title.
      const name = overview.named ? overview.title : undefined;
      const staged = { ...source, root: stage.root, path: stage.place(kept.path), name };
      return { copy, source: staged, original: { ...kept, files } };
    });
  } catch (error) {
    if (isBlockDamage(error)) return undefined;
    throw error;
  }
}
