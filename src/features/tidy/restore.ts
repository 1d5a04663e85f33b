import { canRebuild, requireAgent } from "../../agents/registry";
import type { Copy } from "../../catalog/archive";
import { keptCopy, type PreviousCopy, previousCopies, rewrittenKeys } from "../../catalog/archive";
import type { Catalog } from "../../catalog/catalog";
import {
  AmbiguousReference,
  idMatches,
  isRowNumber,
  isSameStore,
  keptSessions,
  listedAtRow,
  sessionAt,
  sessionsWithKeys,
  sessionsWithPrefix,
} from "../../catalog/sessions";
import { CwError } from "../../platform/errors";
import { isWordless, type Session } from "../../session/model";
import { refusePromptsOnly } from "../continue/launch-plan";
import { restoreKept, restorePrevious, type Written } from "./rebuild";
import { listTrash, lockTrash, putBack, type TrashEntry } from "./trash";

export type Restorable = { session: Session } & (
  | { from: "trash"; entry: TrashEntry }
  | { from: "archive" }
  | {
      from: "previous";
      copy: Copy;
      /** A session's previous copies count from 1, the longest first. */
      number: number;
      /** The session still has its turns, so a list need not offer it. */
      alike: boolean;
    }
);

/** The longest comes first, as the one with the most to bring back. */
function previousCopiesOf(catalog: Catalog, key: string): PreviousCopy[] {
  return previousCopies(catalog, key).toSorted(
    (a, b) => Number(a.superseded) - Number(b.superseded) || b.overview.turns - a.overview.turns,
  );
}

async function previousOf(catalog: Catalog, place: Session): Promise<Restorable[]> {
  const session = await sessionAt(catalog, place);
  if (!session || !canRebuild(session)) return [];
  const kept = session.source ? undefined : keptCopy(catalog, session.key);
  const copies = previousCopiesOf(catalog, session.key).filter(({ id }) => id !== kept?.id);
  return copies.map((copy, at) => {
    const now = kept?.overview ?? session;
    const isSame = (["turns", "firstPrompt", "lastPrompt"] as const).every(
      (field) => copy.overview[field] === now[field],
    );
    const alike = copy.superseded || isSame;
    return { from: "previous", copy, number: at + 1, alike, session: { ...session, ...copy.overview } };
  });
}

/** What can come back: from the trash, from the archive after the agent deleted it, or from before a rewrite. */
export async function listRestorable(catalog: Catalog): Promise<Restorable[]> {
  const found: Restorable[] = listTrash(catalog).map((entry) => ({ from: "trash", entry, session: entry.session }));
  for (const listed of (await keptSessions(catalog)).filter(canRebuild)) {
    // A transcript may have been emptied before it was deleted.
    const session = listed.turns > 0 ? listed : { ...listed, ...keptCopy(catalog, listed.key)?.overview };
    // A session that a hook or another program started may have hours of work in it, and no turn.
    if (!isWordless(session)) found.push({ from: "archive", session });
  }
  for (const place of (await sessionsWithKeys(catalog, rewrittenKeys(catalog))).values())
    found.push(...(await previousOf(catalog, place)));
  return found;
}

/** Says why a session is not among those that can come back. */
export function refuseRestore(session: Session): never {
  const { tool, id, source, parent } = session;
  if (source) throw new CwError(`${tool} session ${id} has not been deleted`, "cw restore lists what can come back");
  refusePromptsOnly(session);
  if (parent)
    throw new CwError("a subagent's run cannot come back alone", `cw show ${id} reads it, and its parent is ${parent}`);
  if (isWordless(session)) throw new CwError("nothing was said in this session", "cw restore lists what can come back");
  throw new CwError(`cw cannot write ${tool} sessions`, `cw show ${id} reads it, and cw ${id} TOOL continues it`);
}

/** cw 0.1.0 could have a session in the trash under one name of its store, and in the archive under another. */
function isSameSession({ host }: Catalog, one: Session, other: Session): boolean {
  return one.id === other.id && one.tool === other.tool && isSameStore(host, one.root, other.root);
}

/** The one of `candidates` that a REF names. A session that was deleted twice is there twice, and the latest wins. */
export function pickByReference<Candidate extends { session: Session }>(
  catalog: Catalog,
  candidates: Candidate[],
  { ref, tool }: { ref: string; tool?: string },
): Candidate | undefined {
  const key = !tool && isRowNumber(ref) ? listedAtRow(catalog, Number(ref)).key : undefined;
  const matches = candidates.filter(({ session }) =>
    key ? session.key === key : ref !== "" && idMatches(session.id, ref) && (!tool || session.tool === tool),
  );
  const distinct = [...new Map(matches.map(({ session }) => [session.key, session])).values()];
  if (distinct.some((one) => !isSameSession(catalog, one, distinct[0] as Session)))
    throw new AmbiguousReference(ref, distinct);
  return matches[0];
}

/** The session in the trash that a REF names. A printed prefix is unique outside the trash only, so both are checked. */
export async function findTrashed(
  catalog: Catalog,
  reference: { ref: string; tool?: string },
): Promise<Session | undefined> {
  const { ref, tool } = reference;
  const trashed = pickByReference(catalog, listTrash(catalog), reference)?.session;
  if (!trashed || (!tool && isRowNumber(ref))) return trashed;
  const others = (await sessionsWithPrefix(catalog, ref, tool)).filter((one) => !isSameSession(catalog, one, trashed));
  if (others.length > 0) throw new AmbiguousReference(ref, [trashed, ...others]);
  return trashed;
}

/** A fork comes back with the sessions that hold its earlier history. */
async function putBackResumable(catalog: Catalog, entry: TrashEntry): Promise<void> {
  await putBack(catalog, entry);
  const { tool, root, source } = entry.session;
  for (const name of (source && (await requireAgent(tool).bases?.(source))) ?? []) {
    const base = listTrash(catalog).find(
      ({ session, files }) => session.root === root && files.some(({ original }) => original.includes(name)),
    );
    if (base) await putBackResumable(catalog, base);
  }
}

/** Gives the session as it now stands. */
export async function restore(catalog: Catalog, restorable: Restorable): Promise<Written> {
  const { session } = restorable;
  if (restorable.from === "archive") return restoreKept(catalog, session);
  if (restorable.from === "previous") return restorePrevious(catalog, session, restorable.copy);
  using _ = await lockTrash(catalog);
  // Taking the lock has already put back an entry whose delete was interrupted.
  const entry = listTrash(catalog).find(({ folder }) => folder === restorable.entry.folder);
  if (entry) await putBackResumable(catalog, entry);
  return { session, original: true };
}
