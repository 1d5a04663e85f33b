// Puts together all the evidence for each session, and gives the sessions best first. The index proposes, and the text of
// a session is read only when it is about to be listed, to confirm what the signatures claim for it.

import { laneOf } from "../archive/blocks";
import { newestFirst } from "../sessions/listing";
import { closeness } from "./dates";
import { FIELD_OF_PART, indexedText } from "./fields";
import { type Span, spansInOriginal } from "./fold";
import { type Match, placeOf, spanOf } from "./matches";
import type { Literal, Query, QueryWord } from "./query";
import { ASIDE_WEIGHT, Ranking, rarity, type WordPlace } from "./rank";
import type { Label, Listed, Passage, SearchScope } from "./scope";
import { type SoughtWord, spansOfWords, textsWith } from "./sought";
import { holds, type Term } from "./terms";
import { forEachWord } from "./words";

/** What each kind of evidence adds to a score, as a share of the weight of the words that it is for. */
const WORTH = { label: 0.4, longLabel: 0.05, wordInOutput: 0.7, phraseSaid: 0.3, phraseInOutput: 0.5 };
/** A longer title is a first prompt, whose words have been counted as such. */
const MAX_NAME_CHARS = 80;
/** Being from the time that the query names is worth about as much as one rare word. */
const TIME_WORTH = 8;
/** A session that has only a word that all the others have too is no hit. */
const MIN_SHARE = 0.05;
/** Sessions are scored in full this many at a time, the most promising first. */
const ROUND = 200;
/** A subagent's run counts this much for its parent. */
const RUN_WEIGHT = 0.6;
/** Being recent, and being in the current project, each add at most this share. */
const TIE_BREAK = 0.02;
/** A word that more than this share of the sessions have in their dialogue is all over tool output too. */
const COMMON_SHARE = 0.1;

/** What a signature says that a session may hold. */
interface Claim {
  terms: Term[];
  /** The numbers of the words that it stands for. */
  words: number[];
  /** Its worth in the dialogue, and in tool traffic. */
  worth: [said: number, seen: number];
  /** The copies that it is made for, each with the most that it could be worth there. */
  copies: Map<number, number>;
}

interface Candidate extends Listed {
  copy: number;
  /** What the words in the index, the labels and the time are worth. */
  sure: number;
  /** What the claims are worth, or could be until they are confirmed. */
  claimed: number;
  factor: number;
  best?: WordPlace;
  confirmed?: { claim: Claim; term: Term; passage: Passage }[];
}

const scoreOf = ({ sure, claimed, factor }: Candidate): number => (sure + claimed) * factor;

export class RankedSearch {
  private readonly ranking: Ranking;
  private readonly claims: Claim[];
  /** For each word, the copies whose label has it. */
  private readonly labels: Map<number, Label & { worth: number }>[];
  private readonly totalWeight: number;
  private phraseLabels: Map<number, Label> | undefined;

  constructor(
    private readonly scope: SearchScope,
    private readonly query: Query,
    private readonly sought: SoughtWord[],
  ) {
    const part = scope.options.in;
    this.ranking = new Ranking(scope.catalog.index.words, sought, part && FIELD_OF_PART[part]);
    const { weights } = this.ranking;
    this.totalWeight = this.weightOf(() => true);
    this.labels = sought.map((word, at) => {
      const found = [...textsWith(scope.labelTexts, word)].map(([number, weight]) => {
        const label = scope.labels[number] as Label;
        const isLong = label.role === "title" && label.text.length > MAX_NAME_CHARS;
        const worth = (isLong ? WORTH.longLabel : WORTH.label) * weight * (weights[at] as number);
        return { ...label, worth };
      });
      return new Map(found.sort((a, b) => a.worth - b.worth).map((label) => [label.copy, label]));
    });
    // Any session that has one word in its dialogue outranks all that only saw it, which the exact matches add after.
    const isOneWord = sought.length === 1 && query.respelt.length === 0;
    this.claims = isOneWord
      ? []
      : [this.phraseClaim(), ...query.pieces.flatMap((piece) => this.pieceClaim(piece) ?? [])];
  }

