// This tells how a session on another machine stands to its copies here, from the two machines' listings alone.
import type { Catalog } from "../../catalog/catalog";
import { CopyGraph, sessionsWithIds } from "../../catalog/sessions";
import type { Host } from "../../platform/host";
import { lock } from "../../platform/lock";
import { dataPath } from "../../platform/own-files";
import { isObject, VersionedRecord } from "../../platform/versioned";
import type { Lineage, RemoteSession, Session, Standing } from "../../session/model";
import { fleetKey } from "./identity";

type Named = Pick<Session, "tool" | "id">;

interface Pull extends Omit<Lineage, "end"> {
  /** The copy's own `updated` as it was written, which differs from `base` if it was rebuilt. */
  written: number;
}

const PULLS = new VersionedRecord<{ pulls: Record<string, Pull> }>(1, ({ pulls }) => isObject(pulls));

export function pullsPath(host: Host): string {
  return dataPath(host, "pulls.json");
}

function readPulls(host: Host): Record<string, Pull> {
  return PULLS.read(pullsPath(host))?.pulls ?? {};
}

export function remoteLineage({ id, updated, lineage }: RemoteSession): Lineage {
  return lineage ?? { first: id, base: 0, end: updated };
}

/** Records that a session here holds all that a remote one does. */
export async function notePull(host: Host, copy: Session, from: RemoteSession): Promise<void> {
  const { first, end } = remoteLineage(from);
  using _ = await lock(dataPath(host, "pulls.lock"));
  PULLS.write(pullsPath(host), {
    pulls: { ...readPulls(host), [fleetKey(copy)]: { first, base: end, written: copy.updated } },
  });
}

/** The copies that cw pull and cw migrate have made on this machine. */
export class Copies extends CopyGraph {
  private readonly pulls: Record<string, Pull>;

  constructor(private readonly catalog: Catalog) {
    super(catalog.copyLinks);
    this.pulls = readPulls(catalog.host);
  }

  lineageOf(session: Named & Pick<Session, "updated">): Lineage {
    const { first, base, written } = this.pullBehind(session);
    return { first, base, end: base && session.updated === written ? base : session.updated };
  }

  /** Gives the same key for every copy of a conversation, on any machine. */
  keyOf(session: Session | RemoteSession): string {
    const { first } = session.machine ? remoteLineage(session as RemoteSession) : this.pullBehind(session);
    return fleetKey({ tool: session.tool, id: first });
  }

  /** Gives the live sessions here that are copies of some remote ones, or that those are copies of, by `keyOf`. */
  async heldHere(remotes: RemoteSession[]): Promise<Map<string, Session[]>> {
    const wanted = new Set(remotes.map((remote) => this.keyOf(remote)));
    const ids = this.catalog
      .stores()
      .flatMap((store) => [...store.sources.values()])
      .filter((source) => wanted.has(fleetKey({ ...source, id: this.pullBehind(source).first })))
      .map(({ id }) => id);
    const held = ids.length > 0 ? await sessionsWithIds(this.catalog, ids) : [];
    return Map.groupBy(
      held.filter(({ source }) => source),
      (session) => this.keyOf(session),
    );
  }

  /** Gives the copy here that matters, and how it stands to the remote session. It has no `state` if they are level. */
  compare(remote: RemoteSession, held: Session[]): { copy: Session; state?: Standing["state"] } {
    const theirs = remoteLineage(remote);
    const copies = held.map((copy) => ({ copy, ...this.lineageOf(copy) }));
    copies.sort((a, b) => b.base - a.base || b.end - a.end || this.lastUsed(b.copy) - this.lastUsed(a.copy));
    const level = copies.find(({ end }) => end === theirs.end);
    // The Python crossweave gives no turns, and its time is that of a file, which says nothing of what was said.
    const { copy, base, end } = level ?? (copies[0] as (typeof copies)[number]);
    if (level || remote.turns === 0) return { copy };
    const shared = Math.max(base, theirs.base);
    if (shared > 0) return { copy, state: theirs.end <= shared ? "ahead" : end <= shared ? "behind" : "diverged" };
    // cw 0.1.0 kept no record of a pull, and dated some copies by the moment of pulling.
    if (remote.turns > copy.turns) return { copy, state: "behind" };
    if (theirs.end < end) return { copy, state: remote.turns < copy.turns ? "ahead" : undefined };
    return { copy, state: remote.turns < copy.turns ? "diverged" : "behind" };
  }

  /** Follows a session's copy links back to the nearest pull, or else to the session that it began as. */
  private pullBehind(session: Named): Pull {
    const path = this.pathTo(session);
    return path.map((one) => this.pulls[fleetKey(one)]).findLast(Boolean) ?? { first: path[0].id, base: 0, written: 0 };
  }
}
