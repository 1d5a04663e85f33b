import { debug } from "../../platform/log";
import type { Role, Session } from "../../session/model";
import { DIALOGUE, TOOLS } from "../archive/blocks";
import type { Catalog } from "../catalog";
import { explainArchiveError, isArchiveDamage } from "../database";
import type { Filter } from "../sessions/filter";
import { newestFirst } from "../sessions/listing";
import { sessionsWithKeys } from "../sessions/lookup";
import type { SessionRow } from "../sessions/table";
import { findSpans, parseQuery, type Query, type Span, snippetOf, type Term } from "./query";
import { type Candidate, type Candidates, type Label, SearchScope } from "./search-scope";

export interface SearchOptions extends Filter {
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

type Found = Omit<Hit, "session"> & { key: string };

function toHit({ key }: SessionRow, match: Hit["match"], { role, text }: Evidence, terms: Term[]): Found {
  const position = (term: Term): number => text.search(term.pattern) >>> 0;
  const snippet = snippetOf(text, terms.toSorted((a, b) => position(a) - position(b))[0] as Term);
  return { key, match, where: role, snippet, highlights: findSpans(snippet, terms) };
}

/** Dialogue and titles first, then tool traffic, each newest first: the order in which hits rank. */
function exactHits(scope: SearchScope, phrase: Term, limit: number): Map<SessionRow, Found> {
  const candidates = scope.candidates(phrase);
  const titled = scope.titled(phrase);
  const rows = [...new Set([...candidates.keys(), ...titled.keys()])].sort(newestFirst);
  const hits = new Map<SessionRow, Found>();
  for (const lane of [DIALOGUE, TOOLS] as const) {
    for (const row of rows) {
      if (hits.size >= limit) return hits;
      const blocks = candidates.get(row)?.[lane];
      const title = lane === DIALOGUE ? titled.get(row) : undefined;
      if (!(title || blocks?.length) || hits.has(row)) continue;
      const evidence = scope.find(blocks, [phrase]) ?? title;
      if (evidence) hits.set(row, toHit(row, "exact", evidence, [phrase]));
    }
  }
  return hits;
}

interface Word {
  term: Term;
  candidates: Candidates;
  titled: Map<SessionRow, Label>;
}

/** The dialogue blocks of a row that may hold every word. */
function sharedBlocks(row: SessionRow, words: Word[]): Candidate[] {
  const [first = [], ...others] = words.map((word) => word.candidates.get(row)?.[DIALOGUE] ?? []);
  const sets = others.map((blocks) => new Set(blocks.map(({ block }) => block)));
  return first.filter(({ block }) => sets.every((set) => set.has(block)));
}

// A word match scores one for each word that is in the dialogue or title, one more if a single message has them all,
// and two more if the title has.
function bestPossibleScore(row: SessionRow, words: Word[]): number {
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
function scoreDialogue(scope: SearchScope, row: SessionRow, words: Word[], tier: number): Scored | undefined {
  if (tier === words.length + 2) return { evidence: words[0]?.titled.get(row), unspoken: [] };
  if (tier === words.length + 1) {
    const together = scope.find(
      sharedBlocks(row, words),
      words.map((word) => word.term),
    );
    return together && { evidence: together, unspoken: [] };
  }
  const scored: Scored = { unspoken: [] };
  for (const word of words) {
    const found = scope.find(word.candidates.get(row)?.[DIALOGUE], [word.term]) ?? word.titled.get(row);
    scored.evidence ??= found;
    if (!found && words.length - scored.unspoken.push(word) < tier) return undefined;
  }
  return scored;
}

/** Evidence for a word match, if tool traffic has the words that the dialogue lacks. */
function confirmWords(scope: SearchScope, row: SessionRow, scored: Scored): Evidence | undefined {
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
function wordHits(scope: SearchScope, terms: Term[], limit: number, exact: Map<SessionRow, Found>): Found[] {
  const words = terms.map((term) => ({ term, candidates: scope.candidates(term), titled: scope.titled(term) }));
  // The rarest word goes first, to rule a session out soonest.
  const [rarest] = words.sort((a, b) => a.candidates.size - b.candidates.size);
  if (!rarest) return [];
  const tiers = Array.from({ length: words.length + 3 }, (): SessionRow[] => []);
  for (const row of new Set([...rarest.candidates.keys(), ...rarest.titled.keys()])) {
    const possible = !exact.has(row) && words.every((word) => word.candidates.has(row) || word.titled.has(row));
    if (possible) tiers[bestPossibleScore(row, words)]?.push(row);
  }

  const hits: Found[] = [];
  for (let tier = tiers.pop(); tier; tier = tiers.pop()) {
    for (const row of tier.sort(newestFirst)) {
      if (hits.length >= limit) return hits;
      const scored = scoreDialogue(scope, row, words, tiers.length);
      if (!scored) tiers.at(-1)?.push(row);
      const evidence = scored && confirmWords(scope, row, scored);
      if (evidence) hits.push(toHit(row, "words", evidence, terms));
    }
  }
  return hits;
}

/**
 * Reads the index and the archive as they were at one moment, after bringing both up to date. Another cw commits to the
 * index just after the archive, so a moment at which the index is behind is tried again, unless time has run out.
 */
async function readIndex<Result>(
  catalog: Catalog,
  signal: AbortSignal | undefined,
  read: () => Result,
): Promise<{ result?: Result; unindexed: number }> {
  for (let damage: unknown; ; ) {
    const { remaining } = await catalog.refresh({ signal, damage });
    const { index, archive } = catalog;
    try {
      const outcome = index.snapshot(() =>
        catalog.snapshot(() => {
          const signedTo = index.signedTo(archive);
          if (signedTo === archive.state().lastBlock) return { result: read(), unindexed: remaining };
          if (!signal?.aborted) return undefined;
          const unsigned = new Set(archive.blocksAfter(signedTo).map(({ copy }) => copy));
          return { result: signedTo < 0 ? undefined : read(), unindexed: remaining + unsigned.size };
        }),
      );
      if (outcome) return outcome;
    } catch (error) {
      if (damage || !isArchiveDamage(error)) throw explainArchiveError(catalog.host, error);
      damage = error;
    }
  }
}

/** Finds exact matches and, after them, word matches. The index only narrows: every hit is confirmed in the text. */
export async function search(
  catalog: Catalog,
  text: string | Query,
  options: SearchOptions = {},
): Promise<SearchResult> {
  const { limit = Number.POSITIVE_INFINITY, signal } = options;
  const query = typeof text === "string" ? parseQuery(text) : text;
  const { result: found = [], unindexed } = await readIndex(catalog, signal, () => {
    const scope = new SearchScope(catalog, options);
    const exact = exactHits(scope, query.phrase, limit);
    const loose = exact.size < limit ? wordHits(scope, query.words, limit - exact.size, exact) : [];
    debug("search", { hits: exact.size + loose.length, blocksRead: scope.blocksRead });
    return [...exact.values(), ...loose];
  });
  const sessions = await sessionsWithKeys(
    catalog,
    found.map(({ key }) => key),
  );
  const hits = found.flatMap(({ key, ...hit }) =>
    sessions.has(key) ? { session: sessions.get(key) as Session, ...hit } : [],
  );
  return { hits, limited: found.length >= limit, unindexed };
}
