// Puts together all the evidence for each session, and gives the sessions best first. The index proposes, and the text of
// a session is read only when it is about to be listed.

import { newestFirst } from "../sessions/listing";
import type { NamedTime } from "./dates";
import { closeness } from "./dates";
import { FIELD_OF_PART, indexedText } from "./fields";
import { type Span, spansInOriginal } from "./fold";
import { type Evidence, exactMatches, isAnywhere, isAside, type Match, placeOf, spanOf, textOf } from "./matches";
import type { Literal, Query, QueryWord } from "./query";
import { Ranking, rarity, type WordPlace } from "./rank";
import type { Listed, Passage, SearchScope } from "./scope";
import { type SoughtWord, spansOfWords } from "./sought";
import { holds, type Term, termFor } from "./terms";
import { forEachSpan } from "./words";

/** What a word adds when a title or a summary has it, and when only tool output does, as a share of its weight. */
const LABEL_WORTH = 0.4;
const OUTPUT_WORTH = 0.7;
/** Being from the time that the query names is worth about as much as one rare word. */
const TIME_WORTH = 8;
/**
 * A session that holds the whole query anywhere scores at least this share of its weight. One that says all the words
 * close together scores more, so a mention in a log does not outrank the session that was about it.
 */
const PHRASE_FLOOR = 0.9;
/** A session that has only a word that all the others have too is no hit. */
const MIN_SHARE = 0.05;
/** A word that more than this share of the sessions say tells nothing by itself. */
const COMMONPLACE_SHARE = 1 / 3;
/** Sessions are scored in full this many at a time, the most promising first. */
const ROUND = 64;
/** A subagent's run counts this much for its parent. */
const RUN_WEIGHT = 0.6;
/** Being recent, and being in the current project, each add at most this share. */
const TIE_BREAK = 0.02;

/** The signatures' word that some sessions have a piece of the query in their tool output. */
interface Claim {
  terms: Term[];
  /** The numbers of the words that it stands for. */
  words: number[];
  copies: Set<number>;
}

interface Candidate extends Listed {
  score: number;
  best?: WordPlace;
}

export class RankedSearch {
  private readonly ranking: Ranking;
  private readonly totalWeight: number;
  /** For each word, the copies whose title or summary has it, with the weight of its best form there. */
  private readonly labelled: Map<number, number>[];
  private readonly claims: Claim[] = [];
  /** What each copy has beyond the words in its messages. */
  private readonly extras = new Map<number, number>();
  /** Any session that says a lone word outranks all that only saw it, which the exact matches add afterwards. */
  private readonly isOneWord: boolean;

  constructor(
    private readonly scope: SearchScope,
    private readonly query: Query,
    private readonly sought: SoughtWord[],
  ) {
    const part = scope.options.in;
    this.ranking = new Ranking(scope.catalog.index.words, sought, part && FIELD_OF_PART[part]);
    this.totalWeight = this.weightOf(() => true);
    this.isOneWord = sought.length === 1 && query.respelt.length === 0;
    this.labelled = sought.map((word) => scope.labels.withWord(word));
    for (const [word, copies] of this.labelled.entries())
      for (const [copy, weight] of copies)
        this.addExtra(copy, LABEL_WORTH * weight * (this.ranking.weights[word] as number));
    if (!this.isOneWord && (part ?? "tools") === "tools") for (const piece of query.pieces) this.addClaim(piece);
  }

  *matches(): Generator<Match> {
    const { scope, query } = this;
    const isCorrected = this.sought.some(({ correction }) => correction);
    let phrases = this.isOneWord || isCorrected ? [] : [query.phrase, ...query.respelt];
    function* phraseHolders(): Generator<Match> {
      for (const term of phrases)
        for (const match of exactMatches(scope, term))
          yield { ...match, kind: term === query.phrase ? "exact" : "words", score: PHRASE_FLOOR };
      phrases = [];
    }
    if (query.time && this.totalWeight === 0 && !/^[!-~]+$/.test(query.phrase.text)) yield* this.fromTime(query.time);
    for (const candidate of this.lacksSubject() ? [] : this.candidates()) {
      if (candidate.score < PHRASE_FLOOR) yield* phraseHolders();
      const match = this.matchOf(candidate);
      if (match) yield match;
    }
    yield* phraseHolders();
  }

