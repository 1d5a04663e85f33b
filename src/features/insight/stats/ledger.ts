// Turns every session's stored usage into daily sums in which each request, and each cent, comes once.

import type { ModelUsage } from "../../../catalog/archive";
import { hasRequest, RequestReader } from "../../../catalog/archive";
import { type Filter, matcherFor, precedes } from "../../../catalog/sessions";
import type { Session } from "../../../session/model";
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

/** One session's use of one model. */
interface Account {
  session: Session;
  usage: ModelUsage;
}

function parentsFirst(a: { session: Session }, b: { session: Session }): number {
  return precedes(a.session, b.session) ? -1 : 1;
}

/** Finds the accounts that may hold the same requests: a fork's account opens with a request that it copied. */
class Tangles {
  readonly accounts = new Set<Account>();
  private readonly openedBy = new Map<number, Account[]>();
  private readonly mayOpen = new Uint8Array(2 ** 16);

  constructor(accounts: Account[]) {
    for (const account of accounts) {
      const first = new RequestReader(account.usage.requests);
      if (!first.next()) continue;
      this.mayOpen[first.shortMark] = 1;
      this.openedBy.set(first.mark, [...(this.openedBy.get(first.mark) ?? []), account]);
    }
  }

  note(account: Account, request: RequestReader): void {
    if (!this.mayOpen[request.shortMark]) return;
    for (const other of this.openedBy.get(request.mark) ?? [])
      if (other !== account) this.accounts.add(account).add(other);
  }
}

class Ledger {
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

  /** Remembering every request would take longer than all the rest, so only tangled accounts are summed that way. */
  requestEntries(accounts: Account[]): Entry[] {
    const tangles = new Tangles(accounts);
    const entries = new Map(accounts.map((account) => [account, this.sum(account, tangles)]));
    const seen = new Set<number>();
    for (const account of [...tangles.accounts].sort(parentsFirst))
      entries.set(account, this.sum(account, tangles, seen));
    return [...entries.values()].flat();
  }

  /**
   * A running total adds what it has over the highest before it that its session has lived through: its own, or the
   * one that a fork took over from its parent.
   */
  runningCostEntries(usage: SessionUsage[]): Entry[] {
    const totals = usage.flatMap(({ session, models }) =>
      models.flatMap(({ model, costs }) =>
        costs.map(([series, after, time, total]) => ({ session, models, model, series, after, time, total })),
      ),
    );
    return [...Map.groupBy(totals, (total) => total.series).values()].flatMap((series) =>
      series
        .sort((a, b) => a.total - b.total || parentsFirst(a, b))
        .flatMap(({ session, models, model, time, total }, at) => {
          const before = series
            .slice(0, at)
            .findLast(
              (other) => other.session === session || models.some(({ requests }) => hasRequest(requests, other.after)),
            );
          const cost = total - (before?.total ?? 0);
          const entry = cost > 0 && this.matches(session) && this.entryAt(session, model, time);
          return entry ? Object.assign(entry, { cost }) : [];
        }),
    );
  }

  /** Leaves out the requests in `seen`, and adds the others to it. */
  private sum(account: Account, tangles: Tangles, seen?: Set<number>): Entry[] {
    const { session, usage } = account;
    const wanted = this.matches(session);
    const entries: Entry[] = [];
    let last: Entry | undefined;
    for (const request = new RequestReader(usage.requests); request.next(); ) {
      if (!seen) tangles.note(account, request);
      else if (seen.has(request.mark)) continue;
      seen?.add(request.mark);
      const entry = wanted && this.entryAt(session, usage.model, request.time, last);
      if (!entry) continue;
      if (entry !== last) entries.push(entry);
      last = entry;
      const { counts } = request;
      entry.input += counts[0];
      entry.output += counts[1];
      entry.cacheRead += counts[2];
      entry.cacheWrite += counts[3];
      entry.cost += counts[4];
      entry.requests++;
    }
    return entries;
  }

  /** `last` if it is of the right day, else a new entry; none for a time that is filtered out. */
  private entryAt(session: Session, model: string, seconds: number, last?: Entry): Entry | undefined {
    const time = seconds * 1000 || session.updated;
    if (time < this.since || time > this.until) return undefined;
    if (last && time >= last.span.from && time < last.span.to) return last;
    return new Entry(session, model, this.dayAround(time));
  }
}

export function ledgerOf(usage: SessionUsage[], filter: Filter): Entry[] {
  const ledger = new Ledger(filter);
  const accounts = usage.flatMap(({ session, models }) => models.map((own) => ({ session, usage: own })));
  return ledger.requestEntries(accounts).concat(ledger.runningCostEntries(usage));
}
