/** What a store says of one request to a model. A count that is missing, or no positive number, is 0. */
export interface Usage {
  /** Names the request wherever it is recorded, forks included. Of several records with one id, the last counts. */
  id: string;
  time: unknown;
  /** The session's current model by default. */
  model?: string;
  /** Prompt tokens that were neither read from a cache nor written to one. */
  input?: number;
  /** In place of `input`, for a store that counts cached tokens as part of the prompt. */
  prompt?: number;
  /** Reasoning included. */
  output?: number;
  cacheRead?: number;
  cacheWrite?: number;
  /** In US dollars. */
  cost?: number;
  /** For a store that has only a running total of `model`'s cost: the total after the request `id`. */
  costSoFar?: { series: string; total?: number };
}

export function amount(value: unknown): number {
  return typeof value === "number" && value > 0 && value < 2 ** 48 ? value : 0;
}
