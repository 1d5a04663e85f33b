// Turns every session's stored usage into daily sums in which each request, and each cent, comes once.
import { type Filter, matcherFor } from "../catalog/filter";
import { precedes } from "../catalog/forks";
import { hasRequest, RequestReader, SeenRequests } from "../catalog/requests";
import type { ModelUsage } from "../catalog/usage";
import type { Session } from "../session/model";
import { type DaySpan, dayFinder } from "./days";

export interface SessionUsage {
  session: Session;
  models: ModelUsage[];
}

/** What one session spent on one model in one local day. */
export class Entry {
  input = 0;
  output = 0;
  cacheRead = 0;
  cacheWrite = 0;
  requests = 0;
  cost = 0;

  constructor(
    readonly session: Session,
    readonly model: string,
    readonly span: DaySpan,
  ) {}
}

class Ledger {
  readonly entries: Entry[] = [];
  private readonly matches: (session: Session) => boolean;
  private readonly since: number;
  private readonly until: number;
  private readonly dayAround = dayFinder();

  constructor({ since = 0, until = Number.POSITIVE_INFINITY, ...filter }: Filter) {
    this.matches = matcherFor(filter);
    // Requests are dated to the second.
    this.since = since - (since % 1000);
    this.until = until;
  }

  /** `usage` has parents before their forks. */
  addRequests(usage: SessionUsage[]): void {
    const bytes = usage.flatMap(({ models }) => models).reduce((sum, { requests }) => sum + requests.length, 0);
    const seen = new SeenRequests(bytes);
    for (const { session, models } of usage) for (const own of models) this.addUnseen(session, own, seen);
  }

  /**
   * A running total adds what it has over the highest before it that its session has lived through: its own, or the
   * one that a fork took over from its parent.
   */
  addRunningCosts(usage: SessionUsage[]): void {
    const totals = usage.flatMap((owner) =>
      owner.models.flatMap(({ model, costs }) =>
        costs.map(([series, after, time, total]) => ({ owner, model, series, after, time, total })),
      ),
    );
    for (const series of Map.groupBy(totals, (total) => total.series).values()) {
      for (const [at, { owner, model, time, total }] of series.sort((a, b) => a.total - b.total).entries()) {
        const before = series
          .slice(0, at)
          .findLast(
            (other) => other.owner === owner || owner.models.some(({ requests }) => hasRequest(requests, other.after)),
          );
        const cost = total - (before?.total ?? 0);
        const entry = cost > 0 && this.matches(owner.session) && this.entryAt(owner.session, model, time);
        if (entry) entry.cost += cost;
      }
    }
  }

  private addUnseen(session: Session, { model, requests }: ModelUsage, seen: SeenRequests): void {
    const wanted = this.matches(session);
    const request = new RequestReader(requests);
    let entry: Entry | undefined;
    while (request.next()) {
      if (!seen.add(request) || !wanted) continue;
      entry = this.entryAt(session, model, request.time, entry);
      if (!entry) continue;
      entry.input += request.input;
      entry.output += request.output;
      entry.cacheRead += request.cacheRead;
      entry.cacheWrite += request.cacheWrite;
      entry.cost += request.cost;
      entry.requests++;
    }
  }

  /** `last` if it is of the right day, else a new entry; none for a time that is filtered out. */
  private entryAt(session: Session, model: string, seconds: number, last?: Entry): Entry | undefined {
    const time = seconds * 1000 || session.updated;
    if (time < this.since || time > this.until) return undefined;
    if (last && time >= last.span.from && time < last.span.to) return last;
    const entry = new Entry(session, model, this.dayAround(time));
    this.entries.push(entry);
    return entry;
  }
}

export function ledgerOf(usage: SessionUsage[], filter: Filter): Entry[] {
  const ledger = new Ledger(filter);
  const ordered = usage.toSorted((a, b) => (precedes(a.session, b.session) ? -1 : 1));
  ledger.addRequests(ordered);
  ledger.addRunningCosts(ordered);
  return ledger.entries;
}
