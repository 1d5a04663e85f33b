// How requests are stored: each is a 6-byte mark, a 4-byte time and five LEB128 numbers, about 18 bytes in all.

/** The fields of a request, in order. Times are epoch seconds, and costs billionths of a dollar. */
export const MARK = 0;
export const TIME = 1;
export const INPUT = 2;
export const OUTPUT = 3;
export const CACHE_READ = 4;
export const CACHE_WRITE = 5;
export const COST = 6;
export const FIELDS = 7;

export const COST_UNITS = 1e9;
export const MIN_REQUEST_BYTES = 15;
const MAX_REQUEST_BYTES = 60;

/** 48 bits of a hash: among a million requests, the chance that any two share one is 1 in 500. */
export function markOf(id: string): number {
  return Number(Bun.hash.xxHash3(id) >> 16n);
}

export function tokensAt(fields: ArrayLike<number>, at: number): number {
  let sum = 0;
  for (let field = INPUT; field <= CACHE_WRITE; field++) sum += fields[at + field] as number;
  return sum;
}

export function encodeRequests(requests: number[][]): Uint8Array {
  const bytes = Buffer.allocUnsafe(requests.length * MAX_REQUEST_BYTES);
  let at = 0;
  for (const [mark = 0, time = 0, ...counts] of requests) {
    at = bytes.writeUInt32LE(time >>> 0, bytes.writeUIntLE(mark, at, 6));
    for (let count of counts) {
      for (; count > 127; count = Math.floor(count / 128)) bytes[at++] = 128 | (count % 128);
      bytes[at++] = count;
    }
  }
  return Uint8Array.from(bytes.subarray(0, at));
}

/** Writes each request's fields into `fields` from `start` on, and gives where they end. */
export function decodeRequests(bytes: Uint8Array, fields: Float64Array, start: number): number {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let end = start;
  for (let at = 0; at < bytes.length; end += FIELDS) {
    fields[end + MARK] = view.getUint32(at, true) + view.getUint16(at + 4, true) * 2 ** 32;
    fields[end + TIME] = view.getUint32(at + 6, true);
    at += 10;
    for (let field = INPUT; field < FIELDS; field++) {
      let count = 0;
      for (let byte = 128, scale = 1; byte > 127; scale *= 128) {
        byte = bytes[at++] as number;
        count += (byte & 127) * scale;
      }
      fields[end + field] = count;
    }
  }
  return end;
}