  /** What a query such as "how did we fix the zeppelin" is about was never written, and the rest is in every other session. */
  private lacksSubject(): boolean {
    const { holders, size } = this.ranking;
    const required = [...this.sought.keys()].filter((word) => !this.sought[word]?.asked.optional);
    const unsaid = required.filter((word) => !holders[word] && !this.labelled[word]?.size);
    const isCommonplace = (word: number): boolean => (holders[word] as number) > 3 + size * COMMONPLACE_SHARE;
    if (unsaid.length === 0 || !required.every((word) => unsaid.includes(word) || isCommonplace(word))) return false;
    const claims = this.claims.filter(({ words }) => words.some((word) => unsaid.includes(word)));
    return !claims.some(({ terms }) => terms.some((term) => isAnywhere(this.scope, term)));
  }

  /** A query such as "what did I do yesterday" asks for the sessions of that time. */
  private *fromTime(time: NamedTime): Generator<Match> {
    const { scope } = this;
    const copies = scope.catalog.table
      .times()
      .flatMap(([copy, started, updated]) => (closeness(time, started, updated) === 1 ? copy : []));
    for (const [copy, listed] of [...scope.listed(copies)].sort(([, a], [, b]) => newestFirst(a.row, b.row))) {
      const [evidence] = listed.own === listed.row ? scope.labels.of(copy) : [];
      if (evidence) yield { ...listed, kind: "words", score: TIME_WORTH, evidence, span: [0, 0] };
    }
  }

  private addExtra(copy: number, worth: number): void {
    this.extras.set(copy, (this.extras.get(copy) ?? 0) + worth);
  }

  /** Tool output counts for a word that few sessions say, in those that do not. Any other word is all over it. */
  private addClaim({ terms: typed, words: asked }: Literal): void {
    const { holders, size } = this.ranking;
    const words = [...this.sought.keys()].filter((word) => asked.includes(this.sought[word]?.asked as QueryWord));
    if (words.every((word) => (holders[word] as number) > 15 + size / 100)) return;
    const correction = words.length === 1 && this.sought[words[0] as number]?.correction;
    const terms = correction ? [termFor(correction)] : typed;
    const copies = new Set(terms.flatMap((term) => [...this.scope.candidates(term).keys()]));
    const worth = OUTPUT_WORTH * rarity(Math.min(copies.size, size), size);
    for (const copy of copies) if (!words.every((word) => this.isSaid(copy, word))) this.addExtra(copy, worth);
    this.claims.push({ terms, words, copies });
  }

  private *candidates(): Generator<Candidate> {
    const { scope, ranking, extras, query } = this;
    const promise = ranking.estimates(Math.max(0, ...extras.keys()));
    for (const [copy, worth] of extras) (promise[copy] as number) += worth;
    for (const [copy, started, updated] of query.time ? scope.catalog.table.times() : []) {
      const worth = promise[copy] && query.time ? TIME_WORTH * closeness(query.time, started, updated) : 0;
      this.addExtra(copy, worth);
      if (worth) (promise[copy] as number) += worth;
    }
    const waiting = mostFirst(promise);
    const isWorthListing = (copy: number): boolean => !scope.isRuledOut(copy) && this.hasEnough(copy, this.claims);
    for (let next = 0; next < waiting.length; ) {
      const round: Listed[] = [];
      for (; next < waiting.length && round.length < ROUND; next += ROUND) {
        const copies = waiting.subarray(next, next + ROUND).filter(isWorthListing);
        round.push(...scope.listed([...copies]).values());
      }
      yield* this.scored(round).sort((a, b) => b.score - a.score || newestFirst(a.row, b.row));
    }
  }

  private scored(round: Listed[]): Candidate[] {
    const { archive, host, projectAt } = this.scope.catalog;
    const copies = round.map(({ own }) => own.copy);
    const scores = this.ranking.score(copies, archive.abandonedIn(copies));
    const [here, now] = [projectAt(host.cwd).root, Date.now()];
    return round.map(({ own, row }) => {
      const { score = 0, best } = scores.get(own.copy) ?? {};
      const recency = 1 / (1 + Math.max(0, now - row.updated) / (30 * 86400e3));
      const factor = (1 + TIE_BREAK * (recency + Number(row.project === here))) * (own === row ? 1 : RUN_WEIGHT);
      return { own, row, best, score: ((score + (this.extras.get(own.copy) ?? 0)) * factor) / (this.totalWeight || 1) };
    });
  }

