// This searches by meaning. The index picks the candidates, so the cost is the same however long the history is.

import type { Catalog } from "../../../catalog/catalog";
import { type JudgedHit, relevanceOf, search } from "../../../catalog/search";
import type { Filter } from "../../../catalog/sessions";
import { listSessions, matcherFor, newestFirst, sessionsWithIds } from "../../../catalog/sessions";
import type { CwError } from "../../../platform/errors";
import type { Session } from "../../../session/model";
import { oneLine } from "../../../session/text";
import { quoted } from "../../context/quote";
import type { VaultContents } from "../notes/contents";
import { freshNote, readNote } from "../notes/note";
import type { Judge } from "./judge";
import { describeForJudge, digest, isNone, numbered, parseNumbered } from "./prompt";
import { hasWords } from "./subjects";

/** Judges miss plain matches when they are given several hundred sessions at once. */
const PER_CALL = 50;
const MAX_CANDIDATES = 2 * PER_CALL;
/** The rest of the places go to sessions that may be about the topic in other words. */
const MAX_FROM_INDEX = 70;
const DIGEST_BYTES = 1200;
const NOTE_CHARS = 700;
const NOTES_TO_SCAN = 1000;

const TASK = `Pick the numbered sessions below that are about the topic, in whatever words or language.
Reply with one line for each, the strongest first, in the form "7: upgrades the firmware from A13", and nothing else.
The reason is brief, in the topic's language, and points at something concrete in the session: a file, command, error or
version. Its directory alone is no reason. If none is about the topic, reply NONE.`;

export interface SemanticOptions extends Filter {
  except?: string[];
  vault?: VaultContents;
  /** The candidates come from the index as it stands, without a wait for what it lacks. */
  asIndexed?: boolean;
}

export interface SemanticResult {
  /** The strongest hit comes first. */
  hits: JudgedHit[];
  /** `seen` is how many sessions the judge was shown and answered for. */
  seen: number;
  /** A failure is set when one of two calls failed. */
  failure?: CwError;
}

interface Candidate {
  session: Session;
  /** The passage that search found in it. */
  snippet?: string;
}

/** Gives sessions that have a note: those whose note holds the most terms, then the newest. */
async function fromNotes(catalog: Catalog, vault: VaultContents, topic: string): Promise<Session[]> {
  const notes = vault.notes().slice(0, NOTES_TO_SCAN);
  const scores = await relevanceOf(
    notes.map((note) => readNote(vault.pathOf(note))?.text ?? ""),
    topic,
  );
  const scored = notes.map(({ session }, at) => ({ id: session, score: scores[at] ?? 0 }));
  const ids = scored
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_CANDIDATES)
    .map(({ id }) => id);
  const sessions = await sessionsWithIds(catalog, ids);
  return sessions.sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
}

async function chooseCandidates(catalog: Catalog, text: string, options: SemanticOptions): Promise<Candidate[]> {
  const { except = [], vault, asIndexed, ...scope } = options;
  const listed = new Set(except);
  const limit = MAX_CANDIDATES + listed.size;
  const signal = asIndexed ? AbortSignal.abort() : undefined;
  const { hits } = await search(catalog, text, { ...scope, exact: false, limit, signal });
  const matching = hits.filter(({ session }) => !listed.has(session.key));
  const noted = vault ? (await fromNotes(catalog, vault, text)).filter(matcherFor(scope)) : [];
  const recent = await listSessions(catalog, { ...scope, limit });
  const byKey = new Map(matching.map((candidate) => [candidate.session.key, candidate]));
  const fillers = Array.from({ length: Math.max(noted.length, recent.length) }, (_, at) => [noted[at], recent[at]])
    .flat()
    .filter((session): session is Session => session !== undefined && hasWords(session) && !listed.has(session.key))
    .map((session) => byKey.get(session.key) ?? { session });
  const ordered = [...matching.slice(0, MAX_FROM_INDEX), ...fillers, ...matching];
  const chosen = [...new Map(ordered.map((candidate) => [candidate.session.key, candidate])).values()].slice(
    0,
    MAX_CANDIDATES,
  );
  return chosen;
}

/** Gives a candidate as the judge sees it: by its note if that is fresh, and with the passages that the index found. */
async function present(catalog: Catalog, { session, snippet }: Candidate, vault?: VaultContents): Promise<string> {
  const note = vault && freshNote(vault, session);
  const whole = note
    ? quoted("Session", `${describeForJudge(session)}\n${oneLine(note.text, NOTE_CHARS)}`)
    : await digest(catalog, session, DIGEST_BYTES);
  return snippet ? `${whole}\n${quoted("A passage from it", snippet)}` : whole;
}

/** Makes at most two calls to the judge, and throws when neither succeeds. */
export async function semanticSearch(
  catalog: Catalog,
  judge: Judge,
  text: string,
  options: SemanticOptions = {},
): Promise<SemanticResult> {
  const candidates = await chooseCandidates(catalog, text, options);
  // Candidates are dealt out in turn, so that the two calls are of equal strength and their ranks can be compared.
  const calls = Math.ceil(candidates.length / PER_CALL);
  const outcomes = await judge.each([...Map.groupBy(candidates, (_, at) => at % calls).values()], async (batch) => {
    const items: string[] = [];
    for (const candidate of batch) items.push(await present(catalog, candidate, options.vault));
    const picks = await judge.ask({
      prompt: `${TASK}\n\n${quoted("The topic", text)}\n\n${numbered(items)}`,
      parse: (reply) => parseNumbered(reply, batch.length) ?? (isNone(reply) ? new Map<number, string>() : undefined),
    });
    return [...picks].map(([at, why], rank) => ({ ...(batch[at] as Candidate), why: oneLine(why, 400), rank }));
  });
  const answered = outcomes.filter((outcome) => "result" in outcome);
  const failure = outcomes.find((outcome) => "error" in outcome)?.error;
  if (failure && answered.length === 0) throw failure;
  const hits = answered
    .flatMap(({ result }) => result)
    .sort((a, b) => a.rank - b.rank || newestFirst(a.session, b.session))
    .map(
      ({ session, why }): JudgedHit => ({
        session,
        match: "judge",
        why,
        score: 0,
        aside: null,
        place: null,
        where: "user",
        snippet: session.firstPrompt ?? "",
        highlights: [],
      }),
    );
  return { hits, seen: answered.reduce((sum, { item }) => sum + item.length, 0), failure };
}
