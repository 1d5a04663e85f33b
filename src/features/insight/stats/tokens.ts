import { CACHE_READ, CACHE_WRITE, COST, COST_UNITS, INPUT, OUTPUT } from "../../../catalog/archive";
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

/** A sum takes entries one at a time, so that one pass over them fills every table. */
class Sum {
  private input = 0;
  private output = 0;
  private cacheRead = 0;
  private cacheWrite = 0;
  private requests = 0;
  private cost = 0;
  private estimated: number | null = null;
  private unpricedTokens = 0;

  constructor(readonly key = "") {}

  add({ counts, requests, estimate }: Spending): void {
    if (estimate === "unpriced") this.unpricedTokens += tokensIn(counts);
    else if (estimate !== undefined) this.estimated = (this.estimated ?? 0) + Math.round(estimate);
    this.input += counts[INPUT];
    this.output += counts[OUTPUT];
    this.cacheRead += counts[CACHE_READ];
    this.cacheWrite += counts[CACHE_WRITE];
    this.cost += counts[COST];
    this.requests += requests;
  }

  get total(): number {
    return this.input + this.output + this.cacheRead + this.cacheWrite;
  }

  /** This is what was recorded and what is estimated, in `COST_UNITS`. */
  get spent(): number {
    return this.cost + (this.estimated ?? 0);
  }

  tokens(): Tokens {
    const { total, input, output, cacheRead, cacheWrite, requests, cost, estimated, unpricedTokens } = this;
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
      totalCost: unpricedTokens > 0 ? null : this.spent / COST_UNITS,
    };
  }
}

type Sums = Map<string, Sum>;

const newSum = (key: string): Sum => new Sum(key);

export function tally(entries: Spending[]): Tokens {
  const sum = new Sum();
  for (const entry of entries) sum.add(entry);
  return sum.tokens();
}

function ranked<Label>(sums: Sums, label: (key: string) => Label): (Label & Tokens)[] {
  return [...sums.values()].map((sum) => ({ ...label(sum.key), ...sum.tokens() })).sort((a, b) => b.total - a.total);
}

function costliestFirst(a: Sum, b: Sum): number {
  return b.spent - a.spent || b.total - a.total || (a.key < b.key ? -1 : 1);
}

/** Gives the keys of the sessions that cost most, each with its subagents. Those with no cost follow by their tokens. */
export function costliest(entries: Spending[], limit: number): (Tokens & { key: string })[] {
  const owners: Sums = new Map();
  for (const entry of entries) owners.getOrInsertComputed(entry.owner, newSum).add(entry);
  // Most sums are beaten by the last of the best so far, and need no sorting.
  let [best, last]: [Sum[], Sum?] = [[]];
  for (const sum of owners.values()) {
    if ((last && costliestFirst(last, sum) < 0) || best.push(sum) <= 2 * limit) continue;
    best = best.sort(costliestFirst).slice(0, limit);
    last = best.at(-1);
  }
  return best
    .sort(costliestFirst)
    .slice(0, limit)
    .map((sum) => ({ key: sum.key, ...sum.tokens() }));
}

export function countTokens(entries: Spending[], projectAt: (root: string) => Project): TokenStats {
  const [tools, models, projects, days]: [Sums, Sums, Sums, Sums] = [new Map(), new Map(), new Map(), new Map()];
  const toolsOfDay = new Map<string, Record<string, number>>();
  for (const entry of entries) {
    const { session, model, day, counts } = entry;
    tools.getOrInsertComputed(session.tool, newSum).add(entry);
    models.getOrInsertComputed(model, newSum).add(entry);
    projects.getOrInsertComputed(session.project, newSum).add(entry);
    days.getOrInsertComputed(day, newSum).add(entry);
    const totals = toolsOfDay.getOrInsert(day, {});
    totals[session.tool] = (totals[session.tool] ?? 0) + tokensIn(counts);
  }
  const unpriced = entries.filter(({ estimate }) => estimate === "unpriced");
  return {
    ...tally(entries),
    tools: ranked(tools, (tool) => ({ tool })),
    models: ranked(models, (model) => ({ model })),
    projects: ranked(projects, projectAt),
    unpricedModels: [...new Set(unpriced.map(({ model }) => model))].sort(),
    days: [...days.values()]
      .map((sum) => ({ day: sum.key, ...sum.tokens(), tools: toolsOfDay.get(sum.key) ?? {} }))
      .sort((a, b) => (a.day < b.day ? 1 : -1)),
  };
}
