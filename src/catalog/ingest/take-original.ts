// Reads a session's own files for the archive or for another machine. It touches no database.

import { lstatSync } from "node:fs";
import { dirname } from "node:path";
import { requireAgent } from "../../agents/registry";
import { unlessMissing } from "../../platform/files";
import { fileChunks, MAX_LINE_BYTES } from "../../platform/records";
import type { Source } from "../../session/model";
import { TRANSCRIPT } from "../archive/originals";
import { portablePath } from "../archive/staging";

/** Pieces of this size compress almost as well as a whole file. */
const PIECE_BYTES = 1 << 20;
const NEWLINE = 10;
/** A private key, which is the only secret that spans lines, is no longer than this. */
const KEY_BYTES = 20 << 10;

/** Gives the session's files by the names that an original has for them, or nothing if it can have no original. */
export async function filesOfOriginal(source: Source): Promise<Map<string, string> | undefined> {
  const listed = await requireAgent(source.tool).originals?.files(source);
  if (!listed || portablePath(source.root, source.path).startsWith("..")) return undefined;
  // A link could lead out of the store.
  const others = listed.filter((path) => path !== source.path && unlessMissing(() => lstatSync(path))?.isFile());
  const named = others.map((path): [string, string] => [portablePath(dirname(source.path), path), path]);
  return new Map([[TRANSCRIPT, source.path], ...named]);
}

/** Gives the length of the whole lines in `bytes`, less a private key that has begun and not ended. */
function cutOf(bytes: Buffer): number {
  const end = bytes.lastIndexOf(NEWLINE) + 1;
  const from = Math.max(0, end - KEY_BYTES);
  const tail = bytes.subarray(from, end);
  const key = tail.lastIndexOf("-----BEGIN");
  const keyLine = key > tail.lastIndexOf("-----END") ? bytes.lastIndexOf(NEWLINE, from + key) + 1 : 0;
  return keyLine || end;
}

/** Reads a file from an offset, in pieces that can each be masked alone. A JSON document is one piece. */
export function* piecesOf(path: string, from: number): Generator<Buffer> {
  const isDocument = path.endsWith(".json");
  let held: Buffer[] = [];
  let size = 0;
  for (const chunk of fileChunks(path, from)) {
    held.push(Buffer.from(chunk));
    size += chunk.length;
    const mayCut = !isDocument && size >= PIECE_BYTES && chunk.includes(NEWLINE);
    if (!mayCut && size < MAX_LINE_BYTES) continue;
    const bytes = Buffer.concat(held);
    const cut = mayCut ? cutOf(bytes) : size;
    yield bytes.subarray(0, cut);
    held = [Buffer.from(bytes.subarray(cut))];
    size -= cut;
  }
  if (size > 0) yield Buffer.concat(held);
}

/** Gives the checksum of a file's first bytes, and whether those end a line. A shorter file gives nothing. */
export function openingOf(path: string, length: number): { crc: number; endsLine: boolean } | undefined {
  const opening = { crc: 0, endsLine: true };
  let left = length;
  for (const chunk of fileChunks(path, 0)) {
    if (left === 0 || chunk.length === 0) break;
    const part = chunk.subarray(0, left);
    Object.assign(opening, { crc: Bun.hash.crc32(part, opening.crc), endsLine: part.at(-1) === NEWLINE });
    left -= part.length;
  }
  return left === 0 ? opening : undefined;
}
