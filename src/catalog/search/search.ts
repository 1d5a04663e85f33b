import { debug } from "../../platform/log";
import type { Role, Session } from "../../session/model";
import type { ArchiveRow } from "../archive/archive";
import { DIALOGUE, TOOLS } from "../archive/blocks";
import { type Indexed, withIndex } from "../archive/refresh";
import type { Catalog } from "../catalog";
import { withTitledSessions } from "../sessions/lineage";
import { newestFirst } from "../sessions/listing";
import { findSpans, parseQuery, type Query, type Span, snippetOf, type Term } from "./query";
import { type Candidate, type Candidates, type ScopeOptions, SearchScope } from "./search-scope";

export interface SearchOptions extends ScopeOptions {
  limit?: number;
  /** Cuts short the indexing that precedes the search; `unindexed` then says what was missed. */
  signal?: AbortSignal;
}

export interface Hit {
  session: Session;
  match: "exact" | "words";
  /** Where the snippet is from. */
  where: Role | "title" | "summary";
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
}

interface Evidence {
  role: Hit["where"];
  text: string;
}

function toHit(session: Session, match: Hit["match"], { role, text }: Evidence, terms: Term[]): Hit {
  const position = (term: Term): number => text.search(term.pattern) >>> 0;
  const snippet = snippetOf(text, terms.toSorted((a, b) => position(a) - position(b))[0] as Term);
  return { session, match, where: role, snippet, highlights: findSpans(snippet, terms) };
}

/** Dialogue and titles first, then tool traffic, each newest first: the order in which hits rank. */
function exactHits(scope: SearchScope, phrase: Term, limit: number): Map<ArchiveRow, Hit> {
  const candidates = scope.candidates(phrase);
  const titled = scope.titled(phrase);
  const rows = [...new Set([...candidates.keys(), ...titled])].sort(newestFirst);
  const hits = new Map<ArchiveRow, Hit>();
  for (const lane of [DIALOGUE, TOOLS] as const) {
    for (const row of rows) {
      if (hits.size >= limit) return hits;
      const blocks = candidates.get(row)?.[lane];
      const title = lane === DIALOGUE && titled.has(row) ? scope.label(row, phrase) : undefined;
      if (!(title || blocks?.length) || hits.has(row) || scope.filtersOut(row)) continue;
      const evidence = scope.find(blocks, [phrase]) ?? title;
      const session = evidence && scope.session(row);
      if (session) hits.set(row, toHit(session, "exact", evidence, [phrase]));
    }
  }
  return hits;
}

interface Word {
  term: Term;
  candidates: Candidates;
  titled: Set<ArchiveRow>;
}

/** The dialogue blocks of a row that may hold every word. */
function sharedBlocks(row: ArchiveRow, words: Word[]): Candidate[] {
  const [first = [], ...others] = words.map((word) => word.candidates.get(row)?.[DIALOGUE] ?? []);
  const sets = others.map((blocks) => new Set(blocks.map(({ block }) => block)));
  return first.filter(({ block }) => sets.every((set) => set.has(block)));
}

// A word match scores one for each word that is in the dialogue or title, one more if a single message has them all,
// and two more if the title has.
function bestPossibleScore(row: ArchiveRow, words: Word[]): number {
  if (words.every((word) => word.titled.has(row))) return words.length + 2;
  const spoken = words.filter((word) => word.titled.has(row) || word.candidates.get(row)?.[DIALOGUE].length).length;
  return spoken + Number(spoken === words.length && sharedBlocks(row, words).length > 0);
}

interface Scored {
  evidence?: Evidence;
  /** The words that are in neither dialogue nor title, and so must be in tool traffic. */
  unspoken: Word[];
}

