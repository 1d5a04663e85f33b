// A signature is a bit set that says which short fragments a stretch of text holds. Text can match a query only if it
// has every bit that the query has, so signatures narrow a search and never lose a hit.

import { BLOCK_CHARS } from "../archive/blocks";
import { fold } from "./fold";

const SIGNATURE_POWER = 15;
export const SIGNATURE_BITS = 1 << SIGNATURE_POWER;
export const SIGNATURE_WORDS = SIGNATURE_BITS / 32;
const SHIFT = 32 - SIGNATURE_POWER;

/** Only this much of a query is used to narrow, and a long block's windows overlap by as much. */
const QUERY_CHARS = 96;
const FIRST_IDEOGRAPH = 0x2e80;

/** One byte for each bit while text is being marked, since storing a byte is quicker than setting a bit. */
const marks = new Uint8Array(SIGNATURE_BITS);

// Each kind of fragment has its own multiplier, so that equal characters in different kinds set different bits.
const THREE = 0x85ebca6b;
const FOUR = 0x9e3779b1;
const FIVE = 0x2545f491;
const WIDE = 0xc2b2ae35;
const WORD = 0x27d4eb2f;
const SYMBOL = 0x7feb352d;
const SPAN = 0x165667b1;

/** Over a third of a signature's bits are set, so a word that may be all of a query, as `mqtt` or `jwt`, sets this many. */
const WORD_BITS = 6;

function mark(fragment: number, kind: number, bits: number): void {
  for (let hash = fragment, left = bits; left > 0; left -= 2) {
    hash = Math.imul(hash, kind);
    marks[hash >>> SHIFT] = 1;
    hash ^= hash >>> 15;
    if (left > 1) marks[hash & (SIGNATURE_BITS - 1)] = 1;
  }
}

/** Single characters and pairs recur so often that they are noted first, and marked once each. */
const singles = new Uint8Array(128);
const pairs = new Uint8Array(2 ** 16);

function markNoted(): void {
  const isLetter = (unit: number): boolean => (unit >= 65 && unit <= 90) || unit >= 128;
  for (let unit = 33; unit < 128; unit++) if (singles[unit]) mark(unit, SYMBOL, 4);
  for (let pair = pairs.indexOf(1, 33 << 8); pair >= 0; pair = pairs.indexOf(1, pair + 1)) {
    const symbols = Number(!isLetter(pair >> 8)) + Number(!isLetter(pair & 0xff));
    if ((pair & 0xff) > 32 && symbols > 0) mark(pair, SYMBOL, 2 * symbols - 1);
  }
  singles.fill(0);
  pairs.fill(0);
}

function takeMarks(): Int32Array {
  const bits = new Int32Array(SIGNATURE_WORDS);
  for (let index = 0; index < SIGNATURE_WORDS; index++) {
    let word = 0;
    for (let bit = 0; bit < 32; bit++) word |= (marks[index * 32 + bit] as number) << bit;
    bits[index] = word;
  }
  marks.fill(0);
  return bits;
}

/**
 * The fragments of folded text, in any case:
 * - four letters in a row, and five;
 * - any three characters that are not all Latin letters and have no space at an end (`c++`, `404`);
 * - each symbol and digit, and each pair of characters that has one and no space (`=>`, `v2`);
 * - each character beyond ASCII, and each pair of ideographs;
 * - each whole word of up to three Latin letters, since such a query matches whole words;
 * - the seven characters around a space or an underscore between two words, which tell a phrase or a name from its words.
 */
function markFragments(text: string, start: number, end: number): void {
  let recent = 0; // The last four characters, a byte each,
  let earlier = 0; // and the four before those.
  let run = 0; // Characters since an ideograph or the start.
  let letters = 0; // Latin letters in a row.
  let ideograph = 0;
  for (let at = start; at < end; at++) {
    const code = text.charCodeAt(at);
    let unit = code >= 97 && code <= 122 ? code - 32 : code;
    if (unit >= 65 && unit <= 90) letters++;
    else {
      if (letters > 0 && letters <= 3 && letters < at - start)
        mark(recent & ((1 << (8 * letters)) - 1), WORD, WORD_BITS);
      letters = 0;
      if (unit >= 128) mark(unit, WIDE, 2);
      else singles[unit] = 1;
      if (unit >= FIRST_IDEOGRAPH) {
        if (run === 0 && ideograph) mark((ideograph << 16) | unit, WIDE, 1);
        ideograph = unit;
        run = 0;
        continue;
      }
      if (unit >= 128) unit = (unit & 127) | 128;
    }
    earlier = (earlier << 8) | (recent >>> 24);
    recent = (recent << 8) | unit;
    run++;
    if (run > 1) pairs[recent & 0xffff] = 1;
    if (letters > 3) {
      mark(recent, FOUR, WORD_BITS);
      if (letters > 4) mark(recent ^ Math.imul(earlier & 0xff, THREE), FIVE, 1);
      continue;
    }
    const third = (recent >>> 16) & 0xff;
    if (letters < 3 && run > 2 && unit > 32 && third > 32) mark(recent & 0xffffff, THREE, letters === 0 ? 2 : 1);
    const joint = recent >>> 24;
    if (run > 6 && (joint === 32 || joint === 95) && third > 64 && (earlier & 0xff) > 64) {
      mark(recent ^ Math.imul(earlier & 0xffffff, FOUR), SPAN, 3);
    }
  }
  markNoted();
}

/** One signature for each window of a block, so that one huge message does not set every bit. */
export function signaturesOf(texts: string): Int32Array[] {
  const padded = ` ${fold(texts)} `;
  const signatures: Int32Array[] = [];
  for (let start = 0; start === 0 || start + QUERY_CHARS < padded.length; start += BLOCK_CHARS) {
    markFragments(padded, start, Math.min(padded.length, start + BLOCK_CHARS + QUERY_CHARS));
    signatures.push(takeMarks());
  }
  return signatures;
}

/** Calls `visit` with the number of each bit that is set. */
export function forEachBit(bits: Int32Array, visit: (bit: number) => void): void {
  for (let index = 0; index < bits.length; index++) {
    for (let word = bits[index] as number; word !== 0; word &= word - 1)
      visit(index * 32 + 31 - Math.clz32(word & -word));
  }
}

/** The bits that any text holding `query` has. With none, as for two characters, all text is a candidate. */
export function queryBits(query: string, wholeWord: boolean): number[] {
  const packed = (word: string): number => [...word].reduce((bytes, letter) => (bytes << 8) | letter.charCodeAt(0), 0);
  if (wholeWord) mark(packed(query.toUpperCase()), WORD, WORD_BITS);
  else markFragments(query, 0, Math.min(query.length, QUERY_CHARS));
  const numbers: number[] = [];
  for (let bit = marks.indexOf(1); bit >= 0; bit = marks.indexOf(1, bit + 1)) numbers.push(bit);
  marks.fill(0);
  return numbers;
}
