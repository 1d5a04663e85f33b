import { realpathSync } from "node:fs";
import { basename } from "node:path";
import { CwError } from "../../platform/errors";
import type { RemoteSession, Session } from "../../session/model";
import type { Catalog } from "../catalog";
import { bareId, idMatches, isGlobalId, type Place } from "./ids";
import { type ListedRow, lastListing, requireKeptListings } from "./last-listing";
import { sessionAt, sessionsOfSources, sessionsWithPrefix } from "./lookup";

/** A prefix that several sessions have. The interface lists them rather than guessing. */
export class AmbiguousReference extends CwError {
  constructor(
    prefix: string,
    readonly matches: Session[],
  ) {
    super(`${matches.length} sessions have an id that starts with "${prefix}"`, "give more of the id, or a row number");
  }
}

/** No session here, on a listed machine or among the forgotten has such an id. */
export class UnknownReference extends CwError {
  constructor(prefix: string, tool: string | undefined) {
    super(`no ${tool ? `${tool} ` : ""}session has an id that starts with "${prefix}"`, "cw search TEXT finds one");
  }
}

/** It names a session on another machine. A command that can act on one catches this; any other thereby refuses. */
export class RemoteReference extends CwError {
  constructor(readonly session: RemoteSession) {
    super(`"${session.title}" is on ${session.machine}`, "do this there, or cw pull it first");
  }
}

/** It names a session that the user had cw forget. */
export class ForgottenReference extends CwError {
  constructor({ tool, id }: Pick<Session, "tool" | "id">) {
    super(
      `you had cw forget ${tool} session ${id}`,
      `if ${tool} still has its own copy, open it there, or erase it with cw delete and then cw forget`,
    );
  }
}

function refuseIfForgotten(catalog: Catalog, isMeant: (place: Place) => boolean): void {
  const meant = catalog.hideForgotten().places.find(isMeant);
  if (meant) throw new ForgottenReference(meant);
}

/** A printed id has at least eight characters, so a shorter number is a row. */
export function isRowNumber(ref: string): boolean {
  return /^(?:0|[1-9]\d{0,6})$/.test(ref);
}

export function listedAtRow(catalog: Catalog, row: number, series = "cw"): ListedRow {
  requireKeptListings(catalog.host, series);
  const listing = lastListing(catalog.host, series);
  if (!listing) throw new CwError(`there is no listing to take row ${row} from`, `run ${series} first, or give an id`);
  const listed = listing.rows[row - 1];
  if (listed?.remote) throw new RemoteReference(listed.remote);
  if (!listed) {
    throw new CwError(
      `the last listing has ${listing.rows.length} rows, so no row ${row}`,
      `run ${series} to list again`,
    );
  }
  return listed;
}

/** The session at a row of the last listing, or of another command's. */
export async function resolveRow(catalog: Catalog, row: number, series = "cw"): Promise<Session> {
  const listed = listedAtRow(catalog, row, series);
  const session = await sessionAt(catalog, listed);
  if (session) return session;
  refuseIfForgotten(catalog, ({ tool, id }) => tool === listed.tool && id === listed.id);
  throw new CwError(`the session at row ${row} is no longer there`, `run ${series} to list again`);
}

/** The session that an id prefix names. */
export async function resolveId(catalog: Catalog, prefix: string, tool?: string): Promise<Session> {
  const found = prefix ? await sessionsWithPrefix(catalog, prefix, tool) : [];
  const whole = found.filter(({ id }) => id === prefix || bareId(id) === prefix);
  const matches = whole.length > 0 ? whole : found;
  if (matches.length > 1) throw new AmbiguousReference(prefix, matches);
  if (matches[0]) return matches[0];
  const isMeant = (one: Pick<Place, "tool" | "id">): boolean =>
    prefix !== "" && idMatches(one.id, prefix) && one.tool === (tool ?? one.tool);
  refuseIfForgotten(catalog, isMeant);
  const [remote, rival] = (lastListing(catalog.host)?.rows ?? []).flatMap((row) => row.remote ?? []).filter(isMeant);
  if (remote && rival)
    throw new CwError(`several remote rows have an id that starts with "${prefix}"`, "give a row number");
  if (remote) throw new RemoteReference(remote);
  throw new UnknownReference(prefix, tool);
}

/** The session that a REF names: a row of the last listing, or an id prefix. With a tool it is always a prefix. */
export function resolveReference(catalog: Catalog, ref: string, tool?: string): Promise<Session> {
  return !tool && isRowNumber(ref) ? resolveRow(catalog, Number(ref)) : resolveId(catalog, ref, tool);
}

/** The session whose transcript is at a path. A file outside every store is not opened. */
export async function resolveTranscript(catalog: Catalog, path: string): Promise<Session> {
  const real = realpathSync(path);
  const sources = catalog
    .stores({ subagents: true })
    .flatMap((store) => [...store.sources.values()])
    .filter((source) => basename(source.path) === basename(path) && realpathSync(source.path) === real);
  if (sources.length > 1) throw new CwError(`${path} holds ${sources.length} sessions`, "name one by its id");
  const [session] = await sessionsOfSources(catalog, sources);
  if (session) return session;
  refuseIfForgotten(catalog, ({ id }) => isGlobalId(id) && real.includes(id));
  throw new CwError(
    `${path} is not a transcript in a store that cw reads`,
    "cw config set stores.TOOL DIR adds a store",
  );
}
