// Hashing takes a small part of the time of checking, so cw doctor keeps the hashes of what it has found whole.
import { closeSync, openSync, readFileSync, readSync } from "node:fs";
import { unlessMissing, writeAtomic } from "../../platform/files";
import type { Host } from "../../platform/host";
import { cachePath } from "../../platform/own-files";
import { isWholeBlock } from "./blocks";

/** So much stays in the processor's cache between being read and being hashed. */
const CHUNK_BYTES = 256 << 10;

function* chunkHashes(path: string): Generator<bigint> {
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  const file = openSync(path, "r");
  try {
    for (let length = readSync(file, chunk); length > 0; length = readSync(file, chunk))
      yield Bun.hash.xxHash3(chunk.subarray(0, length));
  } finally {
    closeSync(file);
  }
}

/**
 * Hashes every byte of a database and its log. This process must not have it open, because on POSIX systems closing a
 * file drops all of a process's locks on it.
 */
export function hashOfDatabase(path: string): bigint {
  // The last process to close a database removes its log.
  const log = unlessMissing(() => [...chunkHashes(`${path}-wal`)]) ?? [];
  return Bun.hash.xxHash3(new BigUint64Array([...chunkHashes(path), ...log]));
}

export class WholeBlocks {
  private readonly path: string;
  /** The first hash is that of the whole archive, and the others are those of its blocks. */
  private readonly hashes: BigUint64Array;
  private known: Set<bigint> | undefined;
  private readonly found: bigint[] = [];
  private hasMetDamage = false;

  constructor(host: Host) {
    this.path = cachePath(host, "whole-blocks");
    const bytes = new Uint8Array(unlessMissing(() => readFileSync(this.path)) ?? []);
    this.hashes = new BigUint64Array(bytes.buffer, 0, Math.floor(bytes.length / 8));
  }

  /** Tells whether an archive with this hash was found whole. */
  hasArchive(hash: bigint): boolean {
    return this.hashes[0] === hash;
  }

  has = (data: Uint8Array): boolean => {
    const hash = Bun.hash.xxHash3(data);
    this.known ??= new Set(this.hashes.subarray(1));
    const isWhole = this.known.has(hash) || isWholeBlock(data);
    if (isWhole) this.found.push(hash);
    else this.hasMetDamage = true;
    return isWhole;
  };

  /** Every block of the archive with this hash has been checked. */
  save(archive: bigint): void {
    const hashes = new BigUint64Array([this.hasMetDamage ? 0n : archive, ...this.found]);
    writeAtomic(this.path, new Uint8Array(hashes.buffer), { disposable: true });
  }
}
