// `cw resume` searches for words that name no session, and lets the user choose among the hits.
import type { Catalog } from "../../../catalog/catalog";
import { CwError, UsageError } from "../../../platform/errors";
import { isTerminal } from "../../../platform/terminal";
import type { Session } from "../../../session/model";
import { printHits, searchInTime } from "../find/hits";
import { askLine, question, userWords } from "../words";

const OFFERED_HITS = 5;

export async function chooseAmongHits(
  catalog: Catalog,
  text: string,
  tool: string | undefined,
  waits: boolean,
): Promise<Session> {
  const result = await searchInTime(
    catalog,
    text,
    { tools: tool ? [tool] : undefined, forTable: true, limit: OFFERED_HITS },
    { waits },
  );
  const { hits } = result;
  const nothing = (await userWords()).strings.listing.noMatch;
  // A mistyped id has no hits, and must not cost the row numbers of the last listing.
  await printHits(catalog, result, nothing, { isListing: hits.length > 0 });
  if (hits.length === 0) throw new CwError("nothing was resumed", "give a row number, an id prefix or other words");
  const later = "cw resume N resumes a row";
  if (!isTerminal(0) || !isTerminal(1)) throw new UsageError("there is no terminal to ask which session", later);
  // An input method for Chinese or Japanese may type a full-width digit.
  const answer = (await askLine(await question("whichSession"))).normalize("NFKC");
  if (!answer) throw new CwError("nothing was resumed", later);
  const chosen = /^\d+$/.test(answer) ? hits[Number(answer) - 1] : undefined;
  if (!chosen) throw new UsageError(`there is no row "${answer}"`, later);
  return chosen.session;
}
