// This finds text in one session. It looks in what the page draws, so that each match that is counted can be marked.
import { findSpans, fold, holds, phraseOf, type Term, wordTermsOf } from "../../catalog/search";
import type { Message } from "../../session/model";
import { type Step, stepsOf } from "./entries";
import type { Matches, Spot } from "./protocol";
import type { Tree } from "./view/tree";

const MAX_SPELLINGS = 200;

type Offset = Omit<Spot, "find">;

function textOf(tree: Tree): string {
  return typeof tree === "string" ? tree : tree.children.map(textOf).join("");
}

function writtenTexts(tree: Tree): string[] {
  if (typeof tree === "string") return [];
  return tree.attributes["data-written"] ? [textOf(tree)] : tree.children.flatMap(writtenTexts);
}

/** Unlike a search of every session, this finds a short text inside a word too. */
function anywhere(text: string): Term {
  return { text, wholeWord: false, pattern: new RegExp(RegExp.escape(text), "i") };
}

/** Drawing every entry is slow. Markup may split a word, but one that is drawn is otherwise in the message. */
function mayHold(terms: Term[]): (message: Message | undefined) => boolean {
  const firstWords = terms.map(({ text }) => /[\p{L}\p{N}]+/u.exec(text)?.[0] ?? "");
  const pattern = new RegExp(firstWords.map(RegExp.escape).join("|"), "i");
  return (message) =>
    message !== undefined && holds([message.text.replace(/[*`~]/g, ""), message.files].join(), { pattern });
}

function matchesBefore({ message, result }: Step, spot: Offset, terms: Term[]): number {
  const inResult = result?.seq === spot.message;
  const own = findSpans((inResult ? result : message).text, terms).filter(([, end]) => end <= spot.start);
  return own.length + (inResult ? findSpans(message.text, terms).length : 0);
}

/** A term's pattern is for folded text, and the browser has the text as written, so each other spelling is added to it. */
function matchesOf(messages: Iterable<Message>, draw: (step: Step) => Tree, terms: Term[], spot?: Offset): Matches {
  const isPromising = mayHold(terms);
  const spellings = new Set<string>();
  const found: Omit<Matches, "pattern"> = { entries: [] };
  for (const step of stepsOf(messages)) {
    const { at, message, result } = step;
    let count = 0;
    for (const text of isPromising(message) || isPromising(result) ? writtenTexts(draw(step)) : []) {
      const spans = findSpans(text, terms);
      count += spans.length;
      for (const written of spans.map((span) => text.slice(...span)))
        if (spellings.size < MAX_SPELLINGS && fold(written) !== written) spellings.add(written);
    }
    if (count > 0) found.entries.push([at, count]);
    if (spot && [message.seq, result?.seq].includes(spot.message))
      found.spot = { at, skipped: Math.max(0, Math.min(count - 1, matchesBefore(step, spot, terms))) };
  }
  const longestFirst = [...spellings].sort((a, b) => b.length - a.length).map(RegExp.escape);
  return { ...found, pattern: [...longestFirst, ...terms.map(({ pattern }) => pattern.source)].join("|") };
}

/** Gives the entries that hold the text. Where none does, or not the spot's, it gives those that hold any of its words. */
export function findMatches(
  messages: Iterable<Message>,
  draw: (step: Step) => Tree,
  text: string,
  spot?: Offset,
): Matches {
  const exact = matchesOf(messages, draw, [anywhere(phraseOf(text).text)], spot);
  const words = wordTermsOf(text);
  const suffices = exact.entries.some(([at]) => at === (exact.spot?.at ?? at));
  return suffices || words.length === 0 ? exact : matchesOf(messages, draw, words, spot);
}
