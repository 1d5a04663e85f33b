import type { Catalog } from "../../catalog/catalog";
import { hitJson } from "../../catalog/json";
import { listedRow, saveListing } from "../../catalog/last-listing";
import { type Hit, search as searchSessions } from "../../catalog/search";
import { palette } from "../../display/colors";
import { highlight } from "../../display/highlight";
import { defineCommand, jsonOption } from "../command";
import { filterFrom, filterOptions, limitFrom, limitOption } from "../filters";
import { print, printJson, tell } from "../output";
import { withCatalog } from "../sessions";
import { sessionTable } from "../table";

const DEFAULT_HITS = 10;
const HEADINGS = { exact: "exact matches", words: "word matches" };

async function printHits(catalog: Catalog, hits: Hit[]): Promise<void> {
  const { withChildren } = await import("../../catalog/children");
  const sessions = await withChildren(
    catalog,
    hits.map((hit) => hit.session),
  );
  printJson(hits.map((hit, at) => ({ row: at + 1, ...hitJson({ ...hit, session: sessions[at] ?? hit.session }) })));
}

export const search = defineCommand({
  usage: "TEXT",
  details:
    "Exact matches hold TEXT as typed, in any case; up to three Latin letters match whole words only.\n" +
    "Word matches follow: sessions that have every word of it. Rows are numbered for `cw N`.",
  options: {
    ...filterOptions,
    ...limitOption,
    all: { help: `every hit, not only the top ${DEFAULT_HITS}` },
    hidden: { help: "list subagent runs and reviews themselves" },
    machines: { help: "search every known machine too" },
    ...jsonOption,
  },
  examples: [
    'cw search "connection refused"',
    "cw search 握手 --tool claude --since 1w",
    "cw search -- --force-with-lease",
  ],
  run: ({ host, flags, words }) =>
    withCatalog(
      host,
      async (catalog) => {
        const limit = limitFrom(flags) ?? (flags.all ? Number.POSITIVE_INFINITY : DEFAULT_HITS);
        const request = { ...filterFrom(host, flags), hidden: flags.hidden, limit };
        const find = flags.machines ? (await import("../../machines/search")).searchMachines : searchSessions;
        const { hits, limited } = await find(catalog, words.join(" "), request);
        saveListing(
          host,
          hits.map(({ session }) => listedRow(session)),
        );
        if (flags.json) await printHits(catalog, hits);
        else if (hits.length === 0) tell("No session matches.");
        else {
          const colors = await palette(host);
          const rows = hits.map(({ session, match, snippet, highlights }, at) => ({
            session,
            heading: match === hits[at - 1]?.match ? undefined : HEADINGS[match],
            detail: highlight(snippet, highlights, colors, colors.dim),
          }));
          print((await sessionTable(catalog, rows)).join("\n"));
          if (limited) tell(`The top ${limit} are shown; --all lists every hit.`);
        }
        return hits.length > 0 ? 0 : 1;
      },
      "Indexing",
    ),
});
