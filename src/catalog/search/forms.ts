// Finds, among the words that were written, those that a word of a query may stand for.
import { stemmer as english } from "@orama/stemmers/english";
import { distance } from "fastest-levenshtein";
import { fold } from "./fold";
import { isUnspaced } from "./words";

/** The words that were written, each with a measure of how common it is. */
export interface Vocabulary {
  startingWith(prefix: string): Map<string, number>;
  among(words: string[]): Map<string, number>;
}

type Stemmer = (word: string) => string;
/** A plain word that was written just so is taken for English. */
export type ForeignStemmer = (word: string, isWritten: boolean) => string;

/** How far a written word counts as the one that was asked for. */
const SAME = 1;
const INFLECTED = 0.8;
const RELATED = 0.6;
/** `auth` may be short for `authentication`, but `time` is not for `timeout`. Such a form adds to a hit, and makes none. */
export const SHORTENED = 0.5;
/** A shorter stem opens too many unrelated words. */
const MIN_RELATED_CHARS = 4;
const MAX_FORMS = 24;

/** These are the English forms that no stemmer joins, and the numbers that people write either way. */
const IRREGULAR =
  `begin began begun, break broke broken, bring brought, build built, buy bought, catch caught, child children,
  choose chose chosen, come came, draw drew drawn, drive drove driven, eat ate eaten, fall fell fallen, feel felt,
  find found, fly flew flown, forget forgot forgotten, freeze froze frozen, get got gotten, give gave given, go went gone,
  grow grew grown, hang hung, hear heard, hide hid hidden, hold held, index indices, keep kept, know knew known, lead led,
  leave left, lose lost, make made, man men, meet met, pay paid, person people, rebuild rebuilt, rewrite rewrote rewritten,
  ride rode, run ran, say said, see saw seen, sell sold, send sent, shoot shot, sing sang sung, sit sat, sleep slept,
  speak spoke spoken, spend spent, stand stood, stick stuck, swim swam, take took taken, teach taught, tell told,
  think thought, throw threw thrown, understand understood, undo undid undone, wear wore worn, win won, woman women,
  write wrote written, two 2, three 3, four 4, five 5, six 6, seven 7, eight 8, nine 9, ten 10, eleven 11, twelve 12,
  thirteen 13, fourteen 14, fifteen 15, sixteen 16, twenty 20, thirty 30, fifty 50, hundred 100`
    .split(/,\s+/)
    .map((forms) => forms.split(" "));

/** They are loaded only for a word that needs them. */
function foreignStemmers(word: string): Stemmer[] {
  if (/\p{sc=Cyrillic}/u.test(word)) return [require("@orama/stemmers/russian").stemmer];
  return [
    require("@orama/stemmers/german"),
    require("@orama/stemmers/french"),
    require("@orama/stemmers/spanish"),
    require("@orama/stemmers/portuguese"),
    require("@orama/stemmers/turkish"),
  ].map(({ stemmer }) => stemmer);
}

/**
 * Gives a function that cuts a word of a query to the shortest stem that any of cw's other languages has for it. A query
 * is too short to tell its language by, and a stem that is too short only finds words that count as related.
 */
export function foreignStemmer(query: string, mayBeForeign: boolean): ForeignStemmer {
  return (word, isWritten) => {
    if (!mayBeForeign || (isWritten && !/[^\0-\x7f]/.test(query))) return word;
    // The stemmers need the accents that folding takes away.
    const typed =
      query
        .toLowerCase()
        .normalize()
        .match(/\p{L}+/gu)
        ?.find((one) => fold(one) === word) ?? word;
    return foreignStemmers(word)
      .map((stem) => fold(stem(typed)))
      .filter((stem) => stem.length >= (/^[a-z]/.test(word) ? MIN_RELATED_CHARS + 1 : 3) && word.startsWith(stem))
      .reduce((shortest, stem) => (stem.length < shortest.length ? stem : shortest), word);
  };
}

/** What the forms of a word open with. The English stemmer ends a stem in `e` or `i` where some forms have neither. */
export function commonStart(word: string): string {
  const stem = english(word);
  return stem.length > 3 || !word.startsWith(stem) ? stem.replace(/(?<=..)[ei]$/, "") : stem;
}

function isStemmed(word: string): boolean {
  return word.length > 2 && !isUnspaced(word) && !/\d/.test(word);
}

