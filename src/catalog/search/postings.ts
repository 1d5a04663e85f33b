// How the places of a word are written. For each block there is the step from the block before, and then for each
// mention the step from the code before, doubled, plus one if more follow. All are varints, and a zero starts afresh.
import { corruptionError } from "../../platform/sqlite";
import type { MessageStart } from "./block-words";

/** Every mention of a word: its block, and its code, which is its position times four plus its field. */
export interface Mentions {
  blocks: Int32Array;
  codes: Int32Array;
}

const MAX_VARINT_BYTES = 5;
const MAX_MENTION_BYTES = 2 * MAX_VARINT_BYTES;
let scratch = new Uint8Array(0);

function writeVarint(buffer: Uint8Array, start: number, whole: number): number {
  let at = start;
  let number = whole;
  for (; number > 127; number >>>= 7) buffer[at++] = 128 | number;
  buffer[at] = number;
  return at + 1;
}

/** The bytes of some of a list of mentions. They are good until the next call. */
export function encode({ blocks, codes }: Mentions, from = 0, to = blocks.length): Uint8Array {
  if (scratch.length <= (to - from) * MAX_MENTION_BYTES) scratch = new Uint8Array(2 * (to - from) * MAX_MENTION_BYTES);
  const buffer = scratch;
  let length = 0;
  let lastBlock = 2 ** 31 - 1;
  let lastCode = 0;
  for (let at = from; at < to; at++) {
    const block = blocks[at] as number;
    if (block < lastBlock) {
      buffer[length++] = 0;
      lastBlock = 0;
    }
    if (block !== lastBlock) {
      length = writeVarint(buffer, length, block - lastBlock);
      lastBlock = block;
      lastCode = 0;
    }
    const more = at + 1 < to && blocks[at + 1] === block ? 1 : 0;
    length = writeVarint(buffer, length, ((codes[at] as number) - lastCode) * 2 + more);
    lastCode = codes[at] as number;
  }
  return buffer.subarray(0, length);
}

/** Reads postings, or several joined. Mentions in blocks that have no copy are left out. */
export function decode(bytes: Uint8Array, copyOf: Int32Array): Mentions {
  const [blocks, codes] = [new Int32Array(bytes.length), new Int32Array(bytes.length)];
  let count = 0;
  let block = 0;
  let code = -1;
  for (let at = 0; at < bytes.length; ) {
    let number = bytes[at++] as number;
    if (number > 127) {
      number &= 127;
      for (let shift = 7, byte = 128; byte > 127; shift += 7) {
        byte = bytes[at++] as number;
        number |= (byte & 127) << shift;
      }
    }
    if (code < 0) {
      block = number && block + number;
      if (number) code = 0;
      continue;
    }
    code += number >>> 1;
    blocks[count] = block;
    codes[count] = code;
    if (copyOf[block]) count++;
    if (!(number & 1)) code = -1;
  }
  if (code >= 0) throw corruptionError("the search index");
  return { blocks: blocks.subarray(0, count), codes: codes.subarray(0, count) };
}

/** For each message there are three varints: the steps of its position and of its place from the one before, and its turn. */
export function encodeStarts(starts: MessageStart[]): Uint8Array {
  const buffer = new Uint8Array(starts.length * 3 * MAX_VARINT_BYTES);
  let length = 0;
  for (const [at, [position, index, turn]] of starts.entries()) {
    const [lastPosition = 0, lastIndex = 0] = starts[at - 1] ?? [];
    for (const number of [position - lastPosition, index - lastIndex, turn])
      length = writeVarint(buffer, length, number);
  }
  return buffer.subarray(0, length);
}

export function decodeStarts(bytes: unknown): MessageStart[] {
  if (!(bytes instanceof Uint8Array)) throw corruptionError("the search index");
  let at = 0;
  const next = (): number => {
    const byte = bytes[at++];
    if (byte === undefined) throw corruptionError("the search index");
    return byte > 127 ? (byte & 127) + 128 * next() : byte;
  };
  const starts: MessageStart[] = [];
  for (let position = 0, index = 0; at < bytes.length; ) {
    position += next();
    index += next();
    starts.push([position, index, next()]);
  }
  return starts;
}
