// `cw show` reads a part of a session: a turn, another branch, or the place of a search's hit.
import { messagesOf } from "../../../catalog/archive";
import type { Catalog } from "../../../catalog/catalog";
import { isRowNumber, type ListedPlace, lastListing, sessionOrRun, shortIds } from "../../../catalog/sessions";
import { type BoundedView, boundedView, type ViewRequest } from "../../../features/insight/bounded-view";
import type { FetchOptions } from "../../../features/machines/fetch";
import type { PortableSession } from "../../../features/machines/portable-session";
import { CwError } from "../../../platform/errors";
import { plural } from "../../../platform/format";
import { shellQuote } from "../../../platform/process";
import { isRemote, type Message, type RemoteSession, type Session } from "../../../session/model";
import { withTurnNumbers } from "../../../session/turn-tree";
import { trimMark } from "../../display/transcript";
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

async function fetchPart(
  catalog: Catalog,
  listed: RemoteSession,
  { run, branch }: Part,
  view?: FetchOptions["view"],
): Promise<PortableSession> {
  const { fetchSession } = await import("../../../features/machines/fetch");
  return fetchSession(catalog, { ...listed, id: run ?? listed.id }, { branch: branch ?? undefined, view });
}

/** Opens a session, a run under it or another branch, on this machine or the one that it is on. */
export async function open(catalog: Catalog, listed: Session, { run, branch, mask }: Part): Promise<Opened> {
  if (!isRemote(listed)) {
    const session = await sessionOrRun(catalog, listed, run);
    return { session, messages: await messagesOf(catalog, session, { mask, branch }) };
  }
  const { session } = await fetchPart(catalog, listed, { run, branch });
  return { session, messages: await messagesOf(catalog, session, { mask }) };
}

/** Works like `open`, for a bounded view, which is all that another machine need send. `words` are for its trim marks. */
export async function openView(
  catalog: Catalog,
  listed: Session,
  part: Part,
  request: Omit<ViewRequest, "mark">,
  words: Wording | undefined,
): Promise<BoundedView & { session: Session }> {
  const viewOf = ({ session, messages }: Opened): BoundedView & { session: Session } => ({
    session,
    ...boundedView(messages, { ...request, mark: words && trimMark(words) }),
  });
  if (!isRemote(listed) || part.mask === false) return viewOf(await open(catalog, listed, part));
  const fetched = await fetchPart(catalog, listed, part, { ...request, locale: words?.locale });
  return fetched.view ? { session: fetched.session, ...fetched.view } : viewOf(fetched);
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
