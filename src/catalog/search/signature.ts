// A signature is a bit set that says which short fragments a stretch of text holds. Text can match a query only if it
// has every bit that the query has, so signatures narrow a search and never lose a hit.

import { BLOCK_CHARS } from "../archive/blocks";
import { fold } from "./fold";

/** A row with a signature of this size fits in one 4 KB page. */
export const SIGNATURE_BITS = 30_720;
export const SIGNATURE_WORDS = SIGNATURE_BITS / 32;
/** This many bits of a hash choose a bit of the signature. */
const CHOICE_BITS = 17;

/** A run is four Latin letters in a row, or a whole word of fewer. Each letter takes this many bits, with `a` as 1. */
export const LETTER_BITS = 5;
export const RUN_BITS = 4 * LETTER_BITS;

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
const SYMBOL = 0x7feb352d;
const SPAN = 0x165667b1;

/** About half of a signature's bits are set, so a run, which may be all of a query as `mqtt` or `jwt` is, sets this many. */
const MARKS_OF_RUN = 5;
/** Many blocks have all the letters of a phrase, and only its joints tell them apart. */
const MARKS_OF_SPAN = 6;

function mark(fragment: number, kind: number, bits: number): void {
  for (let hash = fragment, left = bits; left > 0; left -= 2) {
    hash = Math.imul(hash, kind);
    marks[Math.imul(hash >>> (32 - CHOICE_BITS), SIGNATURE_BITS) >>> CHOICE_BITS] = 1;
    hash ^= hash >>> 15;
    if (left > 1) marks[Math.imul(hash & (2 ** CHOICE_BITS - 1), SIGNATURE_BITS) >>> CHOICE_BITS] = 1;
  }
}

/** Single characters, pairs and runs recur so often that they are noted first, and marked once each. */
const singles = new Uint8Array(128);
const pairs = new Uint8Array(2 ** 16);
const notedRuns = new Int32Array(BLOCK_CHARS + QUERY_CHARS + 1);
const isRunTaken = new Int32Array(2 ** RUN_BITS / 32);

/** Marks the runs that were noted, and gives each once. Whether one is new is too hard to predict to branch on. */
function takeRuns(noted: number): Int32Array {
  let count = 0;
  for (let at = 0; at < noted; at++) {
    const run = notedRuns[at] as number;
    const word = isRunTaken[run >>> 5] as number;
    isRunTaken[run >>> 5] = word | (1 << (run & 31));
    notedRuns[count] = run;
    count = (count + (~(word >>> (run & 31)) & 1)) | 0;
  }
  for (let at = 0; at < count; at++) {
    const run = notedRuns[at] as number;
    mark(run, FOUR, MARKS_OF_RUN);
    isRunTaken[run >>> 5] = 0;
  }
  return notedRuns.slice(0, count);
}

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
 * Marks the fragments of folded text, in any case, and gives its runs. The fragments are:
 * - four letters in a row, and five;
 * - any three characters that are not all Latin letters and have no space at an end (`c++`, `404`);
 * - each symbol and digit, and each pair of characters that has one and no space (`=>`, `v2`);
 * - each character beyond ASCII, and each pair of ideographs;
 * - each whole word of up to three Latin letters, since such a query matches whole words;
 * - the seven characters around a space, hyphen or underscore between two words, which tell a phrase or name from its words.
 */
function markFragments(text: string): Int32Array {
  let recent = 0; // The last four characters, a byte each,
  let earlier = 0; // and the four before those.
  let narrow = 0; // Characters since an ideograph or the start.
  let letters = 0; // Latin letters in a row.
  let spelt = 0; // The last five of those.
  let ideograph = 0;
  let noted = 0;
  for (let at = 0; at < text.length; at++) {
    // Without each `| 0`, the machine code holds the number as a float.
    const code = text.charCodeAt(at) | 0;
    let unit = code;
    if (((code | 32) - 97) >>> 0 < 26) {
      unit = code & ~32;
      letters = (letters + 1) | 0;
      spelt = ((spelt & (2 ** RUN_BITS - 1)) << LETTER_BITS) | (unit - 64);
    } else {
      notedRuns[noted] = spelt;
      // The sign is set if a word of one to three letters has ended, which began after the start of the text.
      noted = (noted + ((-letters & (letters - 4) & (letters - at)) >>> 31)) | 0;
      letters = spelt = 0;
      if (unit >= 128) mark(unit, WIDE, 2);
      else singles[unit] = 1;
      if (unit >= FIRST_IDEOGRAPH) {
        if (narrow === 0 && ideograph) mark((ideograph << 16) | unit, WIDE, 1);
        ideograph = unit;
        narrow = 0;
        continue;
      }
      if (unit >= 128) unit = (unit & 127) | 128;
    }
    earlier = (earlier << 8) | (recent >>> 24);
    recent = (recent << 8) | unit;
    narrow = (narrow + 1) | 0;
    if (letters > 3) {
      notedRuns[noted] = spelt & (2 ** RUN_BITS - 1);
      noted = (noted + 1) | 0;
      if (letters > 4) mark(spelt, FIVE, 1);
      continue;
    }
    if (narrow > 1) pairs[recent & 0xffff] = 1;
    const third = (recent >>> 16) & 0xff;
    if (letters < 3 && narrow > 2 && unit > 32 && third > 32) {
      if (letters === 0) mark(recent & 0xffffff, THREE, 2);
      else mark(recent & 0xffffff, THREE, 1);
    }
    const joint = recent >>> 24;
    if ((joint === 32 || joint === 95 || joint === 45) && narrow > 6 && third > 64 && (earlier & 0xff) > 64) {
      mark(recent ^ Math.imul(earlier & 0xffffff, FOUR), SPAN, MARKS_OF_SPAN);
    }
  }
  markNoted();
  return takeRuns(noted);
}

export interface Signature {
  bits: Int32Array;
  runs: Int32Array;
}

/** One signature for each window of a block, so that one huge message does not set every bit. */
export function signaturesOf(texts: string): Signature[] {
  const padded = ` ${fold(texts)} `;
  const signatures: Signature[] = [];
  for (let start = 0; start === 0 || start + QUERY_CHARS < padded.length; start += BLOCK_CHARS) {
    const runs = markFragments(padded.slice(start, start + BLOCK_CHARS + QUERY_CHARS));
    signatures.push({ runs, bits: takeMarks() });
  }
  return signatures;
}

/** The bits and the runs that any text holding `query` has. With none, as for two characters, all text is a candidate. */
export function fragmentsOf(query: string, wholeWord: boolean): { bits: number[]; runs: Int32Array } {
  const runs = markFragments(wholeWord ? ` ${query} ` : query.slice(0, QUERY_CHARS));
  const bits: number[] = [];
  for (let bit = marks.indexOf(1); bit >= 0; bit = marks.indexOf(1, bit + 1)) bits.push(bit);
  marks.fill(0);
  return { bits, runs };
}
