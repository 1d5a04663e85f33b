// Agents give a tool call little time, and a first index takes longer. These answer from what is there, and say so.
import type { Catalog } from "../../catalog/catalog";
import { type SearchOptions, type SearchResult, search } from "../../catalog/search";
import { startUpkeep } from "../../features/upkeep/background";
import { plural } from "../../platform/format";

const PATIENCE_MS = 2000;
const SCAN_MS = 900;

export interface Answer<Item> {
  items: Item[];
  /** Says what was not looked at. */
  caveat?: string;
}

function incomplete(what: string): string {
  return `Incomplete: ${what}. cw is still indexing, so ask again in a minute for the rest.`;
}

/** Runs work that starts by bringing the index up to date, for as long as a call can spare. */
export async function indexInTime<Result extends { unindexed: number }>(
  catalog: Catalog,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result & { caveat?: string }> {
  const result = await work(AbortSignal.timeout(PATIENCE_MS));
  if (result.unindexed === 0) return result;
  startUpkeep(catalog.host);
  return { ...result, caveat: incomplete(`${plural(result.unindexed, "session")} could not be looked at yet`) };
}

export function searchInTime(
  catalog: Catalog,
  text: string,
  options: SearchOptions,
  find: (catalog: Catalog, text: string, options: SearchOptions) => Promise<SearchResult> = search,
): Promise<SearchResult & { caveat?: string }> {
  return indexInTime(catalog, (signal) => find(catalog, text, { ...options, signal, scanMs: SCAN_MS }));
}

export async function listInTime<Item>(
  catalog: Catalog,
  list: (signal: AbortSignal) => Promise<Item[]>,
): Promise<Answer<Item>> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const items = await list(signal);
  if (!signal.aborted) return { items };
  startUpkeep(catalog.host);
  return { items, caveat: incomplete("older sessions may be missing") };
}
