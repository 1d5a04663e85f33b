// Turns the stored usage into daily sums in which each request, and each cent, comes once.
import {
  COST,
  type Counts,
  OUTPUT,
  originalsFirst,
  promptTokens,
  requestsOf,
  type StoredDay,
  storedUsage,
} from "../../../catalog/archive";
import type { Catalog } from "../../../catalog/catalog";
import { type CountedSession, matcherFor, topmostRow } from "../../../catalog/sessions";
import { dayFinder, type StatsFilter } from "./days";
import { tariffFinder } from "./prices";
import { coverage, increases, type StoredTotal, shares } from "./running-costs";

const SIEVE_MASK = 2 ** 20 - 1;

type Spender = CountedSession & { copy: number };

/** Some of what one session spent on one model in one local day. */
export interface Spending {
  session: CountedSession;
  model: string;
  day: string;
  requests: number;
  counts: Counts;
  /** A subagent's spending counts for the session that started it. This is that session's key, or else its own. */
  owner: string;
  /** Requests with no recorded cost have one at list prices, in `COST_UNITS`, or else are unpriced. */
  estimate?: number | "unpriced";
}

export function tokensIn(counts: Counts): number {
  return promptTokens(counts) + counts[OUTPUT];
}

/** Gives the place of the next mark whose low bits are set in a sieve, or else the end. */
function nextInSieve(marks: Int32Array, sieve: Uint8Array, from: number): number {
  let at = from;
  while (at < marks.length && !sieve[(marks[at] as number) & SIEVE_MASK]) at++;
  return at;
}

/** The days that may hold the same requests as another. What a fork copies opens a day of its own or of its parent's. */
function sharedDays(days: StoredDay[]): Set<StoredDay> {
  const openedBy = new Map<number, StoredDay[]>();
  // Looking up each of a million marks would take longer than all the rest, so their low bits are tested first.
  const sieve = new Uint8Array(SIEVE_MASK + 1);
  for (const day of days) {
    const first = day.marks[0] as number;
    openedBy.getOrInsert(first, []).push(day);
    sieve[first & SIEVE_MASK] = 1;
  }
  const shared = new Set<StoredDay>();
  for (const day of days) {
    const { marks } = day;
    for (let at = 0; at < marks.length; at = nextInSieve(marks, sieve, at + 1))
      for (const other of openedBy.get(marks[at] as number) ?? []) if (other !== day) shared.add(day).add(other);
  }
  return shared;
}

/**
 * `sessions` are all that have spent, so that a request stays its maker's whatever is filtered out. The filter's times
 * choose requests, and the rest of it sessions. `copies` saves reading the usage of all the others.
 */
export function spendingOf(
  catalog: Catalog,
  sessions: CountedSession[],
  filter: StatsFilter,
  copies?: number[],
): Spending[] {
  const { since = 0, until = Number.POSITIVE_INFINITY, ...rest } = filter;
  const [matches, dayOf, order] = [
    matcherFor({ ...rest, hidden: true }),
    dayFinder(filter.zone),
    originalsFirst(catalog),
  ];
  const spenders = new Map<Spender["copy"] | null | undefined, Spender>();
  for (const session of sessions) spenders.set(session.copy, session as Spender);
  const spenderOf = ({ copy }: { copy: number }): Spender => spenders.get(copy) as Spender;
  const stored = storedUsage(catalog, copies);
  const days = stored.days.filter(({ copy }) => spenders.has(copy));
  const totals = stored.totals.filter(({ copy }) => spenders.has(copy));
  const totalsOf = Map.groupBy(totals, (total) => spenderOf(total).key);
  const owners = new Map<Spender, string>();
  const findOwner = (session: Spender): string => topmostRow(catalog, session).key;
  const ownerOf = (session: Spender): string =>
    session.parent ? owners.getOrInsertComputed(session, findOwner) : session.key;
  // Through Amazon Bedrock, a total names its model with more around it than a reply does.
  const totalsFor = (owner: string, model: string): StoredTotal[] | undefined =>
    totalsOf.get(owner)?.filter((total) => total.model.includes(model));
  const tariffAt = tariffFinder(catalog.host);

  // Requests are dated to the second, and one that is not dated counts on its session's last day.
  const timeOf = (session: CountedSession, seconds: number): number => seconds * 1000 || session.updated;
  /** The day is empty for what the filter leaves out. */
  const dayAt = (session: CountedSession, seconds: number): string => {
    const time = timeOf(session, seconds);
    return time >= since - (since % 1000) && time <= until && matches(session) ? dayOf(time) : "";
  };
  const spending: Spending[] = [];
  const paidByTotals = new Map<string, Spending[]>();
  const add = (entry: Spending, seconds: number, peak: number): void => {
    const { session, owner, model, day, counts } = entry;
    if (day) spending.push(entry);
    if (counts[COST] > 0) return;
    const payer = totalsFor(owner, model)?.find((total) => coverage([total], seconds, seconds) === "all");
    if (payer) paidByTotals.getOrInsert(`${owner} ${payer.model}`, []).push(entry);
    else if (day) entry.estimate = tariffAt(model, timeOf(session, seconds))?.costOf(counts, peak) ?? "unpriced";
  };
  const entryFor = (session: Spender, model: string, seconds: number, counts: Counts, requests: number): Spending => ({
    session,
    owner: ownerOf(session),
    model,
    day: dayAt(session, seconds),
    counts,
    requests,
    estimate: undefined,
  });
  const addEach = (day: StoredDay, seen: Set<number>): void => {
    for (const [mark, time, ...counts] of requestsOf(catalog, day))
      if (seen.size < seen.add(mark).size)
        add(entryFor(spenderOf(day), day.model, time, counts, 1), time, promptTokens(counts));
  };
  /** A sum stands for its requests if they fall on one local day and one side of the filter, and are priced alike. */
  const isUniform = (
    { session, owner, model, day, requests }: Spending,
    { first, last, peak, costed }: StoredDay,
  ): boolean => {
    if (day !== dayAt(session, last) || (first * 1000 < since && last * 1000 > until)) return false;
    if (costed > 0) return costed === requests;
    const own = totalsFor(owner, model);
    const covered = own ? coverage(own, first, last) : "none";
    if (covered !== "none") return covered === "all";
    return !day || peak <= (tariffAt(model, timeOf(session, first))?.flatUpTo ?? peak);
  };

  const shared = sharedDays(days);
  for (const day of days) {
    if (shared.has(day)) continue;
    const sum = entryFor(spenderOf(day), day.model, day.first, day.counts, day.marks.length);
    if (isUniform(sum, day)) add(sum, day.first, day.peak);
    else addEach(day, new Set());
  }
  const seen = new Set<number>();
  for (const day of [...shared].sort((a, b) => order(spenderOf(a), spenderOf(b)))) addEach(day, seen);

  // A running total is divided among the requests that it paid for, by their tokens. A side request has no record.
  for (const increase of increases(totals, days, (a, b) => order(spenderOf(a), spenderOf(b)))) {
    const [session, { model, time, cost }] = [spenderOf(increase), increase];
    const paid = paidByTotals.get(`${session.key} ${model}`) ?? [];
    if (paid.length === 0) add(entryFor(session, model, time, [0, 0, 0, 0, cost, 0], 0), time, 0);
    const amounts = shares(
      cost,
      paid.map(({ counts }) => tokensIn(counts)),
    );
    for (const [at, { counts }] of paid.entries()) counts[COST] += amounts[at] as number;
  }
  return spending;
}
