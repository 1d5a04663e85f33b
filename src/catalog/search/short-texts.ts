// Titles, summaries and memories are few enough to be matched where they stand, with the forms that the index would find.
import { fold } from "./fold";
import type { Vocabulary } from "./forms";
import type { Pattern } from "./terms";
import { forEachWord, isUnspaced } from "./words";

const OPENING_CHARS = 3;
/** The slips of a word have hundreds of openings, and each costs a pass. Most slips keep the word's own. */
const MAX_OPENINGS = 6;

export class ShortTexts implements Vocabulary {
  private readonly folded: string;
  private readonly lower: string;
  private readonly starts: number[] = [0];
  /** For each opening that has been looked for, its words and the texts that hold each. */
  private readonly byOpening = new Map<string, Map<string, number[]>>();

  constructor(texts: string[]) {
    this.folded = fold(texts.join("\0"));
    this.lower = this.folded.toLowerCase();
    for (let at = this.folded.indexOf("\0"); at >= 0; at = this.folded.indexOf("\0", at + 1)) this.starts.push(at + 1);
  }

  startingWith(prefix: string): Map<string, number> {
    const words = this.opening(prefix)
      .entries()
      .filter(([word]) => word.startsWith(prefix));
    return new Map(words.map(([word, texts]) => [word, texts.length]));
  }

  among(words: string[]): Map<string, number> {
    if (!this.lower) return new Map();
    const groups = [...Map.groupBy(words, (word) => word.slice(0, OPENING_CHARS)).values()];
    const looked = groups
      .sort((a, b) => b.length - a.length)
      .slice(0, MAX_OPENINGS)
      .flat();
    return new Map(
      looked.flatMap((word) => (this.holding(word).length > 0 ? [[word, this.holding(word).length]] : [])),
    );
  }

  /** The numbers of the texts that have a word. */
  holding(word: string): number[] {
    return this.opening(word).get(word) ?? [];
  }

  matching({ pattern }: Pattern): number[] {
    return [...new Set(this.folded.matchAll(new RegExp(pattern.source, "gi")).map(({ index }) => this.textAt(index)))];
  }

  private opening(word: string): Map<string, number[]> {
    return this.byOpening.getOrInsertComputed(word.slice(0, OPENING_CHARS), (opening) => {
      const { folded, lower } = this;
      const words = new Map<string, number[]>();
      const cut = new Map<string, string[]>();
      const rest = /[^\0-/:-@[-`{-\x7f]{1,41}/y;
      for (let at = lower.indexOf(opening); at >= 0; at = lower.indexOf(opening, at + 1)) {
        const isInsideWord = /[a-zß-\u1fff]/.test(lower[at - 1] ?? "") && folded[at] === lower[at];
        if (isInsideWord && !isUnspaced(opening)) continue;
        rest.lastIndex = at;
        const run = rest.exec(folded)?.[0].slice(0, isUnspaced(opening) ? 2 : undefined) ?? "";
        for (const found of cut.getOrInsertComputed(run, firstWords))
          words.getOrInsert(found, []).push(this.textAt(at));
      }
      return words;
    });
  }

  private textAt(offset: number): number {
    let [low, high] = [0, this.starts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((this.starts[middle] as number) <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}

function firstWords(run: string): string[] {
  const words: string[] = [];
  forEachWord(run, (word, start) => start === 0 && words.push(word));
  return words;
}
