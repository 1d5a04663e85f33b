/** Usage is what a store says of one request to a model. A count that is missing, or no positive number, is 0. */
export interface Usage {
  /** The id names the request wherever it is recorded, forks included. Of records with one id, the last counts. */
  id: string;
  time: unknown;
  /** The model defaults to the session's current one. */
  model?: string;
  /** The input is the prompt tokens that were neither read from a cache nor written to one. */
  input?: number;
  /** A store that counts cached tokens as part of the prompt gives this in place of `input`. */
  prompt?: number;
  /** The output includes reasoning. */
  output?: number;
  cacheRead?: number;
  cacheWrite?: number;
  /** This part of the cache writes is kept for an hour, which Anthropic charges more for. */
  longCacheWrite?: number;
  /** The cost is in US dollars. */
  cost?: number;
  /** A store that has only a running total of `model`'s cost gives the total after the request `id`, and when it began. */
  costSoFar?: { series: string; total?: number; since?: unknown };
}

export function amount(value: unknown): number {
  return typeof value === "number" && value > 0 && value < 2 ** 48 ? value : 0;
}