  *matches(): Generator<Match> {
    const { scope, ranking, query } = this;
    const estimates = ranking.estimates();
    const extras = new Map<number, number>();
    const add = (copy: number, worth: number): unknown => extras.set(copy, (extras.get(copy) ?? 0) + worth);
    for (const labels of this.labels) for (const { copy, worth } of labels.values()) add(copy, worth);
    for (const { copies } of this.claims) for (const [copy, worth] of copies) add(copy, worth);
    const timely = new Map<number, number>();
    const { time } = query;
    if (time)
      for (const [copy, started, updated] of scope.catalog.table.times())
        if (estimates[copy] || extras.has(copy)) timely.set(copy, TIME_WORTH * closeness(time, started, updated));

    const copies = [...new Set([...estimates.keys().filter((copy) => estimates[copy] !== 0), ...extras.keys()])];
    const promise = new Map(
      copies.map((copy) => [copy, (estimates[copy] ?? 0) + (extras.get(copy) ?? 0) + (timely.get(copy) ?? 0)]),
    );
    const waiting = copies.filter((copy) =>
      this.hasEnough(
        copy,
        this.claims.filter((claim) => claim.copies.has(copy)),
      ),
    );
    waiting.sort((a, b) => (promise.get(b) as number) - (promise.get(a) as number) || a - b);
    while (waiting.length > 0) {
      const round: [number, Listed][] = [];
      while (waiting.length > 0 && round.length < ROUND) round.push(...scope.listed(waiting.splice(0, ROUND)));
      yield* this.bestFirst(new Map(round), timely);
    }
  }

  private *bestFirst(round: Map<number, Listed>, timely: Map<number, number>): Generator<Match> {
    const { catalog } = this.scope;
    const scores = this.ranking.score([...round.keys()], catalog.archive.abandonedIn([...round.keys()]));
    const [here, now] = [catalog.projectAt(catalog.host.cwd).root, Date.now()];
    const queue = [...round].map(([copy, listed]): Candidate => {
      const { score = 0, best } = scores.get(copy) ?? {};
      const labelled = this.labels.reduce((sum, labels) => sum + (labels.get(copy)?.worth ?? 0), 0);
      const claimed = this.claims.reduce((sum, { copies }) => sum + (copies.get(copy) ?? 0), 0);
      const recency = 1 / (1 + Math.max(0, now - listed.row.updated) / (30 * 86400e3));
      const ties = 1 + TIE_BREAK * (recency + Number(listed.row.project === here));
      const factor = ties * (listed.own === listed.row ? 1 : RUN_WEIGHT);
      return { ...listed, copy, sure: score + labelled + (timely.get(copy) ?? 0), claimed, factor, best };
    });
    const worstFirst = (a: Candidate, b: Candidate): number => scoreOf(a) - scoreOf(b) || -newestFirst(a.row, b.row);
    queue.sort(worstFirst);
    for (let next = queue.pop(); next; next = queue.pop()) {
      if (next.confirmed) {
        const match = this.matchOf(next);
        if (match) yield match;
      } else if (this.confirm(next)) {
        const confirmed = next;
        queue.splice(queue.findLastIndex((other) => worstFirst(other, confirmed) < 0) + 1, 0, confirmed);
      }
    }
  }

  private weightOf(test: (word: number) => boolean): number {
    return this.ranking.weights.reduce(
      (sum, weight, at) => (!this.sought[at]?.asked.optional && test(at) ? sum + weight : sum),
      0,
    );
  }

  private isSaid(copy: number, word: number): boolean {
    return Boolean(this.ranking.counts[word]?.[copy]) || (this.labels[word] as Map<number, Label>).has(copy);
  }

  /** A session needs a fair share of the query's weight, and all of it if it has only weak evidence or the query is a name. */
  private hasEnough(copy: number, claims: Claim[]): boolean {
    const said = this.weightOf((word) => this.isSaid(copy, word));
    const held =
      claims.length === 0
        ? said
        : this.weightOf((word) => this.isSaid(copy, word) || claims.some(({ words }) => words.includes(word)));
    if (this.totalWeight === 0) return true;
    return held >= this.totalWeight * (said === 0 || this.query.isOneName ? 1 : MIN_SHARE);
  }

