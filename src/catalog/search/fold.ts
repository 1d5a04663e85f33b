// Text is compared in a folded form, so that `İ`, `ß`, `Ａ`, `ё`, `’` and decomposed letters match as people type them.

/** Arrows, boxes and ideographs fold to themselves, and are common enough in transcripts to be worth passing over. */
const FOLDABLE = "[^\\0-\\x7f\\u2190-\\u21ff\\u2500-\\u27bf\\u4e00-\\u9fff]";
const RUN = new RegExp(`${FOLDABLE}+`, "g");
/** A character together with the accents, Hangul letters or sound marks that combine with it. */
const CLUSTER = new RegExp(`${FOLDABLE}[\\p{M}\\u1160-\\u11ff\\uff9e\\uff9f]*`, "gu");
/** Unicode's decomposition leaves these alone. */
const PLAIN = new Map(
  `ßss æae œoe ıi łl øo đd ςσ ‘' ’' ʼ' ‚' “" ”" „" ‐- ‒- –- —- −-`.split(" ").map((pair) => [pair[0], pair.slice(1)]),
);
/** People do not type accents, the vowel marks of Hebrew and Arabic, or characters that cannot be seen. */
const UNTYPED = "\\u0300-\\u036f\\u05b0-\\u05bd\\u05c1\\u05c2\\u064b-\\u0655\\xad\\u200b-\\u200f\\u2060\\ufe0f\\ufeff";
const REPLACED = new RegExp(`[${UNTYPED}${[...PLAIN.keys()].join("")}]`, "g");

export type Span = [start: number, end: number];

function foldRun(run: string): string {
  return run
    .normalize("NFKD")
    .replace(/[^\0-\x7f]+/g, (wide) => wide.toLowerCase())
    .replace(REPLACED, (character) => PLAIN.get(character) ?? "")
    .normalize();
}

const foldedRuns = new Map<string, string>();

function foldAndKeep(run: string): string {
  if (foldedRuns.size > 50_000) foldedRuns.clear();
  // A piece of a string keeps all of that string in memory, so the cache holds a copy.
  const copy = Buffer.from(run).toString();
  return foldedRuns.getOrInsert(copy, foldRun(copy));
}

/** Folds all but the case of ASCII letters, which patterns ignore anyway and which shows where an identifier's words begin. */
export function fold(text: string): string {
  if (Buffer.byteLength(text) === text.length) return text;
  return text.replace(RUN, (run) => (run.length > 16 ? foldRun(run) : (foldedRuns.get(run) ?? foldAndKeep(run))));
}

/** Gives the spans that `find` has in the folded form of a text as spans of the text itself. They must be in order. */
export function spansInOriginal(text: string, find: (folded: string) => Span[]): Span[] {
  const folded = fold(text);
  const spans = find(folded);
  if (folded === text) return spans;
  const clusters = text.matchAll(CLUSTER);
  let next = clusters.next().value;
  let shift = 0;
  const original = (at: number, isEnd: boolean): number => {
    for (; next; next = clusters.next().value) {
      const [start, { length }] = [next.index - shift, foldRun(next[0])];
      // An end takes in the accents that follow it, and an offset inside a cluster moves out to its edge.
      if (at < start || (at === start && length > 0)) break;
      if (at < start + length) return next.index + (isEnd ? next[0].length : 0);
      shift += next[0].length - length;
    }
    return at + shift;
  };
  return spans.map(([start, end]) => [original(start, false), original(end, true)]);
}
