// These are the threads of the sessions that a catalog has in view.
import type { Session } from "../../session/model";
import type { Catalog } from "../catalog";
import { isInView, type StoredSession } from "./reading";
import type { SessionRow } from "./table";
import { CopyGraph, type Member, nameOf, ThreadGraph } from "./thread-graph";

export type { Member };

export class Threads extends ThreadGraph {
  /** The sessions in hand count even if they could not be written to the table. */
  constructor(catalog: Catalog, inHand: StoredSession[] = []) {
    let byName: Map<string, Member[]> | undefined;
    const handoffs = catalog.ifReadable(() => catalog.table.handoffs()) ?? [];
    super([...handoffs, ...inHand], catalog.copyLinks, (session) => {
      byName ??= Map.groupBy(inHand, nameOf);
      const held = byName.get(nameOf(session)) ?? [];
      const isOther = (row: SessionRow): boolean => !held.some(({ key }) => key === row.key) && isInView(catalog, row);
      const stored = catalog.ifReadable(() => catalog.table.withId(session.tool, session.id).filter(isOther));
      return [...(stored ?? []), ...held];
    });
  }
}

/** Of a session and its copies in which nothing has been said, keeps the earliest, so that no judge is paid twice. */
export function withoutUnchangedCopies(catalog: Catalog, sessions: Session[]): Session[] {
  const copies = new CopyGraph(catalog.copyLinks);
  const versions = Map.groupBy(sessions, (session) => copies.versionOf(session)).values();
  const earliestFirst = (a: Session, b: Session): number => copies.lastUsed(a) - copies.lastUsed(b);
  const earliest = new Set(versions.map((same) => same.sort(earliestFirst)[0]));
  return sessions.filter((session) => earliest.has(session));
}
