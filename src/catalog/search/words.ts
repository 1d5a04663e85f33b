// How text is cut into the words that ranking counts. The index and queries must agree, so both come here.

/** Scripts that are written without spaces, and Korean, whose words take suffixes. They are cut into pairs of characters. */
export const UNSPACED_RUN = /([\u0e00-\u0eff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af]+)/;
/** A longer word is encoded data, which only an exact match finds. */
const MAX_WORD_CHARS = 40;

/** These English words say nothing of a subject. Those of other languages weigh little because they are common. */
export const FILLER = new Set(
  `a about after all also am an and any are aren as at be been before being but by can could couldn d did didn do does
   doesn doing don for from had hadn has hasn have haven he her him his how i if in into is isn it its ll m me might my of on
   or our re s she so some t than that the their them then there these they this those to us ve was wasn we were weren what
   when where which while who whom whose why will with would you your`.split(/\s+/),
);

/** Folded text has capitals only in ASCII. A kind of zero is one that has not been looked up yet. */
const [OTHER, LOWER, UPPER, DIGIT, UNSPACED] = [1, 2, 3, 4, 5];
const kinds = new Uint8Array(2 ** 16);

function lookUpKind(code: number): number {
  const character = String.fromCharCode(code);
  const ofLetters = /[A-Z]/.test(character) ? UPPER : code < 0x2000 && /[\p{L}\p{M}]/u.test(character) ? LOWER : OTHER;
  kinds[code] = UNSPACED_RUN.test(character) ? UNSPACED : /\d/.test(character) ? DIGIT : ofLetters;
  return kinds[code];
}

function kindAt(text: string, at: number): number {
  if (at >= text.length) return OTHER;
  const code = text.charCodeAt(at) | 0;
  return kinds[code] || lookUpKind(code);
}

export function isUnspaced(word: string): boolean {
  return kindAt(word, 0) === UNSPACED;
}

/** A hash of a stretch of text in any case. Indexing meets millions of words, and making a string of each takes seconds. */
export function hashOf(text: string, start: number, end: number): number {
  let hash = 0x811c9dc5 | 0;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ (text.charCodeAt(at) | 32), 0x01000193);
  return hash ^ (hash >>> 15);
}

const FILLER_HASHES = new Set(FILLER.values().map((word) => hashOf(word, 0, word.length)));

/** Whether a new part of an identifier starts here, as in `sha|256`, `charge|Card` and `HTTP|Server`, but not `APIs`. */
function startsPart(text: string, at: number): boolean {
  const [before, kind] = [kindAt(text, at - 1), kindAt(text, at)];
  if (before !== UPPER || kind === DIGIT) return kind !== before;
  const isPlural = text[at + 1] === "s" && kindAt(text, at + 2) !== LOWER;
  return kind === UPPER && kindAt(text, at + 1) === LOWER && !isPlural;
}

/**
 * Visits the words of folded text, apart from filler. An identifier gives each of its parts. Before them it gives itself,
 * as a word that `spans` them, so that `github` finds `GitHub`.
 */
export function forEachSpan(text: string, visit: (start: number, end: number, spans: boolean) => void): void {
  const word = (start: number, end: number, spans: boolean): void => {
    if (end - start <= MAX_WORD_CHARS && !FILLER_HASHES.has(hashOf(text, start, end))) visit(start, end, spans);
  };
  for (let start = 0, end = 1; start < text.length; start = end++) {
    let before = kindAt(text, start);
    if (before === OTHER) continue;
    if (before === UNSPACED) {
      // The last character of a run stands alone, so that every character opens some word.
      visit(start, kindAt(text, end) === UNSPACED ? end + 1 : end, false);
      continue;
    }
    let digitEdges = 0;
    let isPlain = before !== DIGIT;
    for (let kind = kindAt(text, end); kind !== OTHER && kind !== UNSPACED; kind = kindAt(text, ++end)) {
      if (kind !== LOWER) isPlain = false;
      if ((kind === DIGIT) !== (before === DIGIT)) digitEdges++;
      before = kind;
    }
    // A hash, or a name such as `i18n`, has no parts that mean anything.
    let part = start;
    for (let at = start + 1; at < end && !isPlain && digitEdges < 2; at++) {
      if (!startsPart(text, at)) continue;
      if (part === start) word(start, end, true);
      word(part, at, false);
      part = at;
    }
    word(part, end, false);
  }
}

/** As `forEachSpan`, with each word in lower case. */
export function forEachWord(
  folded: string,
  visit: (word: string, start: number, end: number, spans: boolean) => void,
): void {
  forEachSpan(folded, (start, end, spans) => visit(folded.slice(start, end).toLowerCase(), start, end, spans));
}

/** The words of folded text, with identifiers in parts only. */
export function wordsOf(folded: string): string[] {
  const words: string[] = [];
  forEachWord(folded, (word, _start, _end, spans) => spans || words.push(word));
  return words;
}
