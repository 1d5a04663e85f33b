// The command line, the picker, the page and MCP tell of a search's hits in the same way.
// This module runs in the browser too, so it names no type of the catalog's.
import type { Wording } from "../i18n/wording";

interface Placed {
  place: { run: string | null } | null;
  aside: "branch" | "recap" | null;
}

interface Quoted {
  match: "exact" | "words";
  snippet: string;
  highlights: [start: number, end: number][];
}

export type HitMark = "run" | "branch" | "recap";

/** Names what a reader of the session's live branch would not find the hit in. */
export function hitMarks({ place, aside }: Placed): HitMark[] {
  return [...(place?.run ? ["run" as const] : []), ...(aside ? [aside] : [])];
}

export function hitMarksText(hit: Placed, words: Wording): string {
  return hitMarks(hit)
    .map((mark) => `[${words.strings.marks[mark]}] `)
    .join("");
}

export function correctionsText(corrections: [typed: string, searched: string][], words: Wording): string {
  return corrections
    .map(([typed, searched]) => words.fill(words.strings.listing.corrected, { typed, searched }))
    .join(" ");
}

/** Gives what to mark in a hit's session: the query if that is there as typed, or else its words as they were written. */
export function matchedText(query: string, { match, snippet, highlights }: Quoted): string {
  const written = new Set(highlights.map(([start, end]) => snippet.slice(start, end)));
  return match === "exact" || written.size === 0 ? query : [...written].join(" ");
}

/** The last word of a query that is being typed may be cut short, until a space follows it. */
export function isUnfinished(typed: string): boolean {
  return /\S$/.test(typed);
}
