import type { ArchiveRow } from "../../../catalog/archive";
import { type Indexed, withIndex } from "../../../catalog/archive";
import type { Catalog } from "../../../catalog/catalog";
import type { SearchOptions } from "../../../catalog/search";
import { matcherFor, type SessionJson, sessionJson, topmostRow, withTitledSessions } from "../../../catalog/sessions";
import { UsageError } from "../../../platform/errors";
import { expandPath } from "../../../platform/host";
import type { Session } from "../../../session/model";
import { type Edit, editsOf } from "./edits";

/** What one session, with its subagents, did to the traced file or folder. */
export interface Trace {
  session: Session;
  edits: number;
  added: number;
  removed: number;
  lastEdit: number;
  /** As the session named them, the latest edited first. */
  files: string[];
}

export interface TraceResult {
  /** The latest edit first. */
  traces: Trace[];
  /** The limit was reached, so there may be more. */
  limited: boolean;
  /** Sessions that were not looked at as they now stand, because `signal` cut the indexing short. */
  unindexed: number;
}

export function typedPath(catalog: Catalog, path: string): string {
  if (!path.trim()) throw new UsageError("which file?", "give its path");
  return expandPath(catalog.host, path);
}

function editsBySession(
  { host }: Catalog,
  indexed: Indexed,
  path: string,
  hidden: boolean | undefined,
): Map<ArchiveRow, Edit[]> {
  return Map.groupBy(editsOf(host, indexed, [path]).reverse(), ({ row }) =>
    hidden ? row : topmostRow(indexed.rows, row),
  );
}

function toTrace(session: Session, edits: Edit[]): Trace {
  return {
    session,
    edits: edits.length,
    added: edits.reduce((sum, edit) => sum + edit.added, 0),
    removed: edits.reduce((sum, edit) => sum + edit.removed, 0),
    lastEdit: edits[0]?.time ?? 0,
    files: [...new Set(edits.map((edit) => edit.path))],
  };
}

/** The sessions that edited a file, or anything in a folder, in any of its repository's worktrees. */
export async function traceFile(catalog: Catalog, path: string, options: SearchOptions = {}): Promise<TraceResult> {
  const { limit = Number.POSITIVE_INFINITY, signal, hidden } = options;
  const target = typedPath(catalog, path);
  const matches = matcherFor(options);
  const traces: Trace[] = [];
  const unindexed = await withIndex(catalog, { signal }, (indexed) => {
    for (const [row, edits] of editsBySession(catalog, indexed, target, hidden)) {
      if (traces.length >= limit) break;
      const session = catalog.archivedSession(row.key, indexed.archive.copy(row.copy));
      if (session && matches(session)) traces.push(toTrace(session, edits));
    }
    return indexed.remaining;
  });
  return { traces: await withTitledSessions(catalog, traces), limited: traces.length >= limit, unindexed };
}

/** The keys of the sessions that `traceFile` would list, to give as the `keys` filter of a search. */
export function keysThatEdited(
  catalog: Catalog,
  path: string,
  { signal, hidden }: Pick<SearchOptions, "signal" | "hidden"> = {},
): Promise<Set<string>> {
  const target = typedPath(catalog, path);
  return withIndex(
    catalog,
    { signal },
    (indexed) => new Set([...editsBySession(catalog, indexed, target, hidden).keys()].map((row) => row.key)),
  );
}

export type TraceJson = SessionJson & Omit<Trace, "session" | "lastEdit"> & { lastEdit: string };

export function traceJson({ session, ...trace }: Trace): TraceJson {
  return { ...sessionJson(session), ...trace, lastEdit: new Date(trace.lastEdit).toISOString() };
}
