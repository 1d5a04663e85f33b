// Forks and threads repeat what other sessions said, and would fill a list with copies of one hit.
import { originalsFirst } from "../archive/copies";
import type { Catalog } from "../catalog";
import { Threads } from "../sessions/threads";
import { type Match, placeOf, spanOf, textOf } from "./matches";
import type { SearchScope } from "./scope";
import { termFor } from "./terms";

/** This much text from the start of a match tells whether another session carries the same message. */
const TELLING_CHARS = 80;

/** Whether two matches are one message, which a fork has inherited. */
function isInherited(catalog: Catalog, a: Match, b: Match): boolean {
  if (!("message" in a.evidence && "message" in b.evidence) || textOf(a.evidence) !== textOf(b.evidence)) return false;
  const [first, second] = [
    catalog.archive.copy(a.evidence.copy).overview,
    catalog.archive.copy(b.evidence.copy).overview,
  ];
  const [ofFirst, ofSecond] = [first, second].map(({ origin }) => (origin?.kind === "fork" ? origin.id : undefined));
  if (ofFirst === b.own.id || ofSecond === a.own.id || (ofFirst !== undefined && ofFirst === ofSecond)) return true;
  // Some forks do not say that they are, and those keep the times of what they copy, as a migrated session does.
  const { time } = a.evidence.message;
  return (
    a.own.tool === b.own.tool &&
    !catalog.copyLinks.some(({ id }) => id === a.own.id || id === b.own.id) &&
    first.firstPrompt === second.firstPrompt &&
    time > 0 &&
    time === b.evidence.message.time
  );
}

/** The same match in the latest session of its thread that carries it. What no handoff carried stays where it is. */
function inLatestSession(scope: SearchScope, threads: Threads, match: Match): Match {
  const [start, end] = match.span;
  const telling = textOf(match.evidence).slice(start, Math.max(end, start + TELLING_CHARS));
  if (!telling.trim()) return match;
  const term = termFor(telling);
  for (const { key } of threads.members(match.row).toReversed()) {
    if (key === match.row.key) break;
    const copy = scope.catalog.table.row(key)?.copy;
    const listed = copy && scope.listed([copy]).get(copy);
    const evidence = listed && placeOf(scope, term, copy);
    if (!evidence) continue;
    const [at] = spanOf(evidence, term);
    return { ...match, ...listed, evidence, span: [at, at + end - start] };
  }
  return match;
}

/**
 * The first matches of a list, one for each session. Unless repeats are kept, a fork gives way to the session in which its
 * match began, and a table has one match for each thread.
 */
export function firstMatches(
  scope: SearchScope,
  matches: Iterable<Match>,
  limit: number,
  keepsRepeats: boolean,
): Match[] {
  const { catalog, listedKeys } = scope;
  const [kept, order] = [[] as Match[], originalsFirst(catalog)];
  const threads = scope.options.forTable && !keepsRepeats ? new Threads(catalog) : undefined;
  const byText = new Map<string, number[]>();
  for (const match of matches) {
    if (listedKeys.has(match.row.key)) continue;
    listedKeys.add(match.row.key);
    if (threads?.has(match.row)) for (const { key } of threads.members(match.row)) listedKeys.add(key);
    const alike = byText.getOrInsert(textOf(match.evidence), []);
    const twin = keepsRepeats
      ? undefined
      : alike.slice(0, 20).find((at) => isInherited(catalog, kept[at] as Match, match));
    if (twin === undefined) alike.push(kept.push(match) - 1);
    else if (order(match.own, (kept[twin] as Match).own) < 0)
      kept[twin] = { ...match, score: (kept[twin] as Match).score };
    if (kept.length >= limit) break;
  }
  return kept.map((match) => (threads?.has(match.row) ? inLatestSession(scope, threads, match) : match));
}