/** Undefined as soon as it is clear that the row's dialogue does not reach `tier`. */
function scoreDialogue(scope: SearchScope, row: ArchiveRow, words: Word[], tier: number): Scored | undefined {
  const title: Evidence = { role: "title", text: row.title };
  if (tier === words.length + 2) return { evidence: title, unspoken: [] };
  if (tier === words.length + 1) {
    const together = scope.find(
      sharedBlocks(row, words),
      words.map((word) => word.term),
    );
    return together && { evidence: together, unspoken: [] };
  }
  const scored: Scored = { unspoken: [] };
  for (const word of words) {
    const found =
      scope.find(word.candidates.get(row)?.[DIALOGUE], [word.term]) ?? (word.titled.has(row) ? title : undefined);
    scored.evidence ??= found;
    if (!found && words.length - scored.unspoken.push(word) < tier) return undefined;
  }
  return scored;
}

/** Evidence for a word match, if tool traffic has the words that the dialogue lacks. */
function confirmWords(scope: SearchScope, row: ArchiveRow, scored: Scored): Evidence | undefined {
  let { evidence } = scored;
  for (const { term, candidates } of scored.unspoken) {
    const found = scope.find(candidates.get(row)?.[TOOLS], [term]);
    if (!found) return undefined;
    evidence ??= found;
  }
  return evidence;
}

/**
 * Sessions that have every word, best score first and then newest first. Each starts in the tier that the index allows
 * it and drops if its dialogue says otherwise, so tool traffic, the costly part, is read only for a row about to be listed.
 */
function wordHits(scope: SearchScope, terms: Term[], limit: number, exact: Map<ArchiveRow, Hit>): Hit[] {
  const words = terms.map((term) => ({ term, candidates: scope.candidates(term), titled: scope.titled(term) }));
  // The rarest word goes first, to rule a session out soonest.
  const [rarest] = words.sort((a, b) => a.candidates.size - b.candidates.size);
  if (!rarest) return [];
  const tiers = Array.from({ length: words.length + 3 }, (): ArchiveRow[] => []);
  for (const row of new Set([...rarest.candidates.keys(), ...rarest.titled])) {
    const possible = !exact.has(row) && words.every((word) => word.candidates.has(row) || word.titled.has(row));
    if (possible) tiers[bestPossibleScore(row, words)]?.push(row);
  }

  const hits: Hit[] = [];
  for (let tier = tiers.pop(); tier; tier = tiers.pop()) {
    for (const row of tier.sort(newestFirst)) {
      if (hits.length >= limit) return hits;
      if (scope.filtersOut(row)) continue;
      const scored = scoreDialogue(scope, row, words, tiers.length);
      if (!scored) tiers.at(-1)?.push(row);
      const evidence = scored && confirmWords(scope, row, scored);
      const session = evidence && scope.session(row);
      if (session) hits.push(toHit(session, "words", evidence, terms));
    }
  }
  return hits;
}

/** Searches what is indexed. The index only narrows: every hit is confirmed in the archive's text. */
export function searchIndexed(catalog: Catalog, indexed: Indexed, query: Query, options: SearchOptions): SearchResult {
  const { limit = Number.POSITIVE_INFINITY } = options;
  const scope = new SearchScope(catalog, indexed, options);
  const exact = exactHits(scope, query.phrase, limit);
  const hits = [
    ...exact.values(),
    ...(exact.size < limit ? wordHits(scope, query.words, limit - exact.size, exact) : []),
  ];
  debug("search", { hits: hits.length, blocksRead: scope.blocksRead });
  return { hits, limited: hits.length >= limit, unindexed: indexed.remaining };
}

/** Brings the index up to date, then finds exact matches and, after them, word matches. */
export async function search(catalog: Catalog, text: string, options: SearchOptions = {}): Promise<SearchResult> {
  const query = parseQuery(text);
  const result = await withIndex(catalog, { signal: options.signal }, (indexed) =>
    searchIndexed(catalog, indexed, query, options),
  );
  return { ...result, hits: await withTitledSessions(catalog, result.hits) };
}
