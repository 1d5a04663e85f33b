import * as z from "zod";
import { lineSchema } from "../../agents/formats/portable";
import type { Catalog } from "../../catalog/catalog";
import {
  findSpans,
  type Hit,
  type Part,
  phraseOf,
  type SearchOptions,
  type SearchResult,
  type Span,
  search,
  wordTermsOf,
} from "../../catalog/search";
import { matcherFor } from "../../catalog/sessions";
import { HIDDEN_REASONS, isRemote, type Session } from "../../session/model";
import { type ProjectPlace, projectPlace } from "./directories";
import { onEach, reachableMachines, reportAge, reportNoMachines } from "./fleet";
import { distinctBy, fleetKey, importOfAny, threadKey } from "./identity";
import { entrySchema, identityOf, MAX_INDEX_BYTES, remoteSession } from "./machine-index";
import { mirroredMachines } from "./mirror";
import { askPeer, filterForPeer, MAX_PEER_HITS } from "./peer-request";
import { type Standings, standingsOf } from "./standings";
import { pruneSyncedIndexes, searchSynced } from "./synced-index";

const offset = z.int().nonnegative();

/** cw 0.1.0 sends nothing after `hidden`. */
const hitSchema = entrySchema.extend({
  match: z.enum(["exact", "words"]),
  where: z.enum(["title", "summary", "user", "assistant", "call", "result", "output", "task", "recap"]),
  snippet: lineSchema(400),
  hidden: z.enum(HIDDEN_REASONS).nullable().catch(null),
  score: z.number().nonnegative().catch(0),
  aside: z.enum(["branch", "recap"]).nullable().catch(null),
  highlights: z.array(z.tuple([offset, offset])).catch([]),
  place: z
    .object({
      run: entrySchema.shape.id.nullable(),
      branch: offset.nullable(),
      message: offset,
      start: offset,
      end: offset,
    })
    .nullable()
    .catch(null),
});

const answerSchema = z.object({
  hits: z.array(z.unknown()),
  corrections: z
    .array(z.tuple([lineSchema(100), lineSchema(100)]))
    .max(20)
    .catch([]),
  ranked: z.boolean().catch(false),
});

const ROLES_IN_PART: Record<Part, Hit["where"][]> = {
  prompts: ["user"],
  replies: ["assistant", "task"],
  tools: ["call", "result", "output"],
};

/** This is what one machine found, best first. */
interface Found extends Pick<SearchResult, "hits" | "corrections"> {
  /** The machine runs cw 0.1.0, which gives no scores. */
  unranked?: boolean;
}

function areInOrder(spans: Span[], length: number): boolean {
  return [...spans.flat(), length].every((edge, at, edges) => edge >= (edges[at - 1] ?? 0));
}

function hitFrom(raw: unknown, text: string, machine: { name: string; ssh: string }): Hit | undefined {
  const hit = hitSchema.safeParse(raw).data;
  if (!hit) return undefined;
  const { match, score, where, aside, place, snippet } = hit;
  const session = { ...remoteSession(hit, machine), hidden: hit.hidden };
  const highlights =
    hit.highlights.length > 0 && areInOrder(hit.highlights, snippet.length)
      ? hit.highlights
      : findSpans(snippet, match === "exact" ? [phraseOf(text)] : wordTermsOf(text));
  return { session, match, score, snippet, highlights, where, aside, place };
}

/** cw 0.1.0 ignores three options, so they are applied here as far as its hits allow. */
function filterUnranked(catalog: Catalog, name: string, hits: Hit[], options: SearchOptions): Hit[] {
  const { exact, in: part, project } = options;
  const inProject = matcherFor({ project, hidden: true });
  const lacking = [part && "--in", project !== undefined && "--project"].filter(Boolean).join(" and ");
  if (lacking)
    catalog.notices.add(
      `the cw on ${name} is too old for ${lacking}, so hits there may be missing; run cw machines update`,
    );
  return hits.filter(
    ({ session, match, where }) =>
      (!exact || match === "exact") && (!part || ROLES_IN_PART[part].includes(where)) && inProject(session),
  );
}

