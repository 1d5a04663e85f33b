import { COST_UNITS } from "../../../catalog/archive";
import type { Project } from "../../../catalog/sessions";
import { type Spending, tokensIn } from "./ledger";

export interface Tokens {
  /** The four kinds together. None is part of another. */
  total: number;
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  requests: number;
  /** US dollars, as far as the agents recorded them; null when none did. */
  cost: number | null;
  /** US dollars at list prices, for the requests with no recorded cost; null when none of them has a price. */
  estimatedCost: number | null;
  /** The tokens of the requests that have neither a recorded cost nor a price. */
  unpricedTokens: number;
  /** The two costs together; null while any tokens are unpriced. */
  totalCost: number | null;
}

export interface TokenStats extends Tokens {
  /** Each with the most tokens first. A model's name is empty when the store does not say. */
  tools: (Tokens & { tool: string })[];
  models: (Tokens & { model: string })[];
  projects: (Tokens & Project)[];
  /** The models that have unpriced tokens. */
  unpricedModels: string[];
  /** Local days, newest first. `tools` has each one's total. */
  days: (Tokens & { day: string; tools: Record<string, number> })[];
}

export function tally(entries: Spending[]): Tokens {
  let [input, output, cacheRead, cacheWrite, requests, cost] = [0, 0, 0, 0, 0, 0];
  let [estimated, unpricedTokens]: [number | null, number] = [null, 0];
  for (const { counts, requests: count, estimate } of entries) {
    if (estimate === "unpriced") unpricedTokens += tokensIn(counts);
    else if (estimate !== undefined) estimated = (estimated ?? 0) + Math.round(estimate);
    input += counts[0];
    output += counts[1];
    cacheRead += counts[2];
    cacheWrite += counts[3];
    cost += counts[4];
    requests += count;
  }
  const total = input + output + cacheRead + cacheWrite;
  return {
    total,
    input,
    output,
    cacheRead,
    cacheWrite,
    requests,
    cost: cost / COST_UNITS || null,
    estimatedCost: estimated && estimated / COST_UNITS,
    unpricedTokens,
    totalCost: unpricedTokens > 0 ? null : (cost + (estimated ?? 0)) / COST_UNITS,
  };
}

function ranked<Label>(
  entries: Spending[],
  keyOf: (entry: Spending) => string,
  label: (entry: Spending) => Label,
): (Label & Tokens)[] {
  return [...Map.groupBy(entries, keyOf).values()]
    .map((own) => ({ ...label(own[0] as Spending), ...tally(own) }))
    .sort((a, b) => b.total - a.total);
}

function byDay(entries: Spending[]): TokenStats["days"] {
  return [...Map.groupBy(entries, ({ day }) => day)]
    .sort(([a], [b]) => (a < b ? 1 : -1))
    .map(([day, own]) => {
      const tools: Record<string, number> = {};
      for (const [tool, some] of Map.groupBy(own, ({ session }) => session.tool)) tools[tool] = tally(some).total;
      return { day, ...tally(own), tools };
    });
}

/** Gives the keys of the sessions that cost most, each with its subagents. Those with no cost follow by their tokens. */
export function costliest(entries: Spending[], limit: number): (Tokens & { key: string })[] {
  const spent = ({ cost, estimatedCost }: Tokens): number => (cost ?? 0) + (estimatedCost ?? 0);
  const owners = ranked(
    entries,
    ({ owner }) => owner,
    ({ owner }) => ({ key: owner }),
  );
  return owners.sort((a, b) => spent(b) - spent(a) || b.total - a.total || (a.key < b.key ? -1 : 1)).slice(0, limit);
}

export function countTokens(entries: Spending[], projectAt: (root: string) => Project): TokenStats {
  return {
    ...tally(entries),
    tools: ranked(
      entries,
      ({ session }) => session.tool,
      ({ session }) => ({ tool: session.tool }),
    ),
    models: ranked(
      entries,
      ({ model }) => model,
      ({ model }) => ({ model }),
    ),
    projects: ranked(
      entries,
      ({ session }) => session.project,
      ({ session }) => projectAt(session.project),
    ),
    unpricedModels: [
      ...new Set(entries.flatMap(({ model, estimate }) => (estimate === "unpriced" ? model : []))),
    ].sort(),
    days: byDay(entries),
  };
}
