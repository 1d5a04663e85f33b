// `cw show` reads a part of a session: a turn, another branch, or the place of a search's hit.
import { messagesOf } from "../../../catalog/archive";
import type { Catalog } from "../../../catalog/catalog";
import { snippetAt } from "../../../catalog/search";
import { isRowNumber, type ListedPlace, lastListing, sessionOrRun, shortIds } from "../../../catalog/sessions";
import { CwError } from "../../../platform/errors";
import { plural } from "../../../platform/format";
import { shellQuote } from "../../../platform/process";
import { isRemote, type Message, type Session } from "../../../session/model";
import { withTurnNumbers } from "../../../session/turn-tree";
import type { Wording } from "../../i18n/wording";
import { onlyReference } from "../sessions";

export interface Opened {
  session: Session;
  messages: Iterable<Message>;
}

export interface Part {
  run?: string | null;
  branch?: number | null;
  mask?: boolean;
}

/** Opens a session, a run under it or another branch, on this machine or the one that it is on. */
export async function open(catalog: Catalog, listed: Session, { run, branch, mask }: Part): Promise<Opened> {
  if (!isRemote(listed)) {
    const session = await sessionOrRun(catalog, listed, run);
    return { session, messages: await messagesOf(catalog, session, { mask, branch }) };
  }
  const { fetchSession } = await import("../../../features/machines/fetch");
  const { session } = await fetchSession(catalog, { ...listed, id: run ?? listed.id }, { branch: branch ?? undefined });
  return { session, messages: await messagesOf(catalog, session, { mask }) };
}

/** Gives the place of the hit, if the words name a row of a search. */
export function listedPlace({ host }: Catalog, words: string[]): ListedPlace | undefined {
  const { ref, tool } = onlyReference(words);
  return !tool && isRowNumber(ref) ? lastListing(host)?.rows[Number(ref) - 1]?.place : undefined;
}

export function messagesInTurn(messages: Iterable<Message>, turn: number): Message[] {
  const found: Message[] = [];
  let turns = 0;
  for (const [message, number] of withTurnNumbers(messages)) {
    if (number === turn) found.push(message);
    turns = Math.max(turns, number);
  }
  if (found.length > 0) return found;
  throw new CwError(`there is no turn ${turn}: it has ${plural(turns, "turn")}`, "cw show REF --outline lists them");
}

/** Gives the turn that a hit is in and the number of turns, unless the session was rewritten and has lost the hit. */
export function turnOf(messages: Iterable<Message>, place: ListedPlace): { turn: number; total: number } | undefined {
  let [turn, total] = [-1, 0];
  for (const [{ seq, text }, number] of withTurnNumbers(messages)) {
    if (seq === place.message && Bun.hash.crc32(snippetAt(text, place.start)) === place.snippetHash) turn = number;
    total = Math.max(total, number);
  }
  return turn < 0 ? undefined : { turn, total };
}

/** Gives the command that shows the run or branch that a hit is in, if any does. A remote run has no id to be named by. */
export function commandFor(catalog: Catalog, listed: Session, { run, branch }: Part): string | undefined {
  const id = run ?? listed.id;
  if ((run && isRemote(listed)) || id.startsWith("-")) return undefined;
  const ref = shellQuote(run ?? shortIds(catalog, [listed]).get(id) ?? id);
  return `cw show ${ref}${branch ? ` --branch ${branch}` : ""}`;
}

/** Says what is on show, where that is not the live branch of the session that was listed. */
export function partNotes({ title }: Session, { run, branch }: Part, words: Wording): string[] {
  const { place } = words.strings.transcript;
  return [...(run ? [words.fill(place.run, { title })] : []), ...(branch ? [place.branch] : [])];
}