  private claim(terms: Term[], words: number[], worth: (holders: number) => Claim["worth"]): Claim {
    const lanes = new Map<number, boolean>();
    for (const term of terms)
      for (const [copy, [dialogue]] of this.scope.candidates(term))
        lanes.set(copy, lanes.get(copy) || dialogue.length > 0);
    const [said, seen] = worth(lanes.size);
    const copies = new Map([...lanes].map(([copy, isSaid]) => [copy, isSaid ? Math.max(said, seen) : seen]));
    return { terms, words, worth: [said, seen], copies };
  }

  private phraseClaim(): Claim {
    const { phrase, respelt } = this.query;
    const all = this.ranking.weights.reduce((sum, weight) => sum + weight, 0);
    return this.claim([phrase, ...respelt], [...this.sought.keys()], () => [
      WORTH.phraseSaid * all,
      WORTH.phraseInOutput * all,
    ]);
  }

  /** Tool output counts for a rare word, in a session that does not say it. */
  private pieceClaim({ terms, words: asked }: Literal): Claim | undefined {
    const { holders, size } = this.ranking;
    const part = this.scope.options.in;
    const words = [...this.sought.keys()].filter((at) => asked.includes(this.sought[at]?.asked as QueryWord));
    const isCommon = words.every((at) => (holders[at] as number) > 5 + COMMON_SHARE * size);
    if (isCommon || (part && part !== "tools")) return undefined;
    const claim = this.claim(terms, words, (count) => {
      const worth = WORTH.wordInOutput * rarity(Math.min(count, size), size);
      return [worth, worth];
    });
    for (const copy of claim.copies.keys())
      if (words.every((word) => this.isSaid(copy, word))) claim.copies.delete(copy);
    return claim;
  }

  /** Checks a candidate's claims in its text, and says whether it is still a hit. */
  private confirm(candidate: Candidate): boolean {
    const { copy } = candidate;
    candidate.claimed = 0;
    candidate.confirmed = this.claims.flatMap((claim) => {
      for (const term of claim.copies.has(copy) ? claim.terms : []) {
        const passage = placeOf(this.scope, term, copy) as Passage | undefined;
        if (!passage) continue;
        candidate.claimed += claim.worth[laneOf(passage.message)] * (passage.aside ? ASIDE_WEIGHT : 1);
        return { claim, term, passage };
      }
      return [];
    });
    return this.hasEnough(
      copy,
      candidate.confirmed.map(({ claim }) => claim),
    );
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
      forEachWord(folded, (word, start, end, spansParts) => {
        if (at <= position && this.sought.some(({ forms }) => forms.has(word))) spans.push([start, end]);
        if (!spansParts) at++;
      });
      const end = spans.at(-1)?.[1] ?? 0;
      return [[spans.find(([start]) => end - start < 100)?.[0] ?? 0, end]];
    });
    return [passage, span];
  }

  private matchOf(candidate: Candidate): Match | undefined {
    const { copy, own, row, best, confirmed = [] } = candidate;
    const { phrase } = this.query;
    const scored = { own, row, score: scoreOf(candidate) / (this.totalWeight || 1) };
    const [passage, span] = (best && this.bestPassage(copy, best)) ?? [];
    this.phraseLabels ??= this.scope.labelled(phrase);
    const isInPassage = passage && !passage.aside && holds(passage.message.text, phrase);
    const exact = isInPassage ? passage : placeOf(this.scope, phrase, copy, this.phraseLabels.get(copy));
    if (exact) return { ...scored, kind: "exact", evidence: exact, span: spanOf(exact, phrase) };
    const [claimed] = confirmed;
    const isWhole = claimed && claimed.claim === this.claims[0];
    if (passage && span && !isWhole) return { ...scored, kind: "words", evidence: passage, span };
    if (claimed)
      return { ...scored, kind: "words", evidence: claimed.passage, span: spanOf(claimed.passage, claimed.term) };
    const label = this.labels.map((labels) => labels.get(copy)).find(Boolean);
    return (
      label && { ...scored, kind: "words", evidence: label, span: spansOfWords(label.text, this.sought)[0] ?? [0, 0] }
    );
  }
}
