// Finds a term in a block. Decoding costs more than unpacking, so the bytes first rule out most of its messages.
import { isAscii } from "node:buffer";
import { decodeBlock, type StoredMessage, textBetween } from "../archive/blocks";
import { holds, type Term } from "./terms";

/** Setting this bit makes a capital letter small. It also makes some other bytes alike, which only lets more pass. */
const SMALL = 0x20;
const FOUR_SMALL = 0x20202020;

let scratch = new Int32Array(0);

/** A copy of some bytes that each have that bit set. It is good until the next call. */
function caseless(bytes: Uint8Array): Buffer {
  const length = Math.ceil(bytes.length / 4);
  if (scratch.length < length) scratch = new Int32Array(2 * length);
  const [words, copy] = [scratch, Buffer.from(scratch.buffer, 0, bytes.length)];
  copy.set(bytes);
  for (let at = 0; at < length; at++) (words[at] as number) |= FOUR_SMALL;
  return copy;
}

export function messagesHolding(data: Uint8Array, term: Term): StoredMessage[] {
  const sought = Buffer.from(term.text).map((byte) => byte | SMALL);
  let searched: Buffer | undefined;
  let next = -1;
  return decodeBlock(data, (content, start, end) => {
    searched ??= caseless(content);
    if (next < start) next = searched.indexOf(sought, start);
    if (next < 0) next = content.length;
    // Any text beyond ASCII may fold into the term.
    if (next >= end && isAscii(content.subarray(start, end))) return undefined;
    const text = textBetween(content, start, end);
    return holds(text, term) ? text : undefined;
  });
}
