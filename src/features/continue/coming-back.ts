// A thread that comes back to an agent goes on from a copy of that agent's own records, with their real tool calls.
import type { Agent } from "../../agents/agent";
import { isOnOtherSystem } from "../../agents/stores";
import { keptCopy, Stage } from "../../catalog/archive";
import type { Catalog } from "../../catalog/catalog";
import { stageFamily } from "../../catalog/ingest";
import type { Source } from "../../session/model";
import type { Leg } from "./legs";

export interface Base {
  /** This is the place of the agent's latest leg. */
  at: number;
  /** The records are in the agent's store or, if it has deleted them, laid out from the archive. */
  records: Source;
}

/** A handoff within one agent asks for a shorter session, and so has no base. `held` keeps what was laid out. */
export function baseFor(catalog: Catalog, legs: Leg[], target: Agent, held: DisposableStack): Base | undefined {
  const at = legs.findLastIndex(({ session }) => session.tool === target.name);
  const session = legs[at]?.session;
  if (!session || at === legs.length - 1 || !target.migrate) return undefined;
  if (session.parent || isOnOtherSystem(target, session.root, catalog.host)) return undefined;
  if (session.source) return { at, records: session.source };
  const kept = keptCopy(catalog, session.key);
  const [staged] = kept ? stageFamily(catalog, held.use(new Stage(catalog.host)), kept.id) : [];
  return staged && { at, records: staged.source };
}
