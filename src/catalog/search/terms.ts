// Looking for a piece of plain text, and quoting what surrounds it.

import { UsageError } from "../../platform/errors";
import type { Message } from "../../session/model";
import { cut } from "../../session/text";
import { isSearchable } from "./fields";
import { fold, type Span, spansInOriginal } from "./fold";
import { wordsOf } from "./words";

export const MAX_QUERY_CHARS = 2000;
const SNIPPET_CHARS = 200;
const SNIPPET_LEAD = 30;
const LONG_LINE = 400;
const WORD_CHARACTER = "[a-z0-9ß-öø-ɏ]";

/** Something to look for. Its pattern is for folded text. */
export interface Pattern {
  pattern: RegExp;
}

/** Plain text to look for, in any case. */
export interface Term extends Pattern {
  /** The text is folded. */
  text: string;
  /** Up to three Latin letters match only as a word: `cra` does not find `crash`. */
  wholeWord: boolean;
}

export function termFor(typed: string): Term {
  const text = fold(typed) || typed;
  const wholeWord = /^[a-z]{1,3}$/i.test(text);
  const literal = RegExp.escape(text);
  const pattern = new RegExp(wholeWord ? `(?<!${WORD_CHARACTER})${literal}(?!${WORD_CHARACTER})` : literal, "i");
  return { text, wholeWord, pattern };
}

/** Gives a query as it is searched for, or refuses it. */
export function cleanQuery(typed: string): string {
  const text = typed.trim().replace(/\r\n?/g, "\n").replaceAll("\0", "");
  if (!text) throw new UsageError("there is nothing to search for", 'give some text, as in cw search "token bucket"');
  if (text.length <= MAX_QUERY_CHARS) return text;
  throw new UsageError(
    `the query has ${text.length} characters, and the limit is ${MAX_QUERY_CHARS}`,
    "search for a part of it",
  );
}

/** The term for a whole query, as typed. */
export function phraseOf(typed: string): Term {
  return termFor(cleanQuery(typed));
}

/** A term for each telling word of a query, as typed. */
export function wordTermsOf(typed: string): Term[] {
  return wordsOf(fold(typed)).map(termFor);
}

export function holds(text: string, { pattern }: Pattern): boolean {
  return pattern.test(fold(text));
}

/** Where some terms occur in a text, in order and not overlapping. */
export function findSpans(text: string, terms: Pattern[], limit = Number.POSITIVE_INFINITY): Span[] {
  if (terms.length === 0) return [];
  const pattern = new RegExp(terms.map((term) => term.pattern.source).join("|"), "gi");
  return spansInOriginal(text, (folded) =>
    [...folded.matchAll(pattern).take(limit)].map((match) => [match.index, match.index + match[0].length]),
  );
}

/** One line of a text, from a little before an offset. */
export function snippetAt(text: string, at: number): string {
  const before = text.slice(Math.max(0, at - SNIPPET_LEAD), at);
  // Start at a word where there is one to start at.
  const lead = at > SNIPPET_LEAD ? `…${before.replace(/^\S{0,12}\s+|^[\udc00-\udfff]/, "")}` : before;
  const line = (lead + text.slice(at, at + SNIPPET_CHARS * 4)).replace(/\s+/g, " ").trim();
  return line.length > SNIPPET_CHARS ? `${cut(line, SNIPPET_CHARS - 1)}…` : line;
}

/** The lines of a text that hold the term, each with the line before and after it. */
function matchingLines(text: string, term: Pattern): string {
  const around = (whole: string): string => snippetAt(whole, findSpans(whole, [term], 1)[0]?.[0] ?? 0);
  const lines = text.split("\n");
  const hits = lines.map((line) => holds(line, term));
  // A term with a line break in it is on no single line.
  if (!hits.includes(true)) return around(text);
  const shown: string[] = [];
  for (const [at, line] of lines.entries()) {
    if (hits[at - 1] || hits[at] || hits[at + 1]) shown.push(line.length > LONG_LINE ? around(line) : line);
    else if (shown.at(-1) !== "…") shown.push("…");
  }
  return shown.join("\n");
}

/** The messages that search would find a term in, cut to the lines around it unless `whole`. */
export function* grepMessages(messages: Iterable<Message>, term: Pattern, whole = false): Generator<Message> {
  for (const message of messages) {
    if (!isSearchable(message) || !holds(message.text, term)) continue;
    yield whole ? message : { ...message, text: matchingLines(message.text, term) };
  }
}
