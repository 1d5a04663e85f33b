// Turns the stored usage into daily sums in which each request, and each cent, comes once.
import { type Counts, originalsFirst, requestsOf, type StoredDay, storedUsage } from "../../../catalog/archive";
import type { Catalog } from "../../../catalog/catalog";
import { type CountedSession, type Filter, matcherFor } from "../../../catalog/sessions";
import { dayFinder } from "./days";

type Spender = CountedSession & { copy: number };

/** Some of what one session spent on one model in one local day. */
export interface Spending {
  session: CountedSession;
  model: string;
  day: string;
  requests: number;
  counts: Counts;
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
 * choose requests, and the rest of it sessions.
 */
export function spendingOf(catalog: Catalog, sessions: CountedSession[], filter: Filter): Spending[] {
  const { since = 0, until = Number.POSITIVE_INFINITY, ...rest } = filter;
  const [matches, dayAround, order] = [matcherFor({ ...rest, hidden: true }), dayFinder(), originalsFirst(catalog)];
  const spenders = new Map(sessions.map((session) => [session.copy, session as Spender]));
  const spenderOf = ({ copy }: { copy: number }): Spender => spenders.get(copy) as Spender;
  const stored = storedUsage(catalog);
  const days = stored.days.filter(({ copy }) => spenders.has(copy));

  // Requests are dated to the second, and one that is not dated counts on its session's last day.
  const dayAt = (session: Spender, seconds: number): string | undefined => {
    const time = seconds * 1000 || session.updated;
    return time >= since - (since % 1000) && time <= until && matches(session) ? dayAround(time).day : undefined;
  };
  const spending: Spending[] = [];
  const add = (session: Spender, model: string, seconds: number, counts: Counts, requests: number): void => {
    const day = dayAt(session, seconds);
    if (day) spending.push({ session, model, day, counts, requests });
  };
  const addEach = (day: StoredDay, seen: Set<number>): void => {
    for (const [mark, time, ...counts] of requestsOf(catalog, day))
      if (seen.size < seen.add(mark).size) add(spenderOf(day), day.model, time, counts, 1);
  };

  const shared = sharedDays(days);
  for (const day of days) {
    if (shared.has(day)) continue;
    const [session, { model, first, last, counts, marks }] = [spenderOf(day), day];
    const spansFilter = first * 1000 < since && last * 1000 > until;
    // A sum stands for its requests unless local midnight, or an end of the filter, falls among them.
    if (dayAt(session, first) === dayAt(session, last) && !spansFilter)
      add(session, model, first, counts, marks.length);
    else addEach(day, new Set());
  }
  const seen = new Set<number>();
  for (const day of [...shared].sort((a, b) => order(spenderOf(a), spenderOf(b)))) addEach(day, seen);

  // A running total adds what it has over the highest before it that its session has lived through: its own, or the one
  // that a fork took over from its parent.
  const daysOf = Map.groupBy(days, ({ copy }) => copy);
  const totals = stored.totals.filter(({ copy }) => spenders.has(copy));
  for (const series of Map.groupBy(totals, (total) => total.series).values()) {
    series.sort((a, b) => a.total - b.total || order(spenderOf(a), spenderOf(b)));
    for (const [at, { copy, model, time, total }] of series.entries()) {
      const hasRequest = (mark: number): unknown => daysOf.get(copy)?.some(({ marks }) => marks.includes(mark | 0));
      const before = series.slice(0, at).findLast((other) => other.copy === copy || hasRequest(other.after));
      const cost = total - (before?.total ?? 0);
      if (cost > 0) add(spenderOf({ copy }), model, time, [0, 0, 0, 0, cost], 0);
    }
  }
  return spending;
}
