import type { Catalog } from "../../../catalog/catalog";
import type { SearchOptions } from "../../../catalog/search";
import type { ArchivedRow, Filter, SessionRow } from "../../../catalog/sessions";
import {
  isInView,
  matcherFor,
  type SessionJson,
  sessionJson,
  sessionsWithKeys,
  topmostRow,
} from "../../../catalog/sessions";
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

/** The edits of a file or folder by the key of the session that they count for, the latest first. */
function editsBySession(catalog: Catalog, path: string, filter: Filter): Map<string, Edit[]> {
  const matches = matcherFor({ ...filter, hidden: true });
  return catalog.snapshot(() => {
    const owners = new Map<ArchivedRow, SessionRow>();
    const ownerOf = ({ row }: Edit): SessionRow =>
      filter.hidden ? row : owners.getOrInsertComputed(row, () => topmostRow(catalog, row));
    const edits = editsOf(catalog, [path]).filter((edit) => matches(ownerOf(edit)) && isInView(catalog, ownerOf(edit)));
    return Map.groupBy(edits.reverse(), (edit) => ownerOf(edit).key);
  });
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
  const { limit = Number.POSITIVE_INFINITY, signal } = options;
  const target = typedPath(catalog, path);
  const { remaining: unindexed } = await catalog.refresh({ signal });
  const edits = new Map([...editsBySession(catalog, target, options)].slice(0, limit));
  const sessions = await sessionsWithKeys(catalog, edits.keys());
  const traces = [...edits].flatMap(([key, own]) =>
    sessions.has(key) ? toTrace(sessions.get(key) as Session, own) : [],
  );
  return { traces, limited: traces.length >= limit, unindexed };
}

/** The keys of the sessions that `traceFile` would list, to give as the `keys` filter of a search. */
export async function keysThatEdited(
  catalog: Catalog,
  path: string,
  { signal, hidden }: Pick<SearchOptions, "signal" | "hidden"> = {},
): Promise<Set<string>> {
  const target = typedPath(catalog, path);
  await catalog.refresh({ signal });
  return new Set(editsBySession(catalog, target, { hidden }).keys());
}

export type TraceJson = SessionJson & Omit<Trace, "session" | "lastEdit"> & { lastEdit: string };

export function traceJson({ session, ...trace }: Trace): TraceJson {
  return { ...sessionJson(session), ...trace, lastEdit: new Date(trace.lastEdit).toISOString() };
}
