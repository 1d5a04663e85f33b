// These are the threads of the sessions that a catalog has in view.
import type { Session } from "../../session/model";
import type { Catalog } from "../catalog";
import { isInView, type StoredSession } from "./reading";
import type { SessionRow } from "./table";
import { type Member, nameOf, ThreadGraph } from "./thread-graph";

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

/** Leaves out each copy in which nothing has been said, if its original is there too, so that no judge is paid twice. */
export function withoutUnchangedCopies(sessions: Session[]): Session[] {
  const unchanged = new Set(sessions.map(({ tool, continuedIn, updated }) => `${tool} ${continuedIn} ${updated}`));
  return sessions.filter(({ tool, id, updated }) => !unchanged.has(`${tool} ${id} ${updated}`));
}
