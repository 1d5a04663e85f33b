import { join } from "node:path";
import * as z from "zod";
import type { Catalog } from "../../catalog/catalog";
import {
  findSpans,
  type Hit,
  holds,
  isSearchable,
  phraseOf,
  type SearchOptions,
  type SearchResult,
  search,
  snippetAt,
  type Term,
  wordTermsOf,
} from "../../catalog/search";
import { matcherFor } from "../../catalog/sessions";
import { CwError, describeError } from "../../platform/errors";
import type { Host } from "../../platform/host";
import { HIDDEN_REASONS, isDialogue, type RemoteSession } from "../../session/model";
import { onEach, reachableMachines, reportNoMachines } from "./fleet";
import { fleetKey } from "./identity";
import { entrySchema, identityOf, lineSchema, MAX_INDEX_BYTES, remoteSession } from "./machine-index";
import { type MirroredMachine, mirroredMachines, transcriptFile } from "./mirror";
import { MAX_PEER_HITS, type PeerRequest } from "./peer";
import { readPortableSession } from "./portable-session";
import { reportSkipped } from "./sync-directory";
import { remoteAt } from "./targets";

const hitSchema = entrySchema.extend({
  match: z.enum(["exact", "words"]),
  where: z.enum(["title", "summary", "user", "assistant", "call", "result", "output", "task", "recap"]),
  snippet: lineSchema(400),
  hidden: z.enum(HIDDEN_REASONS).nullable().catch(null),
});

const answerSchema = z.object({ hits: z.array(z.unknown()) });

const UNRANKED = { score: 0, aside: null, place: null };

function termsOf(query: string, match: Hit["match"]): Term[] {
  return match === "exact" ? [phraseOf(query)] : wordTermsOf(query);
}

async function searchOverSsh(
  host: Host,
  { target, name }: { target: string; name: string },
  text: string,
  options: SearchOptions,
): Promise<Hit[]> {
  const { tools, cwd, since, until, branch, hidden } = options;
  const limit = Math.min(options.limit ?? MAX_PEER_HITS, MAX_PEER_HITS);
  const request: PeerRequest = {
    version: 1,
    ask: "search",
    text,
    options: { tools, cwd, since, until, branch, hidden, limit },
  };
  const call = { input: JSON.stringify(request), maxBytes: MAX_INDEX_BYTES, timed: "silence" } as const;
  const output = await remoteAt(host, target).ask(["peer"], call);
  const answer = answerSchema.safeParse(Bun.JSONL.parseChunk(output).values[0]).data;
  if (!answer) throw new CwError(`${target} gave an answer that cw cannot use`);
  const query = phraseOf(text).text;
  return answer.hits.slice(0, limit).flatMap((raw) => {
    const hit = hitSchema.safeParse(raw).data;
    if (!hit) return [];
    const { match, where, snippet } = hit;
    const session = { ...remoteSession(hit, { name, ssh: target }), hidden: hit.hidden };
    return [{ ...UNRANKED, session, match, where, snippet, highlights: findSpans(snippet, termsOf(query, match)) }];
  });
}

async function searchCopy(path: string, session: RemoteSession, query: string): Promise<Hit | undefined> {
  const messages = (await readPortableSession(path, session)).messages.filter(isSearchable);
  const texts = [
    ...messages.filter(isDialogue),
    { role: "title" as const, text: session.title },
    ...messages.filter((message) => !isDialogue(message)),
  ];
  for (const match of ["exact", "words"] as const) {
    const terms = termsOf(query, match);
    const found = terms.map((term) => texts.find(({ text }) => holds(text, term)));
    if (!found[0] || found.includes(undefined)) continue;
    const snippet = snippetAt(found[0].text, findSpans(found[0].text, terms, 1)[0]?.[0] ?? 0);
    return { ...UNRANKED, session, match, where: found[0].role, snippet, highlights: findSpans(snippet, terms) };
  }
  return undefined;
}

/** Synced transcripts have no index, so they are read, newest first, until no other could rank higher. */
async function searchMirror(
  catalog: Catalog,
  machine: MirroredMachine,
  query: string,
  options: SearchOptions,
): Promise<Hit[]> {
  const sessions = machine.sessions.filter(matcherFor(options));
  const hits: Hit[] = [];
  let best = 0;
  for (const [at, session] of sessions.entries()) {
    if (best === options.limit) break;
    catalog.observer.progress?.(at, sessions.length);
    const path = join(machine.folder, transcriptFile(session));
    try {
      const hit = await searchCopy(path, session, query);
      if (hit) hits.push(hit);
      if (hit && tierOf(hit) === 0) best++;
    } catch (error) {
      reportSkipped(catalog, path, describeError(error));
    }
  }
  catalog.observer.progress?.(1, 1);
  return hits;
}

function tierOf({ match, where }: Hit): number {
  if (match !== "exact") return 2;
  return where === "title" || where === "summary" || isDialogue({ role: where }) ? 0 : 1;
}

/**
 * Exact matches rank as on one machine: dialogue before tool traffic, then newest first. Word scores stay with their
 * machine, so those hits take turns in each one's order. Of a session that several lists have, the first's is kept.
 */
export function mergeHits(lists: Hit[][]): Hit[] {
  const ranked = lists.flatMap((hits) => {
    const byWords = hits.filter((hit) => tierOf(hit) === 2);
    return hits.map((hit) => ({ hit, tier: tierOf(hit), place: byWords.indexOf(hit) }));
  });
  return [...Map.groupBy(ranked, ({ hit }) => fleetKey(hit.session)).values()]
    .flatMap((copies) => copies.filter(({ hit }, at) => at === 0 || !hit.session.machine))
    .sort((a, b) => a.tier - b.tier || a.place - b.place || b.hit.session.updated - a.hit.session.updated)
    .map(({ hit }) => hit);
}

/** Searches here and on every known machine at once, and in the synced transcripts of those that do not answer. */
export async function searchMachines(catalog: Catalog, text: string, options: SearchOptions): Promise<SearchResult> {
  const query = phraseOf(text).text;
  const places = reachableMachines(catalog);
  const [answers, local] = await Promise.all([
    onEach(catalog, places, async (place) => ({
      place,
      hits: await searchOverSsh(catalog.host, place, text, options),
    })),
    search(catalog, text, options),
  ]);
  const lists = [local.hits, ...answers.map(({ hits }) => hits)];
  const mirrored = mirroredMachines(catalog);
  for (const machine of mirrored) {
    const answered = answers.some(({ place }) => identityOf(place) === identityOf(machine));
    if (!answered) lists.push(await searchMirror(catalog, machine, query, options));
  }
  if (places.length + mirrored.length === 0) reportNoMachines(catalog);
  const inProject = matcherFor({ project: options.project, hidden: true });
  const { has } = catalog.hideForgotten();
  const hits = mergeHits(lists)
    .filter(({ session }) => inProject(session) && !has(session))
    .slice(0, options.limit);
  return { ...local, hits, limited: hits.length === options.limit };
}
