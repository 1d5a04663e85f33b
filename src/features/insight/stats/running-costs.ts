// Claude Code records no cost for a request, but a running total for each model when it exits, which includes its subagents.
import type { RunningCost, StoredDay } from "../../../catalog/archive";

export type StoredTotal = RunningCost & { copy: number };

/**
 * A running total adds what it has over the highest before it that its session has lived through: its own, or the one
 * that a fork took over from its parent. `order` puts a parent's copy before its fork's.
 */
export function increases(
  totals: StoredTotal[],
  days: StoredDay[],
  order: (a: StoredTotal, b: StoredTotal) => number,
): (StoredTotal & { cost: number })[] {
  if (totals.length === 0) return [];
  const daysOf = Map.groupBy(days, ({ copy }) => copy);
  return [...Map.groupBy(totals, (total) => total.series).values()].flatMap((series) =>
    series
      .sort((a, b) => a.total - b.total || order(a, b))
      .flatMap((own, at) => {
        const hasRequest = (mark: number): unknown =>
          daysOf.get(own.copy)?.some(({ marks }) => marks.includes(mark | 0));
        const before = series.slice(0, at).findLast((other) => other.copy === own.copy || hasRequest(other.after));
        const cost = own.total - (before?.total ?? 0);
        return cost > 0 ? { ...own, cost } : [];
      }),
  );
}

/** Says how many of the requests between two times a session's running totals have paid for. */
export function coverage(totals: RunningCost[], first: number, last: number): "all" | "some" | "none" {
  if (totals.some(({ since, time }) => since <= first && last <= time)) return "all";
  return totals.some(({ since, time }) => since <= last && first <= time) ? "some" : "none";
}

/** Divides a whole number in proportion to some weights, and loses nothing to rounding. */
export function shares(amount: number, weights: number[]): number[] {
  let [amountLeft, weightLeft] = [amount, weights.reduce((a, b) => a + b, 0)];
  return weights.map((weight) => {
    const share = Math.round(amountLeft * (weight / weightLeft));
    [amountLeft, weightLeft] = [amountLeft - share, weightLeft - weight];
    return share;
  });
}
