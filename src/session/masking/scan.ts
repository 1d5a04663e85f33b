// Masking makes one pass over a text. A rule runs only where one of its cues stands, and reads a bounded stretch around
// it unless it masks what it read, so the time is linear.

export interface Span {
  start: number;
  end: number;
  /** The span is replaced with this text rather than with the mask. */
  replacement?: string;
}

export interface Rule {
  /** A cue has two or more characters, and matches in either case. */
  cues: string[];
  /** `find` adds the secrets that belong to the cue at `at`. */
  find(text: string, at: number, found: Span[], cue: string): void;
}

/** Gives what a sticky pattern matches at a place. */
export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** Gives where a sticky pattern's match ends, or `at` when there is none. */
export function skip(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : at;
}

export function textBefore(text: string, at: number, length: number): string {
  return text.slice(Math.max(0, at - length), at);
}

/** In JSON and URLs, the escape before a word ends in a letter or digit. */
export function startsWord(text: string, at: number): boolean {
  return !/\w/.test(text[at - 1] ?? "") || /\\[nrt]$|%[0-9A-F]{2}$/.test(textBefore(text, at, 3));
}

const CASE_BIT = 32;
const BITS_PER_CHARACTER = 6;
const HASH_BITS = 3 * BITS_PER_CHARACTER;
/** A text is copied this many characters at a time, with a margin on each side that is longer than any cue. */
const WINDOW = 1 << 13;
const MARGIN = 32;
const RAREST_FIRST = "ghmf_updclosrinate ";

/** The hash depends on the last three characters alone. The case bit is set for ASCII only, which keeps other scripts apart. */
function roll(hash: number, code: number): number {
  return ((hash << BITS_PER_CHARACTER) ^ (code < 128 ? code | CASE_BIT : code % CASE_BIT)) & ((1 << HASH_BITS) - 1);
}

/** A cue is looked for by its three rarest neighbouring characters. The result is the place of the last of them. */
function placeOfRarest(cue: string): number {
  let [place, least, first, second] = [cue.length - 1, Number.POSITIVE_INFINITY, 0, 0];
  for (let at = 0; at < cue.length; at++) {
    const third = RAREST_FIRST.indexOf(cue.charAt(at));
    if (at >= 2 && first + second + third < least) [place, least] = [at, first + second + third];
    first = second;
    second = third;
  }
  return place;
}

interface Entry {
  cue: string;
  place: number;
  rule: Rule;
  /** This entry has the same hash. */
  next: Entry | undefined;
  /** The cue's codes, with the case bit set, are worked out when they are first compared. */
  codes: Uint16Array | undefined;
}

/**
 * A table of the cues' hashes finds them several times faster than one pattern that lists them all. The scanner reads a
 * copy of the text's codes, because a loop over `charCodeAt` is at times left ten times slower by the compiler.
 */
export class Scanner {
  private readonly entryOfHash = new Uint16Array(1 << HASH_BITS);
  private readonly entries: (Entry | undefined)[] = [undefined];
  private readonly codes = new Uint16Array(WINDOW + 2 * MARGIN);
  private readonly bytes = Buffer.from(this.codes.buffer);
  /** Each hit is two numbers: a place in `codes`, and an entry. */
  private readonly hits = new Uint16Array(2 * WINDOW);

  constructor(rules: Rule[]) {
    for (const rule of rules) for (const cue of rule.cues) this.add(cue, rule);
  }

  private add(cue: string, rule: Rule): void {
    const { entryOfHash, entries } = this;
    const place = placeOfRarest(cue);
    const first = place < 2 ? 0 : roll(0, cue.charCodeAt(place - 2));
    const hash = roll(roll(first, cue.charCodeAt(place - 1)), cue.charCodeAt(place));
    // Any character may come before a cue of two, and it decides the hash's highest bits.
    for (let earlier = 0; earlier < (place < 2 ? 1 << BITS_PER_CHARACTER : 1); earlier++) {
      const slot = hash ^ (earlier << (2 * BITS_PER_CHARACTER));
      entryOfHash[slot] =
        entries.push({ cue, place, rule, next: entries[entryOfHash[slot] as number], codes: undefined }) - 1;
    }
  }

  /** The spans come in no order, and may overlap. */
  find(text: string): Span[] {
    const found: Span[] = [];
    const { entries, hits } = this;
    for (let from = 0; from < text.length; from += WINDOW) {
      const origin = Math.max(0, from - MARGIN);
      const length = this.bytes.write(text.slice(origin, from + WINDOW + MARGIN), "utf16le") / 2;
      const count = this.findHits(from - origin, Math.min(length, from - origin + WINDOW));
      for (let hit = 0; hit < count; hit += 2) {
        const at = hits[hit] as number;
        const last = found.length > 0 ? found.at(-1) : undefined;
        // The inside of a secret needs no further look.
        if (last && last.start + 2 < origin + at && origin + at < last.end) continue;
        for (let entry = entries[hits[hit + 1] as number]; entry; entry = entry.next)
          if (this.standsAt(at - entry.place, entry, length))
            entry.rule.find(text, origin + at - entry.place, found, entry.cue);
      }
    }
    return found;
  }

  private findHits(start: number, end: number): number {
    const { codes, entryOfHash, hits } = this;
    let hash = start < 2 ? 0 : roll(roll(0, codes[start - 2] as number), codes[start - 1] as number);
    let count = 0;
    for (let at = start; at < end; at++) {
      hash = roll(hash, codes[at] as number);
      const entry = entryOfHash[hash] as number;
      if (entry === 0) continue;
      hits[count++] = at;
      hits[count++] = entry;
    }
    return count;
  }

  private standsAt(at: number, entry: Entry, length: number): boolean {
    entry.codes ??= Uint16Array.from(entry.cue, (character) => character.charCodeAt(0) | CASE_BIT);
    const { codes } = entry;
    if (at < 0 || at + codes.length > length) return false;
    for (let index = 0; index < codes.length; index++)
      if (((this.codes[at + index] as number) | CASE_BIT) !== codes[index]) return false;
    return true;
  }
}
