// A handoff names its source in its own transcript. A copy that cw migrate or cw pull made does not, so it is noted here.
import type { Host } from "../../platform/host";
import { lock } from "../../platform/lock";
import { dataPath } from "../../platform/own-files";
import { VersionedRecord } from "../../platform/versioned";
import type { Session } from "../../session/model";

export interface CopyLink {
  tool: string;
  id: string;
  /** This is the id of the session that it was copied from. */
  from: string;
  /** The copy was made at this time, and had this many turns. */
  at: number;
  turns: number;
  /** A fork starts a thread of its own, whatever its records say that it continues. */
  fork?: boolean;
}

function isLink(link: CopyLink | null): boolean {
  if (!link) return false;
  const { tool, id, from, at, turns } = link;
  return [tool, id, from].every((name) => typeof name === "string") && [at, turns].every(Number.isFinite);
}

const LINKS = new VersionedRecord<{ copies: CopyLink[] }>(
  1,
  ({ copies }) => Array.isArray(copies) && copies.every(isLink),
);

export function copyLinksPath(host: Host): string {
  return dataPath(host, "threads.json");
}

export function readCopyLinks(host: Host): CopyLink[] {
  return LINKS.read(copyLinksPath(host))?.copies ?? [];
}

/** Records that a session which cw has just written continues another of the same agent. */
export async function linkCopy(
  host: Host,
  { tool, id, turns }: Session,
  from: string,
  { fork }: Pick<CopyLink, "fork"> = {},
): Promise<void> {
  using _ = await lock(dataPath(host, "threads.lock"));
  LINKS.write(copyLinksPath(host), {
    copies: [...readCopyLinks(host), { tool, id, from, at: Date.now(), turns, fork }],
  });
}
