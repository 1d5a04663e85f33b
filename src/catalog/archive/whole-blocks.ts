import { readFileSync } from "node:fs";
import { unlessMissing, writeAtomic } from "../../platform/files";
import type { Host } from "../../platform/host";
import { cachePath } from "../../platform/own-files";
import { isWholeBlock } from "./blocks";

/** Checks blocks. Hashing one takes a seventh of the time of unpacking it, so the hashes of whole ones are cached. */
export class WholeBlocks {
  private readonly path: string;
  private readonly known: Set<bigint>;
  private readonly found: bigint[] = [];

  constructor(host: Host) {
    this.path = cachePath(host, "whole-blocks");
    const bytes = new Uint8Array(unlessMissing(() => readFileSync(this.path)) ?? []);
    this.known = new Set(new BigUint64Array(bytes.buffer, 0, Math.floor(bytes.length / 8)));
  }

  has = (data: Uint8Array): boolean => {
    const hash = Bun.hash.xxHash3(data);
    if (!this.known.has(hash) && !isWholeBlock(data)) return false;
    this.found.push(hash);
    return true;
  };

  save(): void {
    if (this.found.every((hash) => this.known.has(hash))) return;
    writeAtomic(this.path, new Uint8Array(BigUint64Array.from(this.found).buffer), { disposable: true });
  }
}
