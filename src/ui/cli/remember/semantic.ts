// This is the semantic section of `cw search`.

import type { Catalog } from "../../../catalog/catalog";
import type { JudgedHit, SearchOptions, SearchResult } from "../../../catalog/search";
import { saveHits } from "../../../catalog/sessions";
import { chosenJudges } from "../../../features/knowledge/judge/choice";
import { JudgeError } from "../../../features/knowledge/judge/judge";
import { type SemanticOptions, semanticSearch } from "../../../features/knowledge/judge/semantic-search";
import { optionalVault } from "../../../features/knowledge/notes/marks";
import { describeError } from "../../../platform/errors";
import { plural } from "../../../platform/format";
import type { Host } from "../../../platform/host";
import { palette } from "../../display/colors";
import { outputWidth, print, tell, warn } from "../output";
import { sessionTable } from "../table";
import { userWords } from "../words";
import { withJudge } from "./judge";

interface JudgeFlags {
  judge?: string;
  why?: boolean;
  json?: boolean;
}

const REASON_INDENT = "       ";

/** Finds and prints the hits that follow the `local` ones. */
type Section = (catalog: Catalog, text: string, request: SearchOptions, local: SearchResult) => Promise<JudgedHit[]>;

/**
 * Asks the judge, and says how many sessions it saw, since that is seldom all. A judge that fails costs this section
 * alone.
 */
function askJudge(catalog: Catalog, text: string, options: SemanticOptions, flags: JudgeFlags): Promise<JudgedHit[]> {
  return withJudge(catalog.host, flags, "Searching by meaning", async (judge) => {
    try {
      const { hits, seen, failure } = await semanticSearch(catalog, judge, text, options);
      if (failure) warn(`half of the semantic search failed: ${describeError(failure)}`);
      tell(
        seen > 0
          ? `${judge.answeredBy} saw ${plural(seen, "session")} and picked ${hits.length}.`
          : "There is no other session for a judge to see.",
      );
      return hits;
    } catch (error) {
      if (!(error instanceof JudgeError)) throw error;
      warn(describeError(error));
      return [];
    }
  });
}

async function printSection(catalog: Catalog, hits: JudgedHit[], firstRow: number, inFull = false): Promise<void> {
  const { host } = catalog;
  const rows = hits.map(({ session, why }, at) => ({
    session,
    cells: { number: String(firstRow + at), why: inFull ? "" : why },
  }));
  const { columns, sections } = (await userWords()).strings.listing;
  const [header = "", ...lines] = await sessionTable(catalog, rows, { header: { why: inFull ? "" : columns.why } });
  const colors = await palette(host);
  const width = Math.min(outputWidth(host), 1000) - REASON_INDENT.length;
  const reason = (at: number): string[] =>
    Bun.wrapAnsi(hits[at]?.why ?? "", width, { hard: true })
      .split("\n")
      .map((line) => REASON_INDENT + colors.dim(line));
  print(
    [colors.bold(sections.judge), header, ...lines.flatMap((line, at) => [line, ...(inFull ? reason(at) : [])])].join(
      "\n",
    ),
  );
}

/** Refuses a judge's misspelt name now, before any work. */
export function semanticSection(host: Host, flags: JudgeFlags): Section {
  chosenJudges(host, flags.judge);
  return async (catalog, text, { limit, ...scope }, { hits: local, unindexed }) => {
    const except = local.map(({ session }) => session.key);
    const options = { ...scope, except, vault: optionalVault(catalog), asIndexed: unindexed > 0 };
    const picked = await askJudge(catalog, text, options, flags);
    const hits = picked.slice(0, limit);
    saveHits(host, [...local, ...hits]);
    if (flags.json || hits.length === 0) return hits;
    await printSection(catalog, hits, local.length + 1, flags.why);
    const words = await userWords();
    if (picked.length > hits.length) tell(words.fill(words.strings.listing.limited, { limit: hits.length }));
    return hits;
  };
}
