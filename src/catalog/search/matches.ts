// What a search finds, before it is made into a hit, and the sessions that hold a query as typed.

import { DIALOGUE, TOOLS } from "../archive/blocks";
import { newestFirst } from "../sessions/listing";
import type { Span } from "./fold";
import type { Label } from "./labels";
import type { Listed, Passage, SearchScope } from "./scope";
import { findSpans, type Term } from "./terms";

const NEWEST_ROWS = 128;

export type Evidence = Passage | Label;

export interface Match extends Listed {
  kind: "exact" | "words";
  /** It is comparable between machines, and is 0 for a match that was not ranked. */
  score: number;
  evidence: Evidence;
  /** What matched, as offsets in the evidence's text. */
  span: Span;
}

export function textOf(evidence: Evidence): string {
  return "message" in evidence ? evidence.message.text : evidence.text;
}

export function spanOf(evidence: Evidence, term: Term): Span {
  return findSpans(textOf(evidence), [term], 1)[0] ?? [0, 0];
}

export function isAside(evidence: Evidence | undefined): boolean {
  return evidence !== undefined && "aside" in evidence && evidence.aside !== null;
}

/** The best place in which a copy holds a term: its dialogue, its label, its tool traffic, and last what is aside. */
export function placeOf(scope: SearchScope, term: Term, copy: number): Evidence | undefined {
  const said = scope.find(term, copy, [DIALOGUE]);
  if (said && !said.aside) return said;
  const other = scope.labels.holding(term, copy) ?? scope.find(term, copy, [TOOLS]);
  return other && !isAside(other) ? other : (said ?? other);
}

/** For each session, newest first, those of some copies that are listed as it. Its own copy comes before its subagents'. */
function* bySession(scope: SearchScope, copies: number[]): Generator<Listed[]> {
  const { table } = scope.catalog;
  let until = Number.POSITIVE_INFINITY;
  function* from(since: number, some: number[]): Generator<Listed[]> {
    const listed = [...scope.listed(some).values()].filter(({ row }) => row.updated >= since && row.updated < until);
    listed.sort((a, b) =>
      a.row.key === b.row.key ? Number(a.own !== a.row) - Number(b.own !== b.row) : newestFirst(a.row, b.row),
    );
    yield* Map.groupBy(listed, ({ row }) => row.key).values();
    until = since;
  }
  // A term that many sessions hold fills a list from the newest few, which spares reading the rows of the rest.
  let runs: number[] | undefined;
  for (let count = NEWEST_ROWS; count < copies.length / 2; count *= 4) {
    const newest = table.newestCopies(count);
    runs ??= table.copiesOfRuns();
    const near = new Set([...newest.copies, ...runs]);
    yield* from(
      newest.since,
      copies.filter((copy) => near.has(copy)),
    );
  }
  yield* from(Number.NEGATIVE_INFINITY, copies);
}

/** Every session that holds a term, newest first, apart from those that are listed already. Each is checked as it is asked for. */
export function* exactMatches(scope: SearchScope, term: Term): Generator<Match> {
  for (const copies of bySession(scope, [
    ...new Set([...scope.likelyCopies(term), ...scope.labels.candidates(term)]),
  ])) {
    if (copies.some(({ row }) => scope.listedKeys.has(row.key))) continue;
    let found: Match | undefined;
    for (const one of copies) {
      const evidence = placeOf(scope, term, one.own.copy);
      if (evidence && !(found && isAside(evidence)))
        found = { ...one, kind: "exact", score: 0, evidence, span: spanOf(evidence, term) };
      if (found && !isAside(found.evidence)) break;
    }
    if (found) yield found;
  }
}

/** Whether any session holds a term. It gives up after checking so many. */
export function isAnywhere(scope: SearchScope, term: Term, copies = Number.POSITIVE_INFINITY): boolean {
  const isIn = (copy: number): boolean => placeOf(scope, term, copy) !== undefined;
  return scope.likelyCopies(term).take(copies).some(isIn) || scope.labels.candidates(term).values().some(isIn);
}
