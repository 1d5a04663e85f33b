// This makes the other machines' section of a listing, and sets it against the sessions that are here.
import { imported } from "../../agents/adapters/imported";
import type { Catalog } from "../../catalog/catalog";
import { type ListOptions, matcherFor, sessionsWithIds } from "../../catalog/sessions";
import type { RemoteSession, Session } from "../../session/model";
import { portableId } from "../../session/text";
import { findMachines, mergeSessions, reportAge, reportNoMachines } from "./fleet";
import { distinctBy, importOfAny, threadKey } from "./identity";
import { identityOf } from "./machine-index";
import { sessionsMatching } from "./matching";
import { standingsOf } from "./standings";

export interface RemoteListing {
  sessions: RemoteSession[];
  /** Gives a local row with its standing, or nothing if a remote row stands for it. */
  amend(local: Session): Session[];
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
  const all = mergeSessions(await sessionsMatching(catalog, machines, options));
  const here = catalog.stores().flatMap((store) => [...store.sources.values()]);
  const isImport = importOfAny([...here, ...all, ...machines.flatMap(({ sessions }) => sessions)]);
  const matches = matcherFor(options);
  const folds = Boolean(options.forTable && !options.hidden);
  const matching = await unlessImportedLater(
    catalog,
    all.filter((session) => !isImport(session)),
  );
  const candidates = folds ? foldThreads(matching) : matching;
  const { holdersOf, mark } = await standingsOf(catalog, candidates);
  const rows = candidates.filter(
    (remote) => !holdersOf(remote).some((local) => local.id === remote.id || (folds && matches(local))),
  );
  if (options.forTable) rows.sort((a, b) => Number(b.pinned) - Number(a.pinned));
  const sessions = rows.slice(0, options.limit).map(mark);
  const isShownBetter = importOfAny(sessions);
  return { sessions, amend: (local) => (isShownBetter(local) ? [] : [mark(local)]) };
}
