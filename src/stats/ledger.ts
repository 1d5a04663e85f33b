import { precedes } from "../catalog/forks";
import { COST, decodeRequests, FIELDS, MARK, MIN_REQUEST_BYTES, TIME, tokensAt } from "../catalog/requests";
import type { ModelUsage, RunningCost } from "../catalog/usage";
import type { Session } from "../session/model";

export interface SessionUsage extends ModelUsage {
  session: Session;
}

/** One session's requests to one model: `fields` from `start` up to `end`. */
export interface Account extends SessionUsage {
  start: number;
  end: number;
  /** What running totals of cost add, at times in epoch seconds. */
  charges: { time: number; cost: number }[];
}

/** The mark of a request that is counted elsewhere. */
export const REPEAT = -1;

/** Every request once, under the session that made it. There can be millions, so they stay in one flat array. */
export class Ledger {
  readonly fields: Float64Array;
  readonly accounts: Account[];

  constructor(usage: SessionUsage[]) {
    const most = Math.ceil(usage.reduce((sum, { requests }) => sum + requests.length, 0) / MIN_REQUEST_BYTES);
    this.fields = new Float64Array(most * FIELDS);
    let end = 0;
    this.accounts = usage.map((one) => {
      const start = end;
      end = decodeRequests(one.requests, this.fields, start);
      return { ...one, start, end, charges: [] };
    });
    this.chargeRunningCosts();
    this.strikeRepeats(end / FIELDS);
  }

  /**
   * A total adds what it has over the highest before it that its session has lived through: its own, or the one that
   * a fork took over from its parent.
   */
  private chargeRunningCosts(): void {
    const totals = this.accounts.flatMap((account) => account.costs.map((cost) => ({ account, cost })));
    const accountsOf = Map.groupBy(totals.length > 0 ? this.accounts : [], ({ session }) => session);
    const holds = (session: Session, [, after]: RunningCost): boolean =>
      (accountsOf.get(session) ?? []).some(({ start, end }) => this.fields.subarray(start, end).includes(after));
    for (const series of Map.groupBy(totals, ({ account, cost }) => `${cost[0]} ${account.model}`).values()) {
      series.sort((a, b) => a.cost[3] - b.cost[3] || (precedes(a.account.session, b.account.session) ? -1 : 1));
      for (const [at, { account, cost }] of series.entries()) {
        const before = series
          .slice(0, at)
          .findLast((other) => other.account === account || holds(account.session, other.cost));
        account.charges.push({ time: cost[2], cost: cost[3] - (before?.cost[3] ?? 0) });
      }
    }
  }

  private strikeRepeats(count: number): void {
    const { fields, accounts } = this;
    // Open addressing on the marks, which are hashes already. A slot holds a request's number plus one.
    const slots = new Int32Array(2 ** Math.ceil(Math.log2(count * 1.5 + 1)));
    const accountOf = new Int32Array(count);
    const mask = slots.length - 1;
    for (const [index, { start, end, session }] of accounts.entries()) {
      for (let at = start, request = start / FIELDS; at < end; at += FIELDS, request++) {
        const mark = fields[at + MARK] as number;
        let slot = mark & mask;
        while (slots[slot] && fields[((slots[slot] as number) - 1) * FIELDS + MARK] !== mark) slot = (slot + 1) & mask;
        accountOf[request] = index;
        const rival = (slots[slot] as number) - 1;
        if (rival < 0) slots[slot] = request + 1;
        else if (precedes(session, (accounts[accountOf[rival] as number] as Account).session)) {
          this.merge(at, rival * FIELDS);
          slots[slot] = request + 1;
        } else this.merge(rival * FIELDS, at);
      }
    }
  }

  /** A reply that was still streaming has a later record with more in it. */
  private merge(kept: number, repeat: number): void {
    const { fields } = this;
    if (tokensAt(fields, repeat) > tokensAt(fields, kept))
      fields.copyWithin(kept + TIME + 1, repeat + TIME + 1, repeat + COST + 1);
    fields[repeat + MARK] = REPEAT;
  }
}
