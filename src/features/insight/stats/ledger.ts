// Turns the stored usage into daily sums in which each request, and each cent, comes once.
import {
  type Counts,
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
  return promptTokens(counts) + counts[1];
}

/** The days that may hold the same requests as another. What a fork copies opens a day of its own or of its parent's. */
function sharedDays(days: StoredDay[]): Set<StoredDay> {
  const openedBy = Map.groupBy(days, ({ marks }) => marks[0] as number);
  // Looking up each of a million marks would take longer than all the rest, so their low bits are tested first.
  const mayOpen = new Uint8Array(2 ** 20);
  for (const mark of openedBy.keys()) mayOpen[mark & 0xfffff] = 1;
  const shared = new Set<StoredDay>();
  for (const day of days) {
    for (const mark of day.marks.filter((one) => mayOpen[one & 0xfffff]))
      for (const other of openedBy.get(mark) ?? []) if (other !== day) shared.add(day).add(other);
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
  const [matches, dayAround, order] = [
    matcherFor({ ...rest, hidden: true }),
    dayFinder(filter.zone),
    originalsFirst(catalog),
  ];
  const spenders = new Map(sessions.map((session) => [session.copy, session as Spender]));
  const spenderOf = ({ copy }: { copy: number }): Spender => spenders.get(copy) as Spender;
  const stored = storedUsage(catalog, copies);
  const days = stored.days.filter(({ copy }) => spenders.has(copy));
  const totals = stored.totals.filter(({ copy }) => spenders.has(copy));
  const totalsOf = Map.groupBy(totals, (total) => spenderOf(total).key);
  const owners = new Map<Spender, string>();
  const ownerOf = (session: Spender): string =>
    owners.getOrInsertComputed(session, () => topmostRow(catalog, session).key);
  // Through Amazon Bedrock, a total names its model with more around it than a reply does.
  const totalsFor = (session: Spender, model: string): StoredTotal[] =>
    totalsOf.get(ownerOf(session))?.filter((total) => total.model.includes(model)) ?? [];
  const tariffAt = tariffFinder(catalog.host.config);

  // Requests are dated to the second, and one that is not dated counts on its session's last day.
  const timeOf = (session: Spender, seconds: number): number => seconds * 1000 || session.updated;
  /** The day is empty for what the filter leaves out. */
  const dayAt = (session: Spender, seconds: number): string => {
    const time = timeOf(session, seconds);
    return time >= since - (since % 1000) && time <= until && matches(session) ? dayAround(time).day : "";
  };
  const spending: Spending[] = [];
  const paidByTotals = new Map<string, Spending[]>();
  const add = (
    session: Spender,
    model: string,
    seconds: number,
    counts: Counts,
    requests: number,
    peak: number,
  ): void => {
    const [day, owner] = [dayAt(session, seconds), ownerOf(session)];
    const entry: Spending = { session, owner, model, day, counts, requests };
    if (day) spending.push(entry);
    if (counts[4] > 0) return;
    const payer = totalsFor(session, model).find((total) => coverage([total], seconds, seconds) === "all");
    if (payer) paidByTotals.getOrInsert(`${owner} ${payer.model}`, []).push(entry);
    else if (day) entry.estimate = tariffAt(model, timeOf(session, seconds))?.costOf(counts, peak) ?? "unpriced";
  };
  const addEach = (day: StoredDay, seen: Set<number>): void => {
    for (const [mark, time, ...counts] of requestsOf(catalog, day))
      if (seen.size < seen.add(mark).size) add(spenderOf(day), day.model, time, counts, 1, promptTokens(counts));
  };
  /** A sum stands for its requests if they fall on one local day and one side of the filter, and are priced alike. */
  const isUniform = ({ copy, model, first, last, peak, costed, marks }: StoredDay): boolean => {
    const session = spenderOf({ copy });
    const day = dayAt(session, first);
    if (day !== dayAt(session, last) || (first * 1000 < since && last * 1000 > until)) return false;
    if (costed > 0) return costed === marks.length;
    const covered = coverage(totalsFor(session, model), first, last);
    if (covered !== "none") return covered === "all";
    return !day || peak <= (tariffAt(model, timeOf(session, first))?.flatUpTo ?? peak);
  };

  const shared = sharedDays(days);
  for (const day of days) {
    if (shared.has(day)) continue;
    if (isUniform(day)) add(spenderOf(day), day.model, day.first, day.counts, day.marks.length, day.peak);
    else addEach(day, new Set());
  }
  const seen = new Set<number>();
  for (const day of [...shared].sort((a, b) => order(spenderOf(a), spenderOf(b)))) addEach(day, seen);

  // A running total is divided among the requests that it paid for, by their tokens. A side request has no record.
  for (const increase of increases(totals, days, (a, b) => order(spenderOf(a), spenderOf(b)))) {
    const [session, { model, time, cost }] = [spenderOf(increase), increase];
    const paid = paidByTotals.get(`${session.key} ${model}`) ?? [];
    if (paid.length === 0) add(session, model, time, [0, 0, 0, 0, cost, 0], 0, 0);
    const amounts = shares(
      cost,
      paid.map(({ counts }) => tokensIn(counts)),
    );
    for (const [at, { counts }] of paid.entries()) counts[4] += amounts[at] as number;
  }
  return spending;
}
