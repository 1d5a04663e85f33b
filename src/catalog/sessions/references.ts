import { CwError } from "../../platform/errors";
import type { RemoteSession, Session } from "../../session/model";
import type { Catalog } from "../catalog";
import { bareId, idMatches } from "./ids";
import { lastListing, requireKeptListings } from "./last-listing";
import { withTitle, withTitles } from "./lineage";
import { newestFirst } from "./listing";
import { sessionsWithId, sessionWithKey } from "./lookup";

/** A prefix that several sessions have. The interface lists them rather than guessing. */
export class AmbiguousReference extends CwError {
  constructor(
    prefix: string,
    readonly matches: Session[],
  ) {
    super(`${matches.length} sessions have an id that starts with "${prefix}"`, "give more of the id, or a row number");
  }
}

/** It names a session on another machine. A command that can act on one catches this; any other thereby refuses. */
export class RemoteReference extends CwError {
  constructor(readonly session: RemoteSession) {
    super(`"${session.title}" is on ${session.machine}`, "do this there, or cw pull it first");
  }
}

/** A printed id has at least eight characters, so a shorter number is a row. */
export function isRowNumber(ref: string): boolean {
  return /^(?:0|[1-9]\d{0,6})$/.test(ref);
}

export function keyAtRow(catalog: Catalog, row: number, series = "cw"): string {
  requireKeptListings(catalog.host, series);
  const listing = lastListing(catalog.host, series);
  if (!listing) throw new CwError(`there is no listing to take row ${row} from`, `run ${series} first, or give an id`);
  const { key, remote } = listing.rows[row - 1] ?? {};
  if (remote) throw new RemoteReference(remote);
  if (typeof key !== "string") {
    throw new CwError(
      `the last listing has ${listing.rows.length} rows, so no row ${row}`,
      `run ${series} to list again`,
    );
  }
  return key;
}

async function sessionAtRow(catalog: Catalog, row: number, series = "cw"): Promise<Session> {
  const session = await sessionWithKey(catalog, keyAtRow(catalog, row, series));
  if (!session) throw new CwError(`the session at row ${row} is no longer there`, `run ${series} to list again`);
  return session;
}

/** The session at a row of another command's listing. */
export async function resolveRow(catalog: Catalog, row: number, series: string): Promise<Session> {
  return withTitle(catalog, await sessionAtRow(catalog, row, series));
}

async function sessionWithPrefix(catalog: Catalog, prefix: string, tool: string | undefined): Promise<Session> {
  const found = prefix ? await sessionsWithId(catalog, (id) => idMatches(id, prefix), tool) : [];
  const whole = found.filter(({ id }) => id === prefix || bareId(id) === prefix);
  const matches = (whole.length > 0 ? whole : found).sort(newestFirst);
  if (matches.length > 1) throw new AmbiguousReference(prefix, await withTitles(catalog, matches));
  if (matches[0]) return matches[0];
  const [remote, rival] = (lastListing(catalog.host)?.rows ?? [])
    .flatMap((row) => row.remote ?? [])
    .filter((session) => prefix && idMatches(session.id, prefix) && session.tool === (tool ?? session.tool));
  if (remote && rival)
    throw new CwError(`several remote rows have an id that starts with "${prefix}"`, "give a row number");
  if (remote) throw new RemoteReference(remote);
  throw new CwError(
    `no ${tool ? `${tool} ` : ""}session has an id that starts with "${prefix}"`,
    "cw search TEXT finds one",
  );
}

/** The session that a REF names: a row of the last listing, or an id prefix. With a tool it is always a prefix. */
export async function resolveReference(catalog: Catalog, ref: string, tool?: string): Promise<Session> {
  const found = !tool && isRowNumber(ref) ? sessionAtRow(catalog, Number(ref)) : sessionWithPrefix(catalog, ref, tool);
  return withTitle(catalog, await found);
}

/** The session that an id prefix names, for callers that have no listing. */
export async function resolveId(catalog: Catalog, prefix: string): Promise<Session> {
  return withTitle(catalog, await sessionWithPrefix(catalog, prefix, undefined));
}
