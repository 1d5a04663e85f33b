import { closeSync, openSync, readSync } from "node:fs";
import { refuseUtf16 } from "./files";
import { parseObject, recordsInTornLine, shapesIn } from "./torn-lines";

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

export interface RecordsRead {
  /** `offset` is where the next read should start: after the last whole record. */
  offset: number;
  records: number;
  /** This counts the lines, and the stretches of torn lines, that could not be read. */
  skipped: number;
}

function isBlank(bytes: Buffer): boolean {
  return !bytes.toString().trim();
}

/** One read of a file is given its chunks in order, passes on their records and keeps the counts. */
class RecordReader<Shape> {
  private readonly read: RecordsRead;
  private stopped = false;
  /** These hold the start of a line that runs past the end of its chunk. */
  private pieces: Buffer[] = [];
  private carried = 0;
  private shapes: Map<number, string[]> | undefined;

  constructor(
    private readonly path: string,
    private readonly onRecord: (record: Shape) => unknown,
    private readonly from: number,
  ) {
    this.read = { offset: from, records: 0, skipped: 0 };
  }

  /** The result is false once `onRecord` has asked to stop. */
  takeChunk(chunk: Buffer): boolean {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      if (this.carried > 0) this.takeCarriedLine(chunk.subarray(0, end));
      else this.takeLine(chunk, start, end, true);
      if (this.stopped) return false;
      start = end + 1;
    }
    this.carried += chunk.length - start;
    if (this.carried > MAX_LINE_BYTES) this.pieces = [];
    else if (start < chunk.length) this.pieces.push(Buffer.from(chunk.subarray(start)));
    return true;
  }

  finish(): RecordsRead {
    if (this.pieces.length > 0) this.takeLine(Buffer.concat(this.pieces), 0, this.carried, false);
    if (this.from === 0 && this.read.records === 0) {
      const [opening = ""] = fileChunks(this.path, 0).map(String);
      refuseUtf16(opening);
    }
    return this.read;
  }

  private takeCarriedLine(rest: Buffer): void {
    const length = this.carried + rest.length;
    if (this.carried > MAX_LINE_BYTES) {
      this.read.skipped++;
      this.read.offset += length + 1;
    } else this.takeLine(Buffer.concat([...this.pieces, rest]), 0, length, true);
    this.pieces = [];
    this.carried = 0;
    if (length > HUGE_LINE_BYTES) Bun.gc(true);
  }

  /** A line is `finished` when its line break has been written. */
  private takeLine(bytes: Buffer, start: number, end: number, finished: boolean): void {
    const record = parseObject(bytes, start, end);
    if (record) {
      this.takeRecord(record);
      this.read.offset += end - start + Number(finished);
    } else this.takeTornLine(bytes.subarray(start, end), finished);
  }

  private takeRecord(record: object): void {
    try {
      this.stopped = this.onRecord(record as Shape) === false;
      this.read.records++;
    } catch (error) {
      if (!(error instanceof SyntaxError || error instanceof TypeError || error instanceof RangeError)) throw error;
      this.read.skipped++;
    }
  }

  private takeTornLine(line: Buffer, finished: boolean): void {
    let taken = 0;
    for (const { record, start, end } of recordsInTornLine(line, finished, () => this.earlierShapes())) {
      if (!isBlank(line.subarray(taken, start))) this.read.skipped++;
      this.takeRecord(record);
      taken = end;
      if (this.stopped) break;
    }
    const isDone = finished && !this.stopped;
    if (isDone && !isBlank(line.subarray(taken))) this.read.skipped++;
    this.read.offset += isDone ? line.length + 1 : taken;
  }

  /** The shapes come from the start of the file, so that a read from any offset sees the same ones. */
  private earlierShapes(): string[][] {
    if (!this.shapes) [this.shapes] = fileChunks(this.path, 0).map(shapesIn);
    return [...(this.shapes ?? [])].flatMap(([end, keys]) => (end < this.read.offset ? [keys] : []));
  }
}

/**
 * Streams a JSON Lines file, plain or `.zst`; `onRecord` returns false to stop. Every whole record is read, even on a
 * torn line. One whose shape makes `onRecord` throw a TypeError is skipped, and a half-written last one is left for the
 * next read.
 */
export async function readRecords<Shape>(
  path: string,
  onRecord: (record: Shape) => unknown,
  from = 0,
): Promise<RecordsRead> {
  const reader = new RecordReader(path, onRecord, from);
  for await (const chunk of chunksOf(path, from)) if (!reader.takeChunk(chunk)) break;
  return reader.finish();
}

/** This is `readRecords` for a plain file that a scan reads. */
export function readRecordsSync<Shape>(path: string, onRecord: (record: Shape) => unknown): RecordsRead {
  const reader = new RecordReader(path, onRecord, 0);
  for (const chunk of fileChunks(path, 0)) if (!reader.takeChunk(chunk)) break;
  return reader.finish();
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
