// The semantic section of `cw search`.
import type { Catalog } from "../../catalog/catalog";
import { plural } from "../../display/format";
import { type SemanticOptions, type SemanticResult, semanticSearch } from "../../judge/semantic";
import { optionalVault } from "../../notes/marks";
import { describeError } from "../../platform/errors";
import { tell, warn } from "../output";
import { withJudge } from "./judge";

/** The judge's hits. It says how many sessions the judge saw, since that is seldom all of them. */
export function judgedHits(catalog: Catalog, text: string, options: SemanticOptions, flags: { judge?: string }): Promise<SemanticResult["hits"]> {
  return withJudge(catalog.host, flags, "Searching by meaning", async (judge) => {
    const { hits, seen, failure } = await semanticSearch(catalog, judge, text, { ...options, vault: optionalVault(catalog) });
    if (failure) warn(`half of the semantic search failed: ${describeError(failure)}`);
    if (seen > 0) tell(`${judge.answeredBy} saw ${plural(seen, "session")} and picked ${hits.length}.`);
    return hits;
  });
}
