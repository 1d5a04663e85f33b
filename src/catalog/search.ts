import { debug } from "../platform/log";
import type { Role, Session } from "../session/model";
import type { ArchiveRow } from "./archive";
import { DIALOGUE, TOOLS } from "./blocks";
import type { Catalog } from "./catalog";
import { withTitles } from "./lineage";
import { newestFirst } from "./listing";
import { findSpans, parseQuery, type Query, type Span, snippetOf, type Term } from "./query";
import { type Indexed, withIndex } from "./refresh";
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
  where: Role | "title";
  snippet: string;
  highlights: Span[];
}

export interface SearchResult {
  hits: Hit[];
  /** The limit was reached, so there may be more. */
  limited: boolean;
  /** Sessions that were not searched as they now stand. */
  unindexed: number;
}

interface Evidence {
  role: Role | "title";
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
      const title = lane === DIALOGUE && titled.has(row) ? { role: "title" as const, text: row.title } : undefined;
      const session = (title || blocks?.length) && !hits.has(row) && scope.session(row);
      const evidence = session && (scope.find(blocks, [phrase]) ?? title);
      if (evidence) hits.set(row, toHit(session, "exact", evidence, [phrase]));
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

function scoreWords(
  scope: SearchScope,
  row: ArchiveRow,
  words: Word[],
): { score: number; evidence: Evidence } | undefined {
  const title: Evidence = { role: "title", text: row.title };
  if (words.every((word) => word.titled.has(row))) return { score: words.length + 2, evidence: title };
  const terms = words.map((word) => word.term);
  const together = scope.find(sharedBlocks(row, words), terms);
  if (together) return { score: words.length + 1, evidence: together };
  let score = 0;
  let evidence: Evidence | undefined;
  for (const { term, candidates, titled } of words) {
    const spoken = scope.find(candidates.get(row)?.[DIALOGUE], [term]) ?? (titled.has(row) ? title : undefined);
    const found = spoken ?? scope.find(candidates.get(row)?.[TOOLS], [term]);
    if (!found) return undefined;
    if (!evidence || (spoken && score === 0)) evidence = found;
    if (spoken) score++;
  }
  return evidence && { score, evidence };
}

/** Sessions that have every word. They are checked in order of their best possible score until the top is settled. */
function wordHits(scope: SearchScope, terms: Term[], limit: number, exact: Map<ArchiveRow, Hit>): Hit[] {
  const words = terms.map((term) => ({ term, candidates: scope.candidates(term), titled: scope.titled(term) }));
  // The rarest word goes first, to rule a session out soonest.
  const [rarest] = words.sort((a, b) => a.candidates.size - b.candidates.size);
  if (!rarest) return [];
  type Ranked = { row: ArchiveRow; score: number };
  const byRank = (a: Ranked, b: Ranked): number => b.score - a.score || newestFirst(a.row, b.row);
  const prospects = [...new Set([...rarest.candidates.keys(), ...rarest.titled])]
    .filter((row) => !exact.has(row) && words.every((word) => word.candidates.has(row) || word.titled.has(row)))
    .map((row) => ({ row, score: bestPossibleScore(row, words) }))
    .sort(byRank);

  const ranked: (Ranked & { hit: Hit })[] = [];
  for (const prospect of prospects) {
    const last = ranked.length >= limit ? ranked.sort(byRank)[limit - 1] : undefined;
    if (last && byRank(last, prospect) < 0) break;
    const session = scope.session(prospect.row);
    const scored = session && scoreWords(scope, prospect.row, words);
    if (scored)
      ranked.push({ row: prospect.row, score: scored.score, hit: toHit(session, "words", scored.evidence, terms) });
  }
  return ranked
    .sort(byRank)
    .slice(0, limit)
    .map(({ hit }) => hit);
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
  const sessions = await withTitles(
    catalog,
    result.hits.map((hit) => hit.session),
  );
  return { ...result, hits: result.hits.map((hit, at) => ({ ...hit, session: sessions[at] as Session })) };
}
