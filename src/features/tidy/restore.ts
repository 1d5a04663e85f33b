import { canRebuild, requireAgent } from "../../agents/registry";
import type { Copy } from "../../catalog/archive";
import { previousCopies, rewrittenKeys } from "../../catalog/archive";
import type { Catalog } from "../../catalog/catalog";
import {
  AmbiguousReference,
  idMatches,
  isRowNumber,
  keptSessions,
  listedAtRow,
  sessionAt,
  sessionsWithKeys,
  sessionsWithPrefix,
} from "../../catalog/sessions";
import type { Session } from "../../session/model";
import { rebuildKept, rebuildPrevious } from "./rebuild";
import { listTrash, lockTrash, putBack, type TrashEntry } from "./trash";

export type Restorable = { session: Session } & (
  | { from: "trash"; entry: TrashEntry }
  | { from: "archive" }
  | {
      from: "previous";
      copy: Copy;
      /** It has the same turns as the session has now, as after a rebuild, so a list need not offer it. */
      alike: boolean;
    }
);

/** The longest is the one with the most to bring back. */
export function previousCopy(catalog: Catalog, key: string): Copy | undefined {
  return previousCopies(catalog, key).toSorted((a, b) => b.overview.turns - a.overview.turns)[0];
}

/** What can come back: from the trash, from the archive after the agent deleted it, or from before a rewrite. */
export async function listRestorable(catalog: Catalog): Promise<Restorable[]> {
  const found: Restorable[] = listTrash(catalog).map((entry) => ({ from: "trash", entry, session: entry.session }));
  for (const session of await keptSessions(catalog))
    if (session.turns > 0 && canRebuild(session)) found.push({ from: "archive", session });
  for (const place of (await sessionsWithKeys(catalog, rewrittenKeys(catalog))).values()) {
    const [session, copy] = [await sessionAt(catalog, place), previousCopy(catalog, place.key)];
    if (!session?.source || !copy || !canRebuild(session)) continue;
    const alike = (["turns", "firstPrompt", "lastPrompt"] as const).every(
      (field) => copy.overview[field] === session[field],
    );
    found.push({ from: "previous", copy, alike, session: { ...session, ...copy.overview } });
  }
  return found;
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
  const distinct = new Map(matches.map(({ session }) => [session.key, session]));
  if (distinct.size > 1) throw new AmbiguousReference(ref, [...distinct.values()]);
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
  const others = (await sessionsWithPrefix(catalog, ref, tool)).filter(({ key }) => key !== trashed.key);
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
export async function restore(catalog: Catalog, restorable: Restorable): Promise<Session> {
  const { session } = restorable;
  if (restorable.from === "archive") return rebuildKept(catalog, session);
  if (restorable.from === "previous") return rebuildPrevious(catalog, session, restorable.copy);
  using _ = await lockTrash(catalog);
  // Taking the lock has already put back an entry whose delete was interrupted.
  const entry = listTrash(catalog).find(({ folder }) => folder === restorable.entry.folder);
  if (entry) await putBackResumable(catalog, entry);
  return session;
}
