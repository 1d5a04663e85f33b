// What a query asks for, before any index is consulted.

import { type NamedTime, timeNamedIn } from "./dates";
import { fold } from "./fold";
import type { ForeignStemmer } from "./forms";
import { commonStart, foreignStemmer } from "./forms";
import { cleanQuery, type Term, termFor } from "./terms";
import { FILLER, isUnspaced, UNSPACED_RUN, wordsOf } from "./words";

/** A longer query is a pasted passage, which its start and the exact match find well enough. */
const MAX_WORDS = 16;
/** An identifier has no more words than this. */
const MAX_IDENTIFIER_WORDS = 6;
/** Words of questions in Chinese and Korean that say nothing of the subject. Japanese writes such words in hiragana. */
const UNSPACED_FILLER =
  /^(?:[的了吗嗎呢吧是在和与與把被我你有就都也]|我们|我們|我的|[那这這哪][个個次里裡些]?|是在|什么|什麼|怎么|怎麼|如何|为什么|為什麼|时候|時候|之前|关于|關於|[\u3041-\u309f]+|어떻게|언제|어디\S*|왜|무엇\S*|우리\S*)$/;
/** French joins a short word to the next with an apostrophe, as in `l'index`, and Turkish an ending to a name: `Redis'te`. */
const CLITIC = /^(?:[cdjlmnst]|\w*qu)'(?=[a-z]{2})|(?<=\w\w)'(?:[dt][ae](?:n|ki)?|[ny]?[iu]n?|y?l?[ae])$/gi;

export interface QueryWord {
  text: string;
  /** A hit loses nothing by lacking it: it is part of a date, or a pair of characters that may span two words. */
  optional?: boolean;
}

/** Text to look for in tool output, where only substrings can be found. */
export interface Literal {
  /** Its spellings, any of which will do. */
  terms: Term[];
  /** The words of the query that it stands for. */
  words: QueryWord[];
}

export interface Query {
  /** The whole of it, as typed. */
  phrase: Term;
  words: QueryWord[];
  /** One for each piece between spaces. */
  pieces: Literal[];
  /** The whole of it without stray punctuation, and as an identifier in each style. None for one word. */
  respelt: Term[];
  /** One word without the quotes or the question mark that it was typed with. */
  bare: Term | undefined;
  /** It is one name or path, so a hit must have all of its words. */
  isOneName: boolean;
  time: NamedTime | undefined;
  foreignStem: ForeignStemmer;
}

function spellings(words: string[]): Term[] {
  return words.length > MAX_IDENTIFIER_WORDS ? [] : [" ", "_", "", "-"].map((joint) => termFor(words.join(joint)));
}

/** Cuts a run of an unspaced script at its filler, and gives the pairs of characters in each part. */
function unspacedPieces(run: string): Literal[] {
  const segments = [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(run)].map(
    ({ segment }) => segment,
  );
  const isAllFiller = segments.every((segment) => UNSPACED_FILLER.test(segment));
  const parts: string[][] = [[]];
  for (const segment of segments) {
    if (!isAllFiller && UNSPACED_FILLER.test(segment)) parts.push([]);
    else parts.at(-1)?.push(segment);
  }
  return parts
    .filter((part) => part.length > 0)
    .map((part) => ({ terms: [termFor(part.join(""))], words: pairsOf(part) }));
}

function pairsOf(segments: string[]): QueryWord[] {
  const text = segments.join("");
  if (text.length <= 2) return [{ text }];
  // The segmenter cuts a word that it does not know into single characters, so two of those may well be one word.
  const sure = segments.flatMap((segment, at) =>
    segment.length > 1 ? segment : segments[at + 1]?.length === 1 ? segment + segments[at + 1] : [],
  );
  // The end of a Korean word is often a particle.
  const isSure = (pair: string, at: number): boolean =>
    /\p{sc=Hangul}/u.test(pair) ? at === 0 : sure.some((word) => word.includes(pair));
  return Array.from({ length: text.length - 1 }, (_, at) => text.slice(at, at + 2)).map((pair, at) => ({
    text: pair,
    optional: !isSure(pair, at),
  }));
}

function piecesOf(piece: string): Literal[] {
  const words = wordsOf(piece).map((text) => ({ text }));
  const [first] = words;
  if (!first) return [];
  const texts = words.map(({ text }) => text);
  if (first.text === piece.toLowerCase()) {
    const start = /\d/.test(piece) ? piece : commonStart(first.text);
    return [{ terms: [termFor(start.length > 4 ? start : piece)], words }];
  }
  // Nobody respells a name whose parts are only letters and digits, such as `sha256`.
  const isIdentifier = texts.length > 1 && /^[\w-]+$/.test(piece) && /[_-]|.[A-Z]/.test(piece);
  return [{ terms: [termFor(piece), ...(isIdentifier ? spellings(texts) : [])], words }];
}

export async function parseQuery(typed: string): Promise<Query> {
  const text = cleanQuery(typed);
  // One word alone is what is looked for, even if it could name a time.
  const time = /^[\w:.]+$/.test(text) ? undefined : await timeNamedIn(text);
  const trim = (piece: string): string => piece.replace(/^["'`(«「]+|["'`)»」,.;:?!]+$/g, "");
  const plain = fold(text)
    .split(/[\s。、]+/)
    .map(trim)
    .filter(Boolean);
  const pieces = plain
    .flatMap((piece) => piece.split(UNSPACED_RUN))
    .flatMap((piece) => (isUnspaced(piece) ? unspacedPieces(piece) : piecesOf(trim(piece).replace(CLITIC, ""))));
  const ofTime = new Set(time && [...wordsOf(fold(time.text)), "around", "early", "mid", "late"]);
  const words = new Map<string, QueryWord>();
  for (const piece of pieces) {
    piece.words = piece.words.flatMap((word) => {
      if (ofTime.has(word.text) && /^\d|^(?:around|early|mid|late|last|ago)$/.test(word.text) && plain.length > 1)
        return [];
      if (ofTime.has(word.text)) word.optional = true;
      return words.size < MAX_WORDS || words.has(word.text) ? words.getOrInsert(word.text, word) : [];
    });
  }
  const phrase = termFor(text);
  const all = plain.flatMap((piece) => (/^[\w-]+$/.test(piece) ? piece.split(/[-_]+|(?<=[a-z])(?=[A-Z])/) : piece));
  const isOneWord = words.size === 1 && plain.length === 1;
  const respelt = !isOneWord && plain.length > 0 ? [termFor(plain.join(" ")), ...spellings(all)] : [];
  const distinct = new Map(respelt.map((term) => [term.text.toLowerCase(), term]));
  distinct.delete(phrase.text.toLowerCase());
  const hasAccents = /(?![a-zA-Z])[\p{L}\p{M}]/u.test(text);
  const isEnglish = !hasAccents && plain.some((piece) => piece.length > 2 && FILLER.has(piece.toLowerCase()));
  return {
    phrase,
    words: [...words.values()],
    pieces: pieces.filter((piece) => piece.words.some(({ optional }) => !optional)),
    respelt: [...distinct.values()],
    bare: isOneWord && plain[0] !== phrase.text ? termFor(plain[0] as string) : undefined,
    isOneName: plain.length === 1 && !words.keys().some(isUnspaced),
    time,
    foreignStem: foreignStemmer(text, !isEnglish),
  };
}
