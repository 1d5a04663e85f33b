import { UsageError } from "../../platform/errors";
import { cut } from "../../session/text";

export const MAX_QUERY_CHARS = 2000;
/** Each word costs a pass over the index. A longer query is a pasted passage, which is looked for whole. */
const MAX_WORDS = 12;

/** One thing to look for, as plain text in any case. */
export interface Term {
  text: string;
  /** Up to three Latin letters match only as a word: `cra` does not find `crash`. */
  wholeWord: boolean;
  pattern: RegExp;
}

export interface Query {
  phrase: Term;
  /** The words that a word match must all have; none for a query of one word. */
  words: Term[];
}

const WORD_CHARACTER = "[A-Za-z0-9À-ÖØ-öø-ɏ]";
const FILLER = new Set(
  `a an and are at be by did do does for from how i in is it my of on or our that the this to was we what when where
   which why with`.split(/\s+/),
);

export function termFor(text: string): Term {
  const wholeWord = /^[a-z]{1,3}$/i.test(text);
  const literal = RegExp.escape(text);
  return {
    text,
    wholeWord,
    pattern: new RegExp(wholeWord ? `(?<!${WORD_CHARACTER})${literal}(?!${WORD_CHARACTER})` : literal, "i"),
  };
}

export function parseQuery(typed: string): Query {
  const text = typed.trim().replace(/\r\n?/g, "\n").replaceAll("\0", "");
  if (!text) throw new UsageError("there is nothing to search for", 'give some text, as in cw search "token bucket"');
  if (text.length > MAX_QUERY_CHARS) {
    throw new UsageError(
      `the query has ${text.length} characters, and the limit is ${MAX_QUERY_CHARS}`,
      "search for a part of it",
    );
  }
  const pieces = text.split(/[\s，。、；？！]+/).map((word) => word.replace(/^["'(“]+|["')”,.;:?!]+$/g, ""));
  const distinct = [...new Map(pieces.filter(Boolean).map((word) => [word.toLowerCase(), word])).values()];
  const telling = distinct.filter((word) => !FILLER.has(word.toLowerCase()));
  const words = distinct.length > 1 && telling.length <= MAX_WORDS ? telling : [];
  return { phrase: termFor(text), words: words.map(termFor) };
}

export type Span = [start: number, end: number];

/** Where the terms occur in a short text, in order and not overlapping. */
export function findSpans(text: string, terms: Term[]): Span[] {
  const pattern = new RegExp(terms.map((term) => term.pattern.source).join("|"), "gi");
  return [...text.matchAll(pattern)].map((match) => [match.index, match.index + match[0].length]);
}

const SNIPPET_CHARS = 200;
const SNIPPET_LEAD = 30;

/** One line around the first occurrence of `term`. */
export function snippetOf(text: string, term: Term): string {
  const at = Math.max(0, text.search(term.pattern));
  const before = text.slice(Math.max(0, at - SNIPPET_LEAD), at);
  // Start at a word where there is one to start at.
  const lead = at > SNIPPET_LEAD ? `…${before.replace(/^\S{0,12}\s+|^[\udc00-\udfff]/, "")}` : before;
  const line = (lead + text.slice(at, at + SNIPPET_CHARS * 4)).replace(/\s+/g, " ").trim();
  return line.length > SNIPPET_CHARS ? `${cut(line, SNIPPET_CHARS - 1)}…` : line;
}
