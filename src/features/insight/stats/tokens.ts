import { COST_UNITS } from "../../../catalog/archive";
import type { Filter, Project } from "../../../catalog/sessions";
import { type Entry, ledgerOf, type SessionUsage } from "./ledger";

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

function tally(entries: Entry[]): Tokens {
  let [input, output, cacheRead, cacheWrite, requests, cost] = [0, 0, 0, 0, 0, 0];
  for (const entry of entries) {
    input += entry.input;
    output += entry.output;
    cacheRead += entry.cacheRead;
    cacheWrite += entry.cacheWrite;
    requests += entry.requests;
    cost += entry.cost;
  }
  const total = input + output + cacheRead + cacheWrite;
  return { total, input, output, cacheRead, cacheWrite, requests, cost: cost / COST_UNITS || null };
}

function ranked<Label>(
  entries: Entry[],
  keyOf: (entry: Entry) => string,
  label: (entry: Entry) => Label,
): (Label & Tokens)[] {
  return [...Map.groupBy(entries, keyOf).values()]
    .map((own) => ({ ...label(own[0] as Entry), ...tally(own) }))
    .sort((a, b) => b.total - a.total);
}

function byDay(entries: Entry[]): TokenStats["days"] {
  return [...Map.groupBy(entries, ({ span }) => span.day)]
    .sort(([a], [b]) => (a < b ? 1 : -1))
    .map(([day, own]) => {
      const tools: Record<string, number> = {};
      for (const [tool, some] of Map.groupBy(own, ({ session }) => session.tool)) tools[tool] = tally(some).total;
      return { day, ...tally(own), tools };
    });
}

/**
 * `usage` is every session's, so that a request stays its maker's whatever is filtered out. `since` and `until` choose
 * requests, and the other filters sessions.
 */
export function countTokens(usage: SessionUsage[], filter: Filter, projectAt: (cwd: string) => Project): TokenStats {
  const entries = ledgerOf(usage, filter);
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
      ({ session }) => projectAt(session.cwd).root,
      ({ session }) => projectAt(session.cwd),
    ),
    days: byDay(entries),
  };
}
