// This module runs in the browser too.
import type { Wording } from "../i18n/wording";

/** These figures say what some requests cost, in US dollars. Each request is in just one of them. */
export interface CostFigures {
  cost: number | null;
  estimatedCost: number | null;
  unpricedTokens: number;
}

/** `Intl` would do the same, and takes milliseconds to start. */
export function plainDollars(amount: number): string {
  return `$${amount.toFixed(2).replace(/\B(?=(?:\d{3})+\.)/g, ",")}`;
}

/** A `~` marks a sum that holds an estimate, and a `+` one that lacks tokens with no price. With no figure at all it is empty. */
export function costText(
  { cost, estimatedCost, unpricedTokens }: CostFigures,
  dollars: (amount: number) => string = plainDollars,
): string {
  if (cost === null && estimatedCost === null) return "";
  const sum = (cost ?? 0) + (estimatedCost ?? 0);
  const isTiny = sum > 0 && sum < 0.005 && !unpricedTokens;
  return (estimatedCost ? "~" : "") + (isTiny ? `<${dollars(0.01)}` : dollars(sum)) + (unpricedTokens ? "+" : "");
}

/** Says what the marks of `costText` stand for. */
export function costNotes({ estimatedCost, unpricedTokens }: CostFigures, words: Wording): string[] {
  const { estimated, unpriced } = words.strings.cost;
  return [
    ...(estimatedCost ? [estimated] : []),
    ...(unpricedTokens ? [words.fill(unpriced, { tokens: words.compact(unpricedTokens) })] : []),
  ];
}

/** Gives a session's cost for its header, with what the figure includes and lacks. */
export function costFact(figures: CostFigures | undefined, words: Wording): string | undefined {
  if (!figures) return undefined;
  const notes = costNotes(figures, words).join("; ");
  return (costText(figures) || "?") + (notes && ` (${notes})`);
}