async function searchOverSsh(
  catalog: Catalog,
  { target, name }: { target: string; name: string },
  text: string,
  options: SearchOptions,
  project: ProjectPlace | undefined,
): Promise<Found> {
  const { hidden, forTable, exact, in: part } = options;
  const ask = async (limit: number): Promise<Found> => {
    const sent = { ...filterForPeer(options, project), hidden, forTable, exact, in: part, limit };
    const request = { ask: "search", text, options: sent } as const;
    const answer = await askPeer(catalog.host, target, request, answerSchema, MAX_INDEX_BYTES);
    const hits = answer.hits.slice(0, limit).flatMap((raw) => hitFrom(raw, text, { name, ssh: target }) ?? []);
    if (answer.ranked) return { hits, corrections: answer.corrections };
    const mayHaveCutWanted = (exact || part || project) && hits.length === limit && limit < MAX_PEER_HITS;
    if (mayHaveCutWanted) return ask(MAX_PEER_HITS);
    return { hits: filterUnranked(catalog, name, hits, options), corrections: [], unranked: true };
  };
  return ask(Math.min(options.limit ?? MAX_PEER_HITS, MAX_PEER_HITS));
}

/**
 * Of the hits in one session or thread, those here are kept. The latest elsewhere is kept beside them, unless a session
 * here holds all of it.
 */
function withoutTwins<One extends { hit: Hit }>(copies: One[], { holdersOf }: Standings): One[] {
  const local = copies.filter(({ hit }) => !hit.session.machine);
  const [latest] = copies
    .filter(({ hit }) => hit.session.machine)
    .sort((a, b) => b.hit.session.updated - a.hit.session.updated);
  if (!latest) return local;
  const remote = latest.hit.session;
  const isHeld = local.some(
    ({ hit: { session } }) =>
      holdersOf(remote).length > 0 ||
      (!session.source && session.id === remote.id && session.updated >= remote.updated),
  );
  return isHeld ? local : [...local, latest];
}

/**
 * Merges by score, and then newest first. A machine that gives no scores takes turns with the others. Each machine corrects
 * a query by its own words, so where one has the query as typed, the others' guesses come last.
 */
function mergeHits(
  lists: Found[],
  keyOf: (session: Session) => string,
  standings: Standings,
): { hit: Hit; from: Found }[] {
  const scores = lists.flatMap(({ hits }) => hits.map(({ score }) => score)).sort((a, b) => b - a);
  const isExact = ({ match }: Hit): boolean => match === "exact";
  const isAsTyped = lists.some(({ hits, corrections }) => corrections.length === 0 && hits.some(isExact));
  const all = lists.flatMap((from) =>
    from.hits.map((hit, rank) => ({
      hit,
      from,
      score: from.unranked ? (scores[rank] ?? 0) : hit.score,
      isGuess: Number(isAsTyped && from.corrections.length > 0),
    })),
  );
  return [...Map.groupBy(all, ({ hit }) => keyOf(hit.session)).values()]
    .flatMap((copies) => withoutTwins(copies, standings))
    .sort((a, b) => a.isGuess - b.isGuess || b.score - a.score || b.hit.session.updated - a.hit.session.updated);
}

/** Searches here and on every known machine at once, and in the synced transcripts of those that do not answer. */
export async function searchMachines(
  catalog: Catalog,
  text: string,
  options: SearchOptions = {},
): Promise<SearchResult> {
  // A query that cannot be used is refused before any machine is asked.
  phraseOf(text);
  const project = await projectPlace(catalog.host, options.project);
  const places = reachableMachines(catalog);
  const [answers, local] = await Promise.all([
    onEach(catalog, places, async (place) => ({
      place,
      ...(await searchOverSsh(catalog, place, text, options, project)),
    })),
    search(catalog, text, options),
  ]);
  const lists: Found[] = [local, ...answers];
  const mirrored = mirroredMachines(catalog);
  const silent = mirrored.filter((machine) => !answers.some(({ place }) => identityOf(place) === identityOf(machine)));
  await pruneSyncedIndexes(catalog, mirrored, silent);
  for (const machine of silent) {
    lists.push(await searchSynced(catalog, machine, text, options, project));
    reportAge(catalog, machine);
  }
  if (places.length + mirrored.length === 0) reportNoMachines(catalog);
  const { has } = catalog.hideForgotten();
  const sessions = lists.flatMap(({ hits }) => hits.map(({ session }) => session));
  const isImport = importOfAny(sessions);
  const standings = await standingsOf(catalog, sessions.filter(isRemote));
  const keyOf = options.forTable && !options.hidden ? threadKey : fleetKey;
  const best = mergeHits(lists, keyOf, standings)
    .filter(({ hit }) => !has(hit.session) && !isImport(hit.session))
    .slice(0, options.limit);
  const corrections = distinctBy(
    best.flatMap(({ from }) => from.corrections),
    String,
  );
  const hits = best.map(({ hit }) => ({ ...hit, session: standings.mark(hit.session) }));
  return { ...local, hits, corrections, limited: best.length === options.limit };
}