/** The written forms of a word, each with how far it counts. An `unfinished` word stands for all that it opens. */
export function formsOf(
  word: string,
  vocabulary: Vocabulary,
  foreignStem: ForeignStemmer,
  unfinished = false,
): Map<string, number> {
  const forms = new Map<string, [weight: number, size: number]>();
  const add = (written: Map<string, number>, weigh: (form: string) => number): void => {
    for (const [form, size] of written) {
      const weight = form === word ? SAME : weigh(form);
      if (weight > (forms.get(form)?.[0] ?? 0)) forms.set(form, [weight, size]);
    }
  };
  const opensOthers = isUnspaced(word) ? word.length === 1 : unfinished && word.length > 1;
  add(opensOthers ? vocabulary.startingWith(word) : vocabulary.among([word]), () => INFLECTED);
  const ownStem = english(word);
  const family = IRREGULAR.find((irregular) => irregular.includes(word) || irregular[0] === ownStem);
  if (family) add(vocabulary.among(family), () => INFLECTED);
  const base = family?.[0] ?? word;
  if (isStemmed(base)) {
    const [stem, start, foreign] = [english(base), commonStart(base), foreignStem(base, forms.has(word))];
    add(vocabulary.startingWith(foreign.length < start.length ? foreign : start), (form) => {
      if (form.startsWith(start) && english(form) === stem) return INFLECTED;
      const isRelated = foreign === base ? false : form.startsWith(foreign) && form.length - foreign.length <= 8;
      if (isRelated && !/^[a-z]/.test(form)) return INFLECTED;
      return isRelated || (stem.length >= MIN_RELATED_CHARS && form.startsWith(stem)) ? RELATED : 0;
    });
    const shortened = Array.from({ length: Math.max(0, stem.length - 3) }, (_, at) => stem.slice(0, at + 3));
    add(vocabulary.among(shortened.flatMap((short) => [short, `${short}s`])), () => SHORTENED);
  }
  const best = [...forms].sort(([, a], [, b]) => b[0] - a[0] || b[1] - a[1]).slice(0, MAX_FORMS);
  return new Map(best.map(([form, [weight]]) => [form, weight]));
}

/** Whether a word was written in some form, or opens a longer word, so that it is no typo. */
export function isWritten(word: string, forms: Map<string, number>): boolean {
  return forms.entries().some(([form, weight]) => weight > RELATED || (word.length <= 6 && form.startsWith(word)));
}

/** Each word that one slip of the fingers turns into this one, with how likely that kind of slip is. */
function slips(word: string): Map<string, number> {
  const alphabet = /^[a-z]/.test(word) ? "abcdefghijklmnopqrstuvwxyz" : "абвгдежзиклмнопрстуфхцчшщъыьэюя";
  const found = new Map<string, number>();
  for (let at = 0; at <= word.length; at++) {
    const [before, after] = [word.slice(0, at), word.slice(at)];
    // The first letter is seldom wrong, and a short word with another letter in it is usually another word.
    if (at > 0 && word.length > 4 && after) {
      for (const letter of alphabet) found.set(before + letter + after.slice(1), 1);
      found.set(before + after.slice(1), 3);
    }
    for (const letter of at > 0 || word.length > 5 ? alphabet : "") found.set(before + letter + after, 3);
    if (after.length > 1) found.set(before + after[1] + after[0] + after.slice(2), 30);
  }
  found.delete(word);
  return found;
}

/** What a word that nobody wrote was probably meant to be: another word, or two that were run together. */
export function corrected(word: string, vocabulary: Vocabulary): string[] | undefined {
  if (word.length < 4 || !isStemmed(word)) return undefined;
  const likeliest = (sizes: Map<string, number>, odds = (_: string): number => 1): string | undefined =>
    [...sizes].sort(([a, sizeA], [b, sizeB]) => sizeB * odds(b) - sizeA * odds(a))[0]?.[0];
  const near = slips(word);
  const slip = likeliest(vocabulary.among([...near.keys()]), (one) => near.get(one) ?? 0);
  if (slip) return [slip];
  const halves = Array.from({ length: Math.max(0, word.length - 5) }, (_, at) => [
    word.slice(0, at + 3),
    word.slice(at + 3),
  ]);
  const written = vocabulary.among(halves.flat());
  const split = halves.find((both) => both.every((half) => written.has(half)));
  if (split || word.length < 9) return split;
  const twoSlips = likeliest(
    new Map([...vocabulary.startingWith(word.slice(0, 2))].filter(([one]) => distance(one, word) <= 2)),
  );
  return twoSlips ? [twoSlips] : undefined;
}
