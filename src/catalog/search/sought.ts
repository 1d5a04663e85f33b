// The words that a query is taken to mean, given the words that were written.

import { type Span, spansInOriginal } from "./fold";
import { corrected, formsOf, isWritten, SHORTENED, type Vocabulary } from "./forms";
import type { Query, QueryWord } from "./query";
import { parseQuery } from "./query";
import { ShortTexts } from "./short-texts";
import { termFor } from "./terms";
import { forEachWord } from "./words";

export interface SoughtWord {
  /** The word of the query that it stands for. */
  asked: QueryWord;
  /** The written words that count as it, and how far each does. */
  forms: Map<string, number>;
  /** What is looked for in place of a word that nobody wrote. */
  correction?: string;
}

export type Correction = [typed: string, searched: string];

export interface SeekOptions {
  /** The last word may be cut short, as while the user types. */
  unfinished?: boolean;
  /** Says whether a word that the vocabulary lacks was written somewhere else, and so is no typo. */
  isElsewhere?(word: QueryWord): boolean;
}

export function combined(...vocabularies: Vocabulary[]): Vocabulary {
  const merge = (found: Map<string, number>[]): Map<string, number> =>
    new Map(found.toReversed().flatMap((words) => [...words]));
  return {
    startingWith: (prefix) => merge(vocabularies.map((one) => one.startingWith(prefix))),
    among: (words) => merge(vocabularies.map((one) => one.among(words))),
  };
}

export function seekWords(
  { words, foreignStem }: Query,
  vocabulary: Vocabulary,
  { unfinished, isElsewhere }: SeekOptions = {},
): { sought: SoughtWord[]; corrections: Correction[] } {
  const corrections: Correction[] = [];
  const sought = words.flatMap((asked) => {
    const isOpen = unfinished && asked === words.at(-1);
    const forms = formsOf(asked.text, vocabulary, foreignStem, isOpen);
    const isKnown = isWritten(asked.text, forms) || asked.optional || isElsewhere?.(asked);
    const meant = isKnown ? undefined : corrected(asked.text, vocabulary);
    if (!meant) return { asked, forms };
    corrections.push([asked.text, meant.join(" ")]);
    return meant.map((word) => ({ asked, forms: formsOf(word, vocabulary, foreignStem), correction: word }));
  });
  // Two words may have been written as one, as in `file name` and `filename`.
  const joined = sought.slice(1).map(({ asked }, at) => (sought[at] as SoughtWord).asked.text + asked.text);
  for (const word of vocabulary.among(joined.flatMap((one) => [one, `${one}s`])).keys()) {
    const at = joined.findIndex((one) => word.startsWith(one));
    for (const { forms } of sought.slice(at, at + 2)) forms.set(word, 1);
  }
  return { sought, corrections };
}

/** Where any form of the words occurs in a short text, in order and not overlapping. */
export function spansOfWords(text: string, sought: SoughtWord[]): Span[] {
  return spansInOriginal(text, (folded) => {
    const spans: Span[] = [];
    forEachWord(folded, (word, start, end) => {
      if (!sought.some(({ forms }) => forms.has(word))) return;
      const last = spans.at(-1);
      if (last && start <= last[1]) last[1] = Math.max(last[1], end);
      else spans.push([start, end]);
    });
    return spans;
  });
}

/** How well each of some short texts answers a query, from 0 to 1. It forgives what a search of sessions does. */
export async function relevanceOf(texts: string[], typed: string): Promise<number[]> {
  const [query, written] = [await parseQuery(typed), new ShortTexts(texts)];
  const { sought } = seekWords(query, written, {
    isElsewhere: ({ text }) => written.matching(termFor(text)).length > 0,
  });
  const required = Math.max(1, sought.filter(({ asked }) => !asked.optional).length);
  const shares = texts.map(() => 0);
  for (const word of sought)
    for (const [at, weight] of textsWith(written, word)) shares[at] = (shares[at] as number) + weight / required;
  for (const at of written.matching(query.phrase)) shares[at] = 1;
  return shares.map((share) => Math.min(1, share));
}

/** The texts that have a word, each with the weight of its best form there. */
export function textsWith(texts: ShortTexts, { forms }: SoughtWord): Map<number, number> {
  const found = new Map<number, number>();
  for (const [form, weight] of forms)
    if (weight > SHORTENED) for (const at of texts.holding(form)) found.set(at, Math.max(weight, found.get(at) ?? 0));
  return found;
}
