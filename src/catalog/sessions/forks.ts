import type { Session } from "../../session/model";

export type Holder = Pick<Session, "key" | "id" | "origin" | "started" | "updated">;

/** Of two sessions that hold the same record, whether it began in the first, and the second is a fork that copied it. */
export function precedes(a: Holder, b: Holder): boolean {
  // Not every fork says that it is one, and some keep their parent's start. The one that ended first is then likelier.
  const order =
    Number(a.origin?.id === b.id) - Number(b.origin?.id === a.id) ||
    Number(a.origin?.kind === "fork") - Number(b.origin?.kind === "fork") ||
    a.started - b.started ||
    a.updated - b.updated;
  return order === 0 ? a.key < b.key : order < 0;
}
