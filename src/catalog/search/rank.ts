// Scores sessions by the words in the index. docs/dev/search.md explains each part, and what it is worth.

import type { MessageStart } from "./block-words";
import { MAX_POSITION } from "./block-words";
import { type Field, PROMPT, RECAP } from "./fields";
import { SHORTENED } from "./forms";
import type { Mentions } from "./postings";
import type { SoughtWord } from "./sought";
import type { Census, WordIndex } from "./word-index";
import { STRETCH_BITS } from "./word-index";

/** What each kind of evidence adds to a score, as a share of the weight of the words that it is for. */
const WORTH = { session: 0.35, prompts: 0.25, pairs: 0.6, sentence: 0.5, secondSentence: 0.3, paragraph: 0.6 };
/** At this distance in words, filler apart, a word counts half toward a sentence or a paragraph. */
const SENTENCE_WORDS = 8;
const PARAGRAPH_WORDS = 60;
/** This many mentions make a session of the usual length half about a word. One mention is enough for the rest. */
const MENTIONS_OF_A_SUBJECT = 7;
/** In a long session words meet by chance, so its score is cut. */
const LENGTH_PENALTY = 0.2;
/** Among a few short sessions, a handful of words more or less says nothing of what each is about. */
const MIN_USUAL_WORDS = 100;

/** How much one mention counts in a prompt, a reply, a command and a recap. */
const FIELD_WEIGHTS = [2, 1, 0.5, 0.5];
/** What is off the live branch, or in a recap, counts this much of what is on it. */
const ASIDE_WEIGHT = 0.5;
/** A mention is packed into one number that sorts by place: its block, its position, its form, and its field. */
const FORMS = 2 ** 9;
const PLACE = FORMS * 4;

export interface WordPlace {
  block: number;
  position: number;
}

export interface WordScore {
  score: number;
  /** The middle of the best passage. */
  best: WordPlace;
}

interface Form extends Mentions {
  word: number;
  weight: number;
}

/** The mentions in one session, in order. */
interface SessionMentions {
  places: Float64Array;
  words: Uint8Array;
  weights: Float32Array;
  /** For each word, how much it is mentioned in all, and in prompts. */
  counts: Float32Array;
  promptCounts: Float32Array;
}

/** BM25's inverse document frequency. */
export function rarity(holders: number, all: number): number {
  return Math.log(1 + (all - holders + 0.5) / (holders + 0.5));
}

/** BM25's curve: each further mention adds less, and a longer text needs more of them. */
function saturated(count: number, length: number, usualLength: number, half = 1.2): number {
  return count / (count + half * (0.25 + (0.75 * length) / usualLength));
}

/** For each mention, the weight of the words around it, each counted once and the less the further off it is. */
function passageScores(
  { places, words, weights, counts }: SessionMentions,
  wordWeights: number[],
  width: number,
): Float32Array {
  const scores = new Float32Array(places.length);
  const nearest = new Float32Array(places.length);
  for (const [word, wordWeight] of wordWeights.entries()) {
    if (!counts[word]) continue;
    for (let step = 1; step >= -1; step -= 2) {
      let place = 0;
      let weight = 0;
      for (let at = step > 0 ? 0 : places.length - 1; at >= 0 && at < places.length; at += step) {
        const gap = ((places[at] as number) - place) / width;
        let near = weight / (1 + gap * gap);
        if (words[at] === word && (weights[at] as number) >= near) {
          place = places[at] as number;
          near = weight = weights[at] as number;
        }
        if (step > 0) nearest[at] = near;
        else scores[at] = (scores[at] as number) + wordWeight * Math.max(near, nearest[at] as number);
      }
    }
  }
  return scores;
}

/** How often each word is directly followed by the next word of the query. */
function pairCounts({ places, words, weights }: SessionMentions, size: number): Float32Array {
  const counts = new Float32Array(size);
  for (let at = 1; at < places.length; at++) {
    const word = (words[at] as number) - 1;
    for (let before = at - 1; before >= 0 && (places[at] as number) - (places[before] as number) <= 1; before--) {
      if (words[before] !== word || places[before] === places[at]) continue;
      counts[word] = (counts[word] as number) + Math.min(weights[at] as number, weights[before] as number);
      break;
    }
  }
  return counts;
}

export class Ranking {
  /** How telling each word is. One that nobody wrote is as telling as any can be. */
  readonly weights: number[] = [];
  /** For each word, how much each copy mentions it. */
  readonly counts: Float32Array[];
  /** For each word, how many copies mention it. */
  readonly holders: number[] = [];
  /** The number of copies, and a few more, so that a small history does not make every word look common. */
  readonly size: number;
  private readonly census: Census;
  private readonly forms: Form[];
  private readonly usualLength: number;
  private readonly usualPromptLength: number;

