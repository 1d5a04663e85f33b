// This finds text in one session, for the page to mark.
import { findSpans, isSearchable, phraseOf, type Term, wordTermsOf } from "../../catalog/search";
import type { Message } from "../../session/model";
import { stepsOf } from "./entries";
import type { Matches, Spot } from "./protocol";

const MAX_SPELLINGS = 200;

type Offset = Omit<Spot, "find">;

/** A term's pattern is for folded text, and the browser has the text as written, so each other spelling is added to it. */
function matchesOf(messages: Iterable<Message>, terms: Term[], spot: Offset | undefined): Matches {
  const plain = terms.map(({ pattern }) => pattern.source);
  const isPlain = new RegExp(`^(?:${plain.join("|")})$`, "i");
  const spellings = new Set<string>();
  const found: Omit<Matches, "pattern"> = { entries: [] };
  for (const { at, message, result } of stepsOf(messages)) {
    let count = 0;
    for (const one of result ? [message, result] : [message]) {
      const spans = isSearchable(one) ? findSpans(one.text, terms) : [];
      if (spot && one.seq === spot.message)
        found.spot = { at, skipped: count + spans.filter(([, end]) => end <= spot.start).length };
      count += spans.length;
      for (const written of spans.map((span) => one.text.slice(...span)))
        if (spellings.size < MAX_SPELLINGS && !isPlain.test(written)) spellings.add(written);
    }
    if (count > 0) found.entries.push(at);
  }
  const longestFirst = [...spellings].sort((a, b) => b.length - a.length);
  return { ...found, pattern: [...longestFirst.map(RegExp.escape), ...plain].join("|") };
}

/** Gives the entries that hold the text. Where none does, or not the spot's, it gives those that hold any of its words. */
export function findMatches(messages: Iterable<Message>, text: string, spot?: Offset): Matches {
  const exact = matchesOf(messages, [phraseOf(text)], spot);
  const words = wordTermsOf(text);
  const suffices = exact.spot ? exact.entries.includes(exact.spot.at) : exact.entries.length > 0;
  return suffices || words.length === 0 ? exact : matchesOf(messages, words, spot);
}
