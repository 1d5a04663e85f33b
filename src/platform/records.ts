import { closeSync, openSync, readSync } from "node:fs";
import { CwError } from "./errors";
import { refuseUtf16 } from "./files";

const CHUNK_BYTES = 1 << 20;
/** A file is read in a small chunk first, since some readers stop at its first record. */
const FIRST_CHUNK_BYTES = 32 << 10;
const NEWLINE = 10;
/** Real lines reach 45 MB when they hold images. A longer one than this is skipped, to keep memory bounded. */
export const MAX_LINE_BYTES = 256 << 20;

/** A line this long leaves several times its size as garbage, faster than the collector comes by itself. */
const HUGE_LINE_BYTES = 8 << 20;

/** `spareBuffers` are buffers that no read is using. Fresh memory for each file would cost as much as the reading does. */
const spareBuffers: Buffer[] = [];

/** Each chunk is overwritten by the next. */
export function* fileChunks(path: string, from: number, firstBytes = CHUNK_BYTES): Generator<Buffer> {
  const file = openSync(path, "r");
  const buffer = spareBuffers.pop() ?? Buffer.allocUnsafe(CHUNK_BYTES);
  try {
    for (let position = from, read = 1; read > 0; position += read) {
      read = readSync(file, buffer, 0, position === from ? firstBytes : CHUNK_BYTES, position);
      yield buffer.subarray(0, read);
    }
  } finally {
    spareBuffers.push(buffer);
    closeSync(file);
  }
}

function chunksOf(path: string, from: number): Iterable<Buffer> | AsyncIterable<Buffer> {
  if (!path.endsWith(".zst")) return fileChunks(path, from, FIRST_CHUNK_BYTES);
  const unpack = require("node:zlib").createZstdDecompress({ chunkSize: CHUNK_BYTES });
  return require("node:stream").pipeline(require("node:fs").createReadStream(path), unpack, () => {});
}

/** Throws if a file gave no record because of the way that an editor saved it. */
function refuseResaved(path: string): void {
  const [opening = ""] = fileChunks(path, 0).map(String);
  refuseUtf16(opening);
  if (/\}[ \t]*\r[ \t\r]*\{/.test(opening))
    throw new CwError("its lines end in CR alone", "save it with LF or CRLF line endings");
}

export interface RecordsRead {
  /** `offset` is where the next read should start: after the last whole record. */
  offset: number;
  records: number;
  skipped: number;
}

/**
 * Streams a JSON Lines file, plain or `.zst`; `onRecord` returns false to stop. A line that does not parse, or whose
 * shape makes `onRecord` throw a TypeError, costs that line alone. A half-written last line is left for the next read.
 */
export async function readRecords<Shape>(
  path: string,
  onRecord: (record: Shape) => unknown,
  from = 0,
): Promise<RecordsRead> {
  const read: RecordsRead = { offset: from, records: 0, skipped: 0 };
  let stopped = false;
  const take = (line: string): boolean => {
    try {
      const record: unknown = JSON.parse(line.charCodeAt(0) === 0xfeff ? line.slice(1) : line);
      if (typeof record !== "object") return false;
      stopped = onRecord(record as Shape) === false;
      read.records++;
      return true;
    } catch (error) {
      if (error instanceof SyntaxError || error instanceof TypeError || error instanceof RangeError)
        return !line.trim();
      throw error;
    }
  };

  // This is the start of a line that runs past the end of its chunk.
  let pieces: Buffer[] = [];
  let carried = 0;
  for await (const chunk of chunksOf(path, from)) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      const line =
        carried > 0
          ? Buffer.concat([...pieces, chunk.subarray(0, end)]).toString()
          : chunk.toString("utf8", start, end);
      if (carried > MAX_LINE_BYTES || !take(line)) read.skipped++;
      read.offset += carried + end + 1 - start;
      if (stopped) return read;
      start = end + 1;
      if (carried > 0) pieces = [];
      if (carried > HUGE_LINE_BYTES) Bun.gc(true);
      carried = 0;
    }
    carried += chunk.length - start;
    if (carried > MAX_LINE_BYTES) pieces = [];
    else if (start < chunk.length) pieces.push(Buffer.from(chunk.subarray(start)));
  }
  if (pieces.length > 0 && take(Buffer.concat(pieces).toString())) read.offset += carried;
  if (from === 0 && read.records === 0) refuseResaved(path);
  return read;
}

export async function readFirstRecord<Shape>(path: string): Promise<Shape | undefined> {
  let first: Shape | undefined;
  await readRecords<Shape>(path, (record) => {
    first = record;
    return false;
  });
  return first;
}

/** Reads a text file from a byte offset, in pieces that end on a line break where there is one. */
export function* readTextPieces(path: string, from: number): Generator<{ text: string; offset: number }> {
  const decoder = new TextDecoder();
  let offset = from;
  let rest = "";
  for (const chunk of fileChunks(path, from)) {
    offset += chunk.length;
    const text = rest + decoder.decode(chunk, { stream: true });
    const cut = chunk.length === CHUNK_BYTES ? text.lastIndexOf("\n") + 1 || text.length : text.length;
    rest = text.slice(cut);
    yield { text: text.slice(0, cut), offset };
  }
}
