// This sets other machines' sessions against their copies here, for a listing or a search.
import type { Catalog } from "../../catalog/catalog";
import type { RemoteSession, Session, Standing } from "../../session/model";
import { Copies } from "./copies";
import { machineName } from "./identity";

/** Of what several remote sessions say of one copy here, the earliest in this list counts. Undefined is level. */
const BY_WEIGHT = ["diverged", "behind", undefined, "ahead"];

export interface Standings {
  /** Gives the sessions here that hold all that a remote one does. It gives none for one that has more. */
  holdersOf(remote: Session): Session[];
  /** Gives a session, of this machine or another, with how it stands if they are not level. */
  mark<One extends Session>(session: One): One;
}

export async function standingsOf(catalog: Catalog, remotes: RemoteSession[]): Promise<Standings> {
  const copies = new Copies(catalog);
  const heldHere = await copies.heldHere(remotes);
  const standings = new Map<string, Partial<Standing>>();
  const holders = new Map<string, Session[]>();
  for (const remote of remotes) {
    const held = heldHere.get(copies.keyOf(remote));
    if (!held) continue;
    const { copy, state } = copies.compare(remote, held);
    const earlier = standings.get(copy.key);
    if (!earlier || BY_WEIGHT.indexOf(state) < BY_WEIGHT.indexOf(earlier.state))
      standings.set(copy.key, { state, machine: remote.machine });
    if (state === "behind" || state === "diverged")
      standings.set(remote.key, { state: state === "behind" ? "ahead" : state, machine: machineName(catalog.host) });
    else holders.set(remote.key, held);
  }
  return {
    holdersOf: ({ key }) => holders.get(key) ?? [],
    mark(session) {
      const standing = standings.get(session.key);
      return standing?.state ? { ...session, standing } : session;
    },
  };
}
