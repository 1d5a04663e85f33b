// What a search finds, before it is made into a hit, and the sessions that hold a query as typed.

import { DIALOGUE, TOOLS } from "../archive/blocks";
import { newestFirst } from "../sessions/listing";
import type { Span } from "./fold";
import type { Label } from "./labels";
import type { Listed, Passage, SearchScope } from "./scope";
import { findSpans, type Term } from "./terms";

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

/** Every session that holds a term, newest first, apart from those that are listed already. Each is checked as it is asked for. */
export function* exactMatches(scope: SearchScope, term: Term): Generator<Match> {
  const listed = [...scope.listed([...new Set([...scope.likelyCopies(term), ...scope.labels.candidates(term)])])];
  // A session's own copy comes before its subagents'.
  listed.sort(([, a], [, b]) =>
    a.row.key === b.row.key ? Number(a.own !== a.row) - Number(b.own !== b.row) : newestFirst(a.row, b.row),
  );
  for (const [key, copies] of Map.groupBy(listed, ([, { row }]) => row.key)) {
    let found: Match | undefined;
    for (const [copy, one] of scope.listedKeys.has(key) ? [] : copies) {
      const evidence = placeOf(scope, term, copy);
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
