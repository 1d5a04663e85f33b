// How requests are stored: each is a 6-byte mark, a 4-byte time and five LEB128 numbers, about 18 bytes in all.

/** Costs are whole billionths of a dollar. */
export const COST_UNITS = 1e9;

const MARK_BYTES = 6;
const HEAD_BYTES = 10;
const COUNTS = 5;
const MAX_REQUEST_BYTES = 64;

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

export function hasRequest(requests: Uint8Array, mark: number): boolean {
  for (const request = new RequestReader(requests); request.next(); ) if (request.mark === mark) return true;
  return false;
}

/** A request may be in both, as when a reply was still streaming at the earlier read. The later counts stand. */
export function joinRequests(earlier: Uint8Array, later: Uint8Array): Uint8Array {
  const fresh = new Map<number, Uint8Array>();
  for (let request = new RequestReader(later), start = 0; request.next(); start = request.at)
    fresh.set(request.mark, later.subarray(start, request.at));
  const pieces: Uint8Array[] = [];
  let copied = 0;
  for (let request = new RequestReader(earlier), start = 0; request.next(); start = request.at) {
    const update = fresh.get(request.mark);
    if (!update) continue;
    pieces.push(earlier.subarray(copied, start + HEAD_BYTES), update.subarray(HEAD_BYTES));
    fresh.delete(request.mark);
    copied = request.at;
  }
  return Buffer.concat([...pieces, earlier.subarray(copied), ...fresh.values()]);
}

/** Steps through encoded requests. There can be millions, so it makes no object for one. */
export class RequestReader {
  /** Where the next request starts. */
  at = 0;
  time = 0;
  readonly counts: [input: number, output: number, cacheRead: number, cacheWrite: number, cost: number] = [
    0, 0, 0, 0, 0,
  ];
  private start = 0;

  constructor(private readonly bytes: Uint8Array) {}

  /** Sixteen bits of the mark, which are quicker to get than all of it. */
  get shortMark(): number {
    return this.uint16(this.start);
  }

  get mark(): number {
    return this.shortMark + this.uint32(this.start + 2) * 2 ** 16;
  }

  next(): boolean {
    const { bytes, counts } = this;
    if (this.at >= bytes.length) return false;
    this.start = this.at;
    this.time = this.uint32(this.at + MARK_BYTES);
    let at = this.at + HEAD_BYTES;
    for (let field = 0; field < COUNTS; field++) {
      let byte = bytes[at++] as number;
      let count = byte & 127;
      for (let scale = 128; byte > 127; scale *= 128) {
        byte = bytes[at++] as number;
        count += (byte & 127) * scale;
      }
      counts[field] = count;
    }
    this.at = at;
    return true;
  }

  private uint16(at: number): number {
    return (this.bytes[at] as number) | ((this.bytes[at + 1] as number) << 8);
  }

  private uint32(at: number): number {
    return this.uint16(at) + this.uint16(at + 2) * 2 ** 16;
  }
}
