import { debug } from "../../platform/log";
import type { Role, Session, Source } from "../../session/model";
import type { Catalog } from "../catalog";
import { sessionsWithKeys } from "../sessions/lookup";
import type { Span } from "./fold";
import { exactMatches, isAnywhere, type Match, textOf } from "./matches";
import { putPromisingFirst } from "./promising";
import { parseQuery, type Query, type QueryWord } from "./query";
import { RankedSearch } from "./ranked";
import { readIndex } from "./read-index";
import { firstMatches } from "./repeats";
import { type Aside, type ScopeOptions, SearchScope } from "./scope";
import { type Correction, combined, type SoughtWord, seekWords, spansOfWords } from "./sought";
import { findSpans, snippetAt, type Term, termFor } from "./terms";

export interface SearchOptions extends ScopeOptions {
  limit?: number;
  /** Gives every session that holds the query as typed, newest first, and no other. */
  exact?: boolean;
  /** The last word may be cut short, as while the user types. */
  unfinished?: boolean;
  /** Cuts short the indexing that precedes the search; `unindexed` then says what was missed. */
  signal?: AbortSignal;
  /** With much to index and a `signal`, this long is spent on finding the transcripts that are best indexed first. */
  scanMs?: number;
}

/** Where in a session a hit is. */
export interface Place {
  /** The id of the subagent's run that it is in. */
  run: string | null;
  /** The turn that it is in, counted in the order written, when that is off the live branch. */
  branch: number | null;
  /** The message's `seq`, and offsets in its text. */
  message: number;
  start: number;
  end: number;
}

export interface Hit {
  session: Session;
  /** An exact match holds the query as typed. */
  match: "exact" | "words";
  /** A higher one is better, on any machine. It is 0 for a hit that was not ranked. */
  score: number;
  /** What the snippet is from. */
  where: Role | "title" | "summary";
  aside: Aside;
  /** A hit in a title or a summary has no place. */
  place: Place | null;
  snippet: string;
  highlights: Span[];
}

/** A session that the judge picked. */
export interface JudgedHit extends Omit<Hit, "match"> {
  match: "judge";
  why: string;
}

export interface SearchResult {
  hits: Hit[];
  /** The limit was reached, so there may be more. */
  limited: boolean;
  /** Sessions that were not searched as they now stand. */
  unindexed: number;
  /** The words that nobody wrote, and what was searched for in their place. */
  corrections: Correction[];
}

/** A word that is in tool output is no typo. Among other words, it is not worth a long hunt. */
const MAX_COPIES_FOR_TYPO = 24;

/** Does ahead of a search the work that no query changes. */
export async function prepareSearch(catalog: Catalog, signal: AbortSignal): Promise<void> {
  await readIndex(catalog, { signal }, () => () => catalog.index.words.census());
}

function isInToolOutput(scope: SearchScope, query: Query, word: QueryWord): boolean {
  const isAlone = query.pieces.length === 1;
  const term = isAlone ? query.phrase : query.pieces.find(({ words }) => words.includes(word))?.terms[0];
  return term !== undefined && isAnywhere(scope, term, isAlone ? undefined : MAX_COPIES_FOR_TYPO);
}

/** What a query of one word, or of filler alone, was meant as. The ranking of any other has looked for its spellings. */
function otherSpellings({ respelt, bare }: Query, sought: SoughtWord[]): Term[] {
  if (sought.length === 0) return respelt;
  const correction = sought.length === 1 && respelt.length === 0 && sought[0]?.correction;
  if (correction) return [termFor(correction)];
  return bare ? [bare] : [];
}

function hitOf(match: Match, query: Query, sought: SoughtWord[]): Omit<Hit, "session"> {
  const { kind, evidence, own, row, span } = match;
  const snippet = snippetAt(textOf(evidence), span[0]);
  const literals =
    kind === "exact" ? [query.phrase] : [...query.respelt, ...query.pieces.flatMap(({ terms }) => terms)];
  const words = kind === "exact" ? [] : spansOfWords(snippet, sought);
  const highlights = words.length > 0 ? words : findSpans(snippet, literals);
  const shown = { match: kind, score: Number(match.score.toFixed(4)), snippet, highlights };
  if (!("message" in evidence)) return { ...shown, where: evidence.role, aside: null, place: null };
  const { message, aside } = evidence;
  const [run, branch] = [own === row ? null : own.id, aside === "branch" ? message.turn : null];
  return {
    ...shown,
    where: message.role,
    aside,
    place: { run, branch, message: message.seq, start: span[0], end: span[1] },
  };
}

/** Finds the sessions that a query is about, best first. Every session that holds it as typed is among them. */
export async function search(catalog: Catalog, text: string, options: SearchOptions = {}): Promise<SearchResult> {
  const { limit = Number.POSITIVE_INFINITY, signal, exact = false, unfinished, hidden = false } = options;
  const query = await parseQuery(text);
  const reorder = options.scanMs
    ? (stale: Source[]) => putPromisingFirst(stale, query, options.scanMs as number)
    : undefined;
  const { result, unindexed } = await readIndex(catalog, { signal, reorder }, () => {
    const scope = new SearchScope(catalog, options);
    const vocabulary = combined(catalog.index.words, scope.labels.kept);
    const isElsewhere = (word: QueryWord): boolean => isInToolOutput(scope, query, word);
    const { sought, corrections } = seekWords(exact ? { ...query, words: [] } : query, vocabulary, {
      unfinished,
      isElsewhere,
    });
    const ranked = sought.length > 0 ? new RankedSearch(scope, query, sought) : undefined;
    function* matches(): Generator<Match> {
      if (ranked) yield* ranked.matches();
      yield* exactMatches(scope, query.phrase);
      for (const term of exact ? [] : otherSpellings(query, sought))
        for (const match of exactMatches(scope, term)) yield { ...match, kind: "words" };
    }
    // Only from here on may the scope be asked which sessions are listed.
    return () => {
      const found = firstMatches(scope, matches(), limit, exact || hidden);
      debug("search", { hits: found.length, blocksRead: scope.blocksRead });
      return { found: new Map(found.map((match) => [match.row.key, hitOf(match, query, sought)])), corrections };
    };
  });
  const { found = new Map<string, Omit<Hit, "session">>(), corrections = [] } = result ?? {};
  const sessions = await sessionsWithKeys(catalog, found.keys());
  const hits = [...found].flatMap(([key, hit]) =>
    sessions.has(key) ? { session: sessions.get(key) as Session, ...hit } : [],
  );
  return { hits, limited: found.size >= limit, unindexed, corrections };
}
