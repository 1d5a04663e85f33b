// `cw search` and `cw resume WORDS` share this way to search, and to print what was found.
import type { Catalog } from "../../../catalog/catalog";
import { PARTS, type SearchOptions, type SearchResult, search } from "../../../catalog/search";
import { saveHits } from "../../../catalog/sessions";
import { mayDetach } from "../../../features/upkeep/background";
import { UsageError } from "../../../platform/errors";
import { isTerminal } from "../../../platform/terminal";
import { highlight, palette } from "../../display/colors";
import { correctionsText, hitMarksText } from "../../display/hits";
import type { Flags } from "../command";
import { leaveToBackground } from "../keeping";
import { print, tell } from "../output";
import { sessionTable } from "../table";
import { userWords } from "../words";

/** Indexing stops this long after cw has started, which leaves time to commit, rank and print within three seconds. */
const PATIENCE_MS = 2000;
const SCAN_MS = 900;

export const strictnessOptions = {
  exact: { help: "only sessions that hold TEXT as typed, newest first" },
  in: { value: "PART", help: `look only in ${PARTS.join(", ")}` },
} as const;

export function strictnessFrom(flags: Flags<typeof strictnessOptions>): Pick<SearchOptions, "exact" | "in"> {
  const part = PARTS.find((name) => name === flags.in);
  if (flags.in !== undefined && !part)
    throw new UsageError(`--in cannot be "${flags.in}"`, `give one of ${PARTS.join(", ")}`);
  return { exact: flags.exact, in: part };
}

/**
 * On a terminal, gives the hits in what could be indexed in time, and leaves the rest to the background process. It waits
 * for the whole answer where a program reads it, or where no such process could finish the work.
 */
export async function searchInTime(
  catalog: Catalog,
  text: string,
  options: SearchOptions,
  { waits = false, find = search } = {},
): Promise<SearchResult> {
  if (waits || !isTerminal(1) || !mayDetach(catalog.host)) return find(catalog, text, options);
  const signal = AbortSignal.timeout(Math.max(0, Math.round(PATIENCE_MS - performance.now())));
  const result = await find(catalog, text, { ...options, signal, scanMs: SCAN_MS });
  if (result.unindexed === 0) return result;
  if (catalog.inMemory) return find(catalog, text, options);
  catalog.observer.progress?.(1, 1);
  leaveToBackground();
  return result;
}

/** Prints the hits as one ranked list, by default the new last listing. `nothing` is what to say if there are none. */
export async function printHits(
  catalog: Catalog,
  result: SearchResult,
  nothing: string,
  { isListing = true } = {},
): Promise<void> {
  const { hits, corrections, unindexed } = result;
  const [words, colors] = [await userWords(), await palette(catalog.host)];
  const { listing } = words.strings;
  if (isListing) saveHits(catalog.host, hits);
  if (corrections.length > 0) tell(correctionsText(corrections, words));
  const rows = hits.map((hit) => {
    const marks = hitMarksText(hit, words);
    const snippet = highlight(hit.snippet, hit.highlights, colors, colors.dim);
    return { session: hit.session, detail: (marks && colors.cyan(marks)) + snippet };
  });
  if (rows.length > 0) print((await sessionTable(catalog, rows)).join("\n"));
  else tell(unindexed > 0 ? listing.noMatchYet : nothing);
  if (unindexed > 0) tell(words.fill(listing.unindexed, { count: unindexed }));
}
