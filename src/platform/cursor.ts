import { closeSync, openSync, readSync, type Stats } from "node:fs";
import { statOf } from "./files";

/** A `Cursor` is how far a file has been read, with enough about it to tell an append from a rewrite. */
export interface Cursor {
  offset: number;
  size: number;
  stamp: number;
  inode: number;
  fingerprint: number;
}

const WINDOWS = 32;
const WINDOW_BYTES = 16 << 10;
/** Beyond this length, a fingerprint is made of samples. */
export const FINGERPRINT_BYTES = WINDOWS * WINDOW_BYTES;

/** Changes whenever the file does. ctime catches a rewrite that keeps the size and puts the mtime back. */
export function stampOf(stats: Stats | undefined): number {
  return stats ? stats.size + stats.mtimeMs + stats.ctimeMs : 0;
}

/** File times are coarse: a file written more recently than this could change again and keep its stamp. */
export const SETTLED_MS = 2000;

/** Gives a hash of the first `length` bytes: all of them up to 512 KB, and evenly spaced samples of more. */
function fingerprint(path: string, length: number): number {
  const windows = Math.min(WINDOWS, Math.ceil(length / WINDOW_BYTES));
  const window = Buffer.allocUnsafe(Math.min(length, WINDOW_BYTES));
  const file = openSync(path, "r");
  try {
    let hash = 0;
    for (let index = 0; index < windows; index++) {
      const position = Math.floor(((length - window.length) * index) / Math.max(1, windows - 1));
      hash = Bun.hash.crc32(window.subarray(0, readSync(file, window, 0, window.length, position)), hash);
    }
    return hash;
  } finally {
    closeSync(file);
  }
}

/** `before` is the file as it was before the read, so that a write during the read counts as a change. */
export function cursorAt(path: string, offset: number, before: Stats): Cursor {
  return {
    offset,
    size: before.size,
    stamp: stampOf(before),
    inode: before.ino,
    fingerprint: fingerprint(path, offset),
  };
}

/** Gives true when the file is as the cursor left it, or has only grown. */
export function canResume(path: string, cursor: Cursor): boolean {
  const stats = statOf(path);
  if (stats?.ino !== cursor.inode) return false;
  if (stampOf(stats) === cursor.stamp) return true;
  return stats.size > cursor.size && fingerprint(path, cursor.offset) === cursor.fingerprint;
}

/** Gives true when the file still opens with what the cursor has passed, even if it is another file of the same name. */
export function opensWith(path: string, cursor: Cursor): boolean {
  const stats = statOf(path);
  if (!stats || stats.size < cursor.offset) return false;
  return stampOf(stats) === cursor.stamp || fingerprint(path, cursor.offset) === cursor.fingerprint;
}
