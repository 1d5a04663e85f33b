// How requests are stored: each is a 6-byte mark, a 4-byte time and five LEB128 numbers, about 18 bytes in all.

/** Costs are whole billionths of a dollar. */
export const COST_UNITS = 1e9;

const MARK_BYTES = 6;
const HEAD_BYTES = 10;
const COUNTS = 5;
const MIN_REQUEST_BYTES = HEAD_BYTES + COUNTS;
const MAX_REQUEST_BYTES = HEAD_BYTES + 12 * COUNTS;

/** 48 bits of a hash: among a million requests, a clash is unlikely, and would lose one request. */
export function markOf(id: string): number {
  return Number(Bun.hash.xxHash3(id) >> 16n);
}

/** Each request is its mark, its time in epoch seconds, then input, output, cache reads, cache writes and cost. */
export function encodeRequests(requests: number[][]): Uint8Array {
  const bytes = Buffer.allocUnsafe(requests.length * MAX_REQUEST_BYTES);
  let at = 0;
  for (const [mark = 0, time = 0, ...counts] of requests) {
    at = bytes.writeUInt32LE(time >>> 0, bytes.writeUIntLE(mark, at, MARK_BYTES));
    for (let count of counts) {
      for (; count > 127; count = Math.floor(count / 128)) bytes[at++] = 128 | (count % 128);
      bytes[at++] = count;
    }
  }
  return new Uint8Array(bytes.subarray(0, at));
}

function lastPlaceOf(mark: Uint8Array, requests: Uint8Array): number {
  return Buffer.from(requests.buffer, requests.byteOffset, requests.length).lastIndexOf(mark.subarray(0, MARK_BYTES));
}

export function hasRequest(requests: Uint8Array, mark: number): boolean {
  return lastPlaceOf(encodeRequests([[mark]]), requests) >= 0;
}

/** A reply that was still streaming at the last read opens the next one too, with its final counts. */
export function joinRequests(earlier: Uint8Array, later: Uint8Array): Uint8Array {
  const start = later.length > 0 ? lastPlaceOf(later, earlier) : -1;
  if (start < 0) return Buffer.concat([earlier, later]);
  const [old, fresh] = [new RequestReader(earlier, start), new RequestReader(later)];
  old.next();
  fresh.next();
  return Buffer.concat([
    earlier.subarray(0, start + HEAD_BYTES),
    later.subarray(HEAD_BYTES, fresh.at),
    earlier.subarray(old.at),
    later.subarray(fresh.at),
  ]);
}

/** Steps through encoded requests. There can be millions, so it makes no object for one. */
export class RequestReader {
  markLow = 0;
  markHigh = 0;
  time = 0;
  input = 0;
  output = 0;
  cacheRead = 0;
  cacheWrite = 0;
  cost = 0;
  private readonly view: DataView;

  constructor(
    private readonly bytes: Uint8Array,
    public at = 0,
  ) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  next(): boolean {
    const { view, at } = this;
    if (at >= this.bytes.length) return false;
    this.markLow = view.getInt32(at, true);
    this.markHigh = view.getUint16(at + 4, true);
    this.time = view.getUint32(at + MARK_BYTES, true);
    this.at += HEAD_BYTES;
    this.input = this.count();
    this.output = this.count();
    this.cacheRead = this.count();
    this.cacheWrite = this.count();
    this.cost = this.count();
    return true;
  }

  private count(): number {
    let count = 0;
    for (let byte = 128, scale = 1; byte > 127; scale *= 128) {
      byte = this.bytes[this.at++] as number;
      count += (byte & 127) * scale;
    }
    return count;
  }
}

/** The requests seen so far. Marks are hashes already, so a flat table of them does the work of a Set. */
export class SeenRequests {
  private readonly slots: Int32Array;

  /** `bytes` is the encoded size of all that may be added. */
  constructor(bytes: number) {
    this.slots = new Int32Array(2 ** Math.ceil(Math.log2((1.25 * bytes) / MIN_REQUEST_BYTES + 2)));
  }

  /** False when the request has been seen. Its slot stands for the high bits of its mark, and holds the low ones. */
  add({ markLow, markHigh }: RequestReader): boolean {
    const { slots } = this;
    const mask = slots.length - 1;
    const low = markLow || 1;
    let slot = (markLow ^ Math.imul(markHigh, 0x9e3779b1)) & mask;
    for (; slots[slot] !== 0; slot = (slot + 1) & mask) if (slots[slot] === low) return false;
    slots[slot] = low;
    return true;
  }
}
