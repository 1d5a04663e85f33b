import { COST_UNITS } from "../../../catalog/archive";
import type { Project } from "../../../catalog/sessions";
import type { Spending } from "./ledger";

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
}

export interface TokenStats extends Tokens {
  /** Each with the most tokens first. A model's name is empty when the store does not say. */
  tools: (Tokens & { tool: string })[];
  models: (Tokens & { model: string })[];
  projects: (Tokens & Project)[];
  /** Local days, newest first. `tools` has each one's total. */
  days: (Tokens & { day: string; tools: Record<string, number> })[];
}

function tally(entries: Spending[]): Tokens {
  let [input, output, cacheRead, cacheWrite, requests, cost] = [0, 0, 0, 0, 0, 0];
  for (const { counts, requests: count } of entries) {
    input += counts[0];
    output += counts[1];
    cacheRead += counts[2];
    cacheWrite += counts[3];
    cost += counts[4];
    requests += count;
  }
  const total = input + output + cacheRead + cacheWrite;
  return { total, input, output, cacheRead, cacheWrite, requests, cost: cost / COST_UNITS || null };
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
    days: byDay(entries),
  };
}
