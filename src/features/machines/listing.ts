// This makes the other machines' section of a listing, and sets it against the sessions that are here.
import { imported } from "../../agents/adapters/imported";
import type { Catalog } from "../../catalog/catalog";
import { type ListOptions, matcherFor, sessionsWithIds } from "../../catalog/sessions";
import type { RemoteSession, Session, Standing } from "../../session/model";
import { portableId } from "../../session/text";
import { Copies } from "./copies";
import { findMachines, mergeSessions, reportAge, reportNoMachines } from "./fleet";
import { distinctBy, importOfAny, machineName, threadKey } from "./identity";
import { identityOf } from "./machine-index";

export interface RemoteListing {
  sessions: RemoteSession[];
  /** Gives a local row with its standing, or nothing if a remote row stands for it. */
  amend(local: Session): Session[];
}

/** Of what several remote sessions say of one copy here, the earliest in this list counts. Undefined is level. */
const BY_WEIGHT = ["diverged", "behind", undefined, "ahead"];

/** Gives the remote sessions that are worth a row beside those here, and the standings of those here by key. */
async function againstCopies(
  catalog: Catalog,
  remotes: RemoteSession[],
  hasRow: (local: Session) => boolean,
): Promise<{ rows: RemoteSession[]; standings: Map<string, Partial<Standing>> }> {
  const copies = new Copies(catalog);
  const heldHere = await copies.heldHere(remotes);
  const standings = new Map<string, Partial<Standing>>();
  const rows = remotes.flatMap((remote): RemoteSession[] => {
    const held = heldHere.get(copies.keyOf(remote));
    if (!held) return [remote];
    const { copy, state } = copies.compare(remote, held);
    const earlier = standings.get(copy.key);
    if (!earlier || BY_WEIGHT.indexOf(state) < BY_WEIGHT.indexOf(earlier.state))
      standings.set(copy.key, { state, machine: remote.machine });
    if (state === "behind" || state === "diverged")
      return [
        { ...remote, standing: { state: state === "behind" ? "ahead" : state, machine: machineName(catalog.host) } },
      ];
    return held.some((local) => local.id === remote.id || hasRow(local)) ? [] : [remote];
  });
  return { rows, standings };
}

/** Leaves out the sessions of which `cw import` has brought more than the other machine is known to have. */
async function unlessImportedLater(catalog: Catalog, remotes: RemoteSession[]): Promise<RemoteSession[]> {
  const sources = catalog.stores({ tools: [imported.name] }).flatMap((store) => [...store.sources.values()]);
  const ids = sources.filter(importOfAny(remotes)).map(({ id }) => id);
  if (ids.length === 0) return remotes;
  const turns = new Map((await sessionsWithIds(catalog, ids, imported.name)).map((twin) => [twin.id, twin.turns]));
  return remotes.filter((remote) => remote.turns === 0 || remote.turns >= (turns.get(portableId(remote.id)) ?? 0));
}

/** Gives one row for each thread, and none for what the user has hidden there. A copy has the time of its source. */
function foldThreads(sessions: RemoteSession[]): RemoteSession[] {
  const shown = sessions.filter(({ hiddenByUser }) => !hiddenByUser);
  shown.sort((a, b) => b.updated - a.updated || Number(!b.continuedIn) - Number(!a.continuedIn));
  return distinctBy(shown, threadKey);
}

export async function listRemoteSessions(
  catalog: Catalog,
  targets: string[],
  options: ListOptions,
): Promise<RemoteListing> {
  const machines = await findMachines(catalog, targets);
  if (machines.length === 0 && catalog.notices.size === 0) reportNoMachines(catalog);
  for (const machine of distinctBy(machines, identityOf)) if (machine.via !== "ssh") reportAge(catalog, machine);
  const all = mergeSessions(machines);
  const here = catalog.stores().flatMap((store) => [...store.sources.values()]);
  const isImport = importOfAny([...here, ...all]);
  const matches = matcherFor(options);
  const folds = Boolean(options.forTable && !options.hidden);
  const matching = await unlessImportedLater(
    catalog,
    all.filter((session) => matches(session) && !isImport(session)),
  );
  const hasRow = (local: Session): boolean => folds && matches(local);
  const { rows, standings } = await againstCopies(catalog, folds ? foldThreads(matching) : matching, hasRow);
  if (options.forTable) rows.sort((a, b) => Number(b.pinned) - Number(a.pinned));
  const sessions = rows.slice(0, options.limit);
  const isShownBetter = importOfAny(sessions);
  return {
    sessions,
    amend(local) {
      const standing = standings.get(local.key);
      if (standing?.state) local.standing = standing as Standing;
      return isShownBetter(local) ? [] : [local];
    },
  };
}
