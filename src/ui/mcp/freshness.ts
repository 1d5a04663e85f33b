// Agents give a tool call little time, and a first index takes longer. These answer from what is there, and say so.
import { DIALOGUE } from "../../catalog/archive";
import type { Catalog, Observer } from "../../catalog/catalog";
import { type Hit, parseQuery, type SearchOptions, search, snippetOf } from "../../catalog/search";
import { type ListOptions, listSessions, matcherFor, withTitledSessions } from "../../catalog/sessions";
import { startUpkeep } from "../../features/upkeep/background";
import { CwError } from "../../platform/errors";
import { plural } from "../../platform/format";
import { isSearchable, type Session } from "../../session/model";

const PATIENCE_MS = 2000;
const SCAN_MS = 1500;

export interface Answer<Item> {
  items: Item[];
  /** Says what was not looked at. */
  caveat?: string;
}

class IndexBusy extends CwError {}

/** Gives up the wait for an index that another cw holds. */
export const IMPATIENT: Observer = {
  waiting() {
    throw new IndexBusy("another cw is building the index", "ask again in a minute");
  },
};

type Found = Pick<Hit, "session" | "snippet">;

function incomplete(what: string): string {
  return `Incomplete: ${what}. cw is still indexing, so ask again in a minute for the rest.`;
}

/** While another cw holds the index, the archive can still be read: as much recent dialogue as time allows. */
async function scanDialogue(catalog: Catalog, text: string, options: SearchOptions): Promise<Answer<Found>> {
  const { phrase, words } = parseQuery(text);
  const [first = phrase, ...others] = words;
  const matches = matcherFor(options);
  const deadline = performance.now() + SCAN_MS;
  const items: Found[] = [];
  let scanned = 0;
  catalog.fromArchive((archive) => {
    for (const row of archive.rowsSince(0)) {
      if (items.length === options.limit || performance.now() > deadline) break;
      const copy = archive.copy(row.copy);
      const session = row.hidden ? undefined : catalog.archivedSession(row.key, copy);
      if (!session || !matches(session)) continue;
      scanned++;
      const message = archive
        .messages(copy, [DIALOGUE])
        .find((one) => isSearchable(one) && [first, ...others].every(({ pattern }) => pattern.test(one.text)));
      if (message) items.push({ session, snippet: snippetOf(message.text, first) });
    }
  });
  return {
    items: await withTitledSessions(catalog, items),
    caveat: incomplete(`only the dialogue of ${plural(scanned, "session")} was searched`),
  };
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

export async function searchInTime(catalog: Catalog, text: string, options: SearchOptions): Promise<Answer<Found>> {
  try {
    const { hits, caveat } = await indexInTime(catalog, (signal) => search(catalog, text, { ...options, signal }));
    return { items: hits, caveat };
  } catch (error) {
    if (!(error instanceof IndexBusy)) throw error;
    return scanDialogue(catalog, text, options);
  }
}

export async function listInTime(catalog: Catalog, options: ListOptions): Promise<Answer<Session>> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const items = await listSessions(catalog, { ...options, signal });
  if (!signal.aborted) return { items };
  startUpkeep(catalog.host);
  return { items, caveat: incomplete("older sessions may be missing") };
}
