// The words of a block, as a worker finds them for the index.

import type { StoredMessage } from "../archive/blocks";
import type { Field } from "./fields";
import { fieldOf, indexedText } from "./fields";
import { fold } from "./fold";
import { encode } from "./postings";
import { forEachSpan, hashOf } from "./words";
/** Positions count words from the start of a block. Only one huge message can have more, and the rest is left out. */
export const MAX_POSITION = 2 ** 19;

/** The position of a message's first word, its place in its block, and its turn. */
export type MessageStart = [position: number, index: number, turn: number];

/** A block's words, as a worker sends them. */
export interface BlockWords {
  /** The text that is indexed, folded and in lower case. */
  text: string;
  /** For each word in order, its start and end in the text, and then its code. */
  mentions: Int32Array;
  starts: MessageStart[];
}

export function wordsOfBlock(messages: StoredMessage[]): BlockWords {
  const [texts, mentions, starts] = [[] as string[], [] as number[], [] as MessageStart[]];
  let [position, offset] = [0, 0];
  for (const [index, message] of messages.entries()) {
    const text = fold(indexedText(message));
    if (!text) continue;
    const field = fieldOf(message) as Field;
    starts.push([position, index, message.turn]);
    forEachSpan(text, (start, end, spans) => {
      if (position >= MAX_POSITION) return;
      mentions.push(offset + start);
      mentions.push(offset + end);
      mentions.push((spans ? position : position++) * 4 + field);
    });
    // Words of different messages make no phrase, and are further apart than any two neighbours.
    position += 2;
    offset += text.length;
    texts.push(text.toLowerCase());
  }
  return { text: texts.join(""), mentions: new Int32Array(mentions), starts };
}

/** Gives each distinct word a number, in the order met. A `Map` would need a string for each mention, and takes seconds. */
class WordNumbers {
  readonly words: string[] = [];
  /** An open hash table, in which a slot has a word's number plus one. It is kept small, for the processor's cache. */
  private slots = new Int32Array(2 ** 12);
  /** The words' characters are here end to end, where they are quicker to compare than in strings. */
  private readonly codes: Uint16Array;
  private readonly starts: Int32Array;

  constructor(mostWords: number, mostCodes: number) {
    this.codes = new Uint16Array(mostCodes);
    this.starts = new Int32Array(mostWords + 1);
  }

  of(text: string, start: number, end: number): number {
    const { slots, codes, starts } = this;
    for (let hash = hashOf(text, start, end); ; hash++) {
      const slot = hash & (slots.length - 1);
      const number = (slots[slot] as number) - 1;
      if (number < 0) return this.add(slot, text.slice(start, end));
      let known = starts[number] as number;
      if ((starts[number + 1] as number) - known !== end - start) continue;
      let at = start;
      while (at < end && codes[known++] === text.charCodeAt(at)) at++;
      if (at === end) return number;
    }
  }

  private add(slot: number, word: string): number {
    const { words, codes, starts } = this;
    const from = starts[words.length] as number;
    for (let at = 0; at < word.length; at++) codes[from + at] = word.charCodeAt(at);
    this.slots[slot] = words.push(word);
    starts[words.length] = from + word.length;
    if (words.length > this.slots.length / 2) this.grow();
    return words.length - 1;
  }

  private grow(): void {
    const slots = new Int32Array(4 * this.slots.length);
    this.words.forEach((word, number) => {
      let hash = hashOf(word, 0, word.length);
      while (slots[hash & (slots.length - 1)]) hash++;
      slots[hash & (slots.length - 1)] = number + 1;
    });
    this.slots = slots;
  }
}

/** Turns blocks' lists of words into words' postings, by a counting sort. The blocks are in order, and so are the words. */
export function* inverted(
  blocks: { block: number; words: BlockWords }[],
): Generator<[word: string, places: Uint8Array]> {
  const total = blocks.reduce((sum, { words }) => sum + words.mentions.length / 3, 0);
  // A character is in two words at most: an identifier and its part, or two pairs of an unspaced script.
  const mostCodes = 2 * blocks.reduce((sum, { words }) => sum + words.text.length, 0);
  const [numbers, wordAt] = [new WordNumbers(total, mostCodes), new Int32Array(total)];
  let count = 0;
  for (const { text, mentions } of blocks.map(({ words }) => words)) {
    for (let at = 0; at < mentions.length; at += 3)
      wordAt[count++] = numbers.of(text, mentions[at] as number, mentions[at + 1] as number);
  }
  // Each word's entry is first where its mentions start, and moves on to where they end.
  const next = new Int32Array(numbers.words.length + 1);
  for (let at = 0; at < total; at++) (next[(wordAt[at] as number) + 1] as number)++;
  for (let word = 1; word < next.length; word++) (next[word] as number) += next[word - 1] as number;
  const sorted = { blocks: new Int32Array(total), codes: new Int32Array(total) };
  count = 0;
  for (const { block, words } of blocks) {
    for (let at = 2; at < words.mentions.length; at += 3) {
      const to = (next[wordAt[count++] as number] as number)++;
      sorted.blocks[to] = block;
      sorted.codes[to] = words.mentions[at] as number;
    }
  }
  // With no comparator, strings are sorted in native code.
  for (const word of numbers.words.toSorted()) {
    const number = numbers.of(word, 0, word.length);
    yield [word, encode(sorted, next[number - 1] ?? 0, next[number])];
  }
}