  /** With `only`, mentions in any other field do not count. */
  constructor(
    private readonly index: WordIndex,
    sought: SoughtWord[],
    private readonly only?: Field,
  ) {
    this.census = index.census();
    const { copyOf, words, promptWords } = this.census;
    let [copies, total, promptTotal] = [0, 1, 1];
    for (let copy = 1; copy < words.length; copy++) {
      if (words[copy]) copies++;
      total += words[copy] as number;
      promptTotal += promptWords[copy] as number;
    }
    this.size = copies + 5;
    this.usualLength = Math.max(MIN_USUAL_WORDS, total / (copies || 1));
    this.usualPromptLength = Math.max(MIN_USUAL_WORDS, promptTotal / (copies || 1));
    const found = index.mentions(
      sought.flatMap(({ forms }) => [...forms.keys()]),
      this.census,
    );
    this.forms = sought.flatMap(({ forms }, word) =>
      [...forms].flatMap(([form, weight]) =>
        found.has(form) ? { ...(found.get(form) as Mentions), word, weight } : [],
      ),
    );
    this.counts = sought.map((_, word) => {
      const counts = new Float32Array(words.length);
      let [mentions, holders] = [0, 0];
      for (const { blocks, codes, weight } of this.forms.filter(
        (form) => form.word === word && form.weight > SHORTENED,
      )) {
        for (let at = 0; at < blocks.length; at++) {
          if (only !== undefined && ((codes[at] as number) & 3) !== only) continue;
          const copy = copyOf[blocks[at] as number] as number;
          if (counts[copy] === 0) holders += weight * weight;
          counts[copy] = (counts[copy] as number) + weight;
          mentions += weight * weight;
        }
      }
      // Sessions are few and long, so how many have a word says too little alone. How often it is written is averaged in.
      this.weights.push((rarity(holders, this.size) + Math.log(1 + (total + 2000) / 15 / (mentions + 1))) / 2);
      this.holders.push(holders);
      return counts;
    });
  }

  /** For every copy up to at least `lastCopy`, a guess at its score by which to choose the copies that are worth scoring. */
  estimates(lastCopy: number): Float32Array {
    const { words, copyOf } = this.census;
    const estimates = new Float32Array(Math.max(words.length, lastCopy + 1));
    const { firstStretch, stretches } = this.numberStretches();
    // The weight of the words in each stretch stands in for the passages, which take longer to work out.
    const [sums, lastWord] = [new Float32Array(stretches), new Uint8Array(stretches)];
    for (const { blocks, codes, word, weight } of this.forms) {
      const worth = weight * (this.weights[word] as number);
      for (let at = 0; at < blocks.length; at++) {
        const block = blocks[at] as number;
        const stretch = (firstStretch[block] as number) + ((codes[at] as number) >> (2 + STRETCH_BITS));
        if (lastWord[stretch] === word + 1) continue;
        lastWord[stretch] = word + 1;
        const sum = (sums[stretch] as number) + worth;
        sums[stretch] = sum;
        const copy = copyOf[block] as number;
        if (sum > (estimates[copy] as number)) estimates[copy] = sum;
      }
    }
    for (let copy = 1; copy < words.length; copy++) {
      if (estimates[copy] === 0) continue;
      const length = words[copy] as number;
      let estimate = estimates[copy] as number;
      for (let word = 0; word < this.weights.length; word++) {
        const count = (this.counts[word] as Float32Array)[copy] as number;
        if (count > 0) estimate += 0.6 * (this.weights[word] as number) * saturated(count, length, this.usualLength);
      }
      estimates[copy] = this.forLength(estimate, length);
    }
    return estimates;
  }

