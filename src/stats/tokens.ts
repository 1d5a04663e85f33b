import { type Filter, matcherFor } from "../catalog/filter";
import type { Project } from "../catalog/project";
import { CACHE_READ, CACHE_WRITE, COST, COST_UNITS, FIELDS, INPUT, MARK, OUTPUT, TIME } from "../catalog/requests";
import { type DaySpan, dayFinder } from "./days";
import { type Account, Ledger, REPEAT, type SessionUsage } from "./ledger";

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

class Sum {
  input = 0;
  output = 0;
  cacheRead = 0;
  cacheWrite = 0;
  requests = 0;
  cost = 0;
}

/** What one session spent on one model in one day. */
interface Entry {
  account: Account;
  day: string;
  sum: Sum;
}

function entriesOf({ fields, accounts }: Ledger, filter: Filter): Entry[] {
  const { since = 0, until = Number.POSITIVE_INFINITY } = filter;
  const matches = matcherFor({ ...filter, since: undefined, until: undefined });
  const dayAround = dayFinder();
  const entries: Entry[] = [];
  for (const account of accounts) {
    if (!matches(account.session)) continue;
    let span: DaySpan | undefined;
    let sum = new Sum();
    const sumAt = (seconds: number): Sum | undefined => {
      const time = seconds * 1000 || account.session.updated;
      if (time < since || time > until) return undefined;
      if (!span || time < span.from || time >= span.to) {
        [span, sum] = [dayAround(time), new Sum()];
        entries.push({ account, day: span.day, sum });
      }
      return sum;
    };
    for (let at = account.start; at < account.end; at += FIELDS) {
      const into = fields[at + MARK] !== REPEAT && sumAt(fields[at + TIME] as number);
      if (!into) continue;
      into.input += fields[at + INPUT] as number;
      into.output += fields[at + OUTPUT] as number;
      into.cacheRead += fields[at + CACHE_READ] as number;
      into.cacheWrite += fields[at + CACHE_WRITE] as number;
      into.cost += fields[at + COST] as number;
      into.requests++;
    }
    for (const { time, cost } of account.charges) {
      const into = cost > 0 && sumAt(time);
      if (into) into.cost += cost;
    }
  }
  return entries;
}

function tally(entries: Entry[]): Tokens {
  let { input, output, cacheRead, cacheWrite, requests, cost } = new Sum();
  for (const { sum } of entries) {
    input += sum.input;
    output += sum.output;
    cacheRead += sum.cacheRead;
    cacheWrite += sum.cacheWrite;
    requests += sum.requests;
    cost += sum.cost;
  }
  const total = input + output + cacheRead + cacheWrite;
  return { total, input, output, cacheRead, cacheWrite, requests, cost: cost / COST_UNITS || null };
}

function ranked<Label>(
  entries: Entry[],
  keyOf: (account: Account) => string,
  label: (account: Account) => Label,
): (Label & Tokens)[] {
  return [...Map.groupBy(entries, ({ account }) => keyOf(account)).values()]
    .map((own) => ({ ...label((own[0] as Entry).account), ...tally(own) }))
    .sort((a, b) => b.total - a.total);
}

function byDay(entries: Entry[]): TokenStats["days"] {
  return [...Map.groupBy(entries, ({ day }) => day)]
    .sort(([a], [b]) => (a < b ? 1 : -1))
    .map(([day, own]) => {
      const tools: Record<string, number> = {};
      for (const [tool, some] of Map.groupBy(own, ({ account }) => account.session.tool))
        tools[tool] = tally(some).total;
      return { day, ...tally(own), tools };
    });
}

/**
 * `usage` is every session's, so that a request stays its maker's whatever is filtered out. `since` and `until` choose
 * requests, and the other filters sessions.
 */
export function countTokens(usage: SessionUsage[], filter: Filter, projectAt: (cwd: string) => Project): TokenStats {
  const entries = entriesOf(new Ledger(usage), filter);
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