  private weightOf(has: (word: number) => boolean): number {
    return this.ranking.weights.reduce(
      (sum, weight, word) => (!this.sought[word]?.asked.optional && has(word) ? sum + weight : sum),
      0,
    );
  }

  private isSaid(copy: number, word: number): boolean {
    return Boolean(this.ranking.counts[word]?.[copy] || this.labelled[word]?.has(copy));
  }

  /** A session needs to say some of the query. Otherwise, or if the query is one name, it needs to hold all of it. */
  private hasEnough(copy: number, claims: Claim[]): boolean {
    const said = this.weightOf((word) => this.isSaid(copy, word));
    if (said >= this.totalWeight * (this.query.isOneName ? 1 : MIN_SHARE)) return true;
    const isClaimed = (word: number): boolean =>
      claims.some(({ words, copies }) => words.includes(word) && copies.has(copy));
    return this.weightOf((word) => this.isSaid(copy, word) || isClaimed(word)) >= this.totalWeight;
  }

  /** Checks in its text the claims that make a session a hit, and gives the first, if they all hold. */
  private confirmed(copy: number): [Evidence, Span] | undefined {
    const found = this.claims.flatMap((claim) => {
      for (const term of claim.copies.has(copy) ? claim.terms : []) {
        const evidence = placeOf(this.scope, term, copy);
        if (evidence) return { claim, evidence, term };
      }
      return [];
    });
    const [first] = found;
    const isHit =
      first &&
      this.hasEnough(
        copy,
        found.map(({ claim }) => claim),
      );
    return isHit ? [first.evidence, spanOf(first.evidence, first.term)] : undefined;
  }

  /** The message of the best passage, and the span from the first word that matches near its middle. */
  private bestPassage(copy: number, { block, position }: WordPlace): [Passage, Span] | undefined {
    const starts = this.scope.catalog.index.words.messageStarts(block);
    const [first = 0, index = 0] = starts.findLast(([start]) => start <= position) ?? [];
    const passage = this.scope.messageAt(copy, block, index);
    if (!passage) return undefined;
    const [span = [0, 0]] = spansInOriginal(indexedText(passage.message), (folded) => {
      const spans: Span[] = [];
      let at = first;
      forEachSpan(folded, (start, end, spansParts) => {
        const word = at <= position && at > position - 20 ? folded.slice(start, end).toLowerCase() : "";
        if (word && this.sought.some(({ forms }) => forms.has(word))) spans.push([start, end]);
        if (!spansParts) at++;
      });
      const end = spans.at(-1)?.[1] ?? 0;
      return [[spans.find(([start]) => end - start < 100)?.[0] ?? 0, end]];
    });
    return [passage, span];
  }

  private labelOf(copy: number): [Evidence, Span] | undefined {
    const spans = this.scope.labels.of(copy).map((label) => [label, spansOfWords(label.text, this.sought)[0]] as const);
    return spans.find((found): found is [(typeof found)[0], Span] => found[1] !== undefined);
  }

  private matchOf({ best, ...candidate }: Candidate): Match | undefined {
    const [{ phrase }, { copy }] = [this.query, candidate.own];
    const isSaid = this.hasEnough(copy, []);
    const [evidence, span] =
      (isSaid ? ((best && this.bestPassage(copy, best)) ?? this.labelOf(copy)) : this.confirmed(copy)) ?? [];
    if (!evidence || !span) return undefined;
    const exact = !isAside(evidence) && holds(textOf(evidence), phrase) ? evidence : placeOf(this.scope, phrase, copy);
    return exact
      ? { ...candidate, kind: "exact", evidence: exact, span: spanOf(exact, phrase) }
      : { ...candidate, kind: "words", evidence, span };
  }
}

/** The indices of the values that are above zero, the largest value first. */
function mostFirst(values: Float32Array): Int32Array {
  // The bits of a positive float sort as it does, so one native sort of 64-bit numbers does it, with no callback.
  const [bits, packed] = [new Int32Array(values.buffer), new BigInt64Array(values.length)];
  const halves = new Int32Array(packed.buffer);
  let count = 0;
  for (let at = 0; at < values.length; at++) {
    if (!values[at]) continue;
    halves[2 * count] = at;
    halves[2 * count++ + 1] = ~(bits[at] as number);
  }
  packed.subarray(0, count).sort();
  for (let at = 0; at < count; at++) halves[at] = halves[2 * at] as number;
  return halves.subarray(0, count);
}