  /** Scores those of some copies that mention a word. `abandoned` has the turns that are off their live branches. */
  score(copies: number[], abandoned: Map<number, number[]>): Map<number, WordScore> {
    const { census, weights, usualLength } = this;
    const all = [...this.gather(copies)].map(([copy, packed]) => {
      const mentions = this.unpack(packed, abandoned.get(copy));
      return { copy, mentions, pairs: pairCounts(mentions, weights.length) };
    });
    const pairWeights = weights.map((_, word) => rarity(all.filter(({ pairs }) => pairs[word]).length, this.size));
    return new Map(
      all.map(({ copy, mentions, pairs }) => {
        const [length, promptLength] = [census.words[copy] as number, census.promptWords[copy] as number];
        let score = 0;
        for (const [word, weight] of weights.entries()) {
          score +=
            WORTH.session *
            weight *
            saturated(mentions.counts[word] as number, length, usualLength, MENTIONS_OF_A_SUBJECT);
          score +=
            WORTH.prompts *
            weight *
            saturated(mentions.promptCounts[word] as number, promptLength, this.usualPromptLength);
          score +=
            WORTH.pairs *
            Math.min(pairWeights[word] as number, weight + (weights[word + 1] ?? 0)) *
            saturated(pairs[word] as number, length, usualLength);
        }
        const near = passageScores(mentions, weights, SENTENCE_WORDS);
        const far = passageScores(mentions, weights, PARAGRAPH_WORDS);
        let [best, widest, second] = [0, 0, 0];
        for (let at = 0; at < near.length; at++) {
          if ((near[at] as number) > (near[best] as number)) best = at;
          widest = Math.max(widest, far[at] as number);
        }
        const place = mentions.places[best] as number;
        for (let at = 0; at < near.length; at++)
          if (Math.abs((mentions.places[at] as number) - place) > 2 * SENTENCE_WORDS)
            second = Math.max(second, near[at] as number);
        score += WORTH.sentence * (near[best] as number) + WORTH.paragraph * widest + WORTH.secondSentence * second;
        score = this.forLength(score, length);
        return [copy, { score, best: { block: Math.floor(place / MAX_POSITION), position: place % MAX_POSITION } }];
      }),
    );
  }

  /** Numbers, from 1, the stretches of the blocks that mention a word. */
  private numberStretches(): { firstStretch: Int32Array; stretches: number } {
    const { stretchesOf } = this.census;
    const firstStretch = new Int32Array(stretchesOf.length);
    let stretches = 1;
    for (const { blocks } of this.forms) {
      for (let at = 0; at < blocks.length; at++) {
        const block = blocks[at] as number;
        if (firstStretch[block] !== 0) continue;
        firstStretch[block] = stretches;
        stretches += stretchesOf[block] as number;
      }
    }
    return { firstStretch, stretches };
  }

  private forLength(score: number, length: number): number {
    return score / (1 + LENGTH_PENALTY * Math.log(1 + length / this.usualLength));
  }

  private gather(copies: number[]): Map<number, number[]> {
    const { copyOf, words } = this.census;
    const lists = new Array<number[] | undefined>(words.length);
    for (const copy of copies) lists[copy] = [];
    for (const [form, { blocks, codes }] of this.forms.slice(0, FORMS).entries()) {
      for (let at = 0; at < blocks.length; at++) {
        const block = blocks[at] as number;
        const list = lists[copyOf[block] as number];
        const code = codes[at] as number;
        if (list && (code & 3) === (this.only ?? code & 3))
          list.push((block * MAX_POSITION + (code >> 2)) * PLACE + form * 4 + (code & 3));
      }
    }
    return new Map(copies.flatMap((copy) => (lists[copy]?.length ? [[copy, lists[copy]]] : [])));
  }

  private unpack(packed: number[], abandoned: number[] | undefined): SessionMentions {
    const places = Float64Array.from(packed).sort();
    const [words, weights] = [new Uint8Array(places.length), new Float32Array(places.length)];
    const [counts, promptCounts] = [new Float32Array(this.weights.length), new Float32Array(this.weights.length)];
    const isAbandoned = abandoned && this.abandonedTest(new Set(abandoned));
    for (let at = 0; at < places.length; at++) {
      const place = Math.floor((places[at] as number) / PLACE);
      const rest = (places[at] as number) - place * PLACE;
      const form = this.forms[rest >> 2] as Form;
      const weight = form.weight * ((rest & 3) === RECAP || isAbandoned?.(place) ? ASIDE_WEIGHT : 1);
      places[at] = place;
      words[at] = form.word;
      weights[at] = weight;
      counts[form.word] = (counts[form.word] as number) + weight * (FIELD_WEIGHTS[rest & 3] as number);
      if ((rest & 3) === PROMPT) promptCounts[form.word] = (promptCounts[form.word] as number) + weight;
    }
    return { places, words, weights, counts, promptCounts };
  }

  private abandonedTest(turns: Set<number>): (place: number) => boolean {
    const starts = new Map<number, MessageStart[]>();
    return (place) => {
      const own = starts.getOrInsertComputed(Math.floor(place / MAX_POSITION), (block) =>
        this.index.messageStarts(block),
      );
      return turns.has(own.findLast(([position]) => position <= place % MAX_POSITION)?.[2] ?? -1);
    };
  }
}
