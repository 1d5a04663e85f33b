// This finds every machine that cw can see, by any route, and merges their sessions into one list.
import type { Catalog } from "../../catalog/catalog";
import { CwError, describeError } from "../../platform/errors";
import { formatAge } from "../../platform/format";
import type { Host } from "../../platform/host";
import type { RemoteSession } from "../../session/model";
import { distinctBy, fleetKey, machineId } from "./identity";
import { identityOf, MAX_INDEX_BYTES, type Machine, parseIndex } from "./machine-index";
import { mirroredMachines } from "./mirror";
import { INDEX_SESSIONS } from "./own-index";
import { checkTarget, timeoutSeconds } from "./ssh";
import { readSyncDirectory } from "./sync-directory";
import { type KnownTarget, knownTargets, preferredTargets, rememberTargets, remoteAt } from "./targets";

/** A machine that is off is not waited for long, if a file can speak for it. */
const COVERED_CONNECT_SECONDS = 3;

/** Works on all targets at once. One that fails is reported and left out. */
export async function onEach<Place extends { target: string }, Result>(
  catalog: Catalog,
  places: Place[],
  work: (place: Place) => Promise<Result>,
): Promise<Result[]> {
  for (const { target } of places) checkTarget(target);
  timeoutSeconds(catalog.host);
  const outcomes = await Promise.allSettled(places.map(work));
  return outcomes.flatMap((outcome, _at) => {
    if (outcome.status === "fulfilled") return [outcome.value];
    catalog.notices.add(describeError(outcome.reason));
    return [];
  });
}

export async function pullIndex(
  host: Host,
  target: string,
  connectSeconds?: number,
): Promise<{ machine: Machine; known: KnownTarget }> {
  const remote = remoteAt(host, target);
  const text = await remote.ask(["machines"], { maxBytes: MAX_INDEX_BYTES, timed: "call", connectSeconds });
  try {
    const machine = parseIndex(text, { name: target, via: "ssh", ssh: target }, INDEX_SESSIONS);
    return { machine, known: { target, name: machine.name, id: machine.id, shell: await remote.shell() } };
  } catch (error) {
    throw new CwError(`${target} gave an answer that cw cannot use: ${describeError(error)}`);
  }
}

/** Gives named targets, then remembered ones, and of those known to be one machine only the first. */
function targetsToPull(host: Host, named: string[], withRemembered: boolean): ({ target: string } | KnownTarget)[] {
  const known = knownTargets(host);
  const wanted = [...known.filter(({ target }) => named.includes(target)), ...(withRemembered ? known : [])];
  const fresh = [...new Set(named)].filter((name) => !known.some(({ target }) => target === name));
  return [...fresh.map((target) => ({ target })), ...distinctBy(wanted, identityOf)];
}

/** Gives the other machines, freshest route first. A machine may come twice when `cw sync` holds more of it. */
export async function findMachines(
  catalog: Catalog,
  named: string[],
  withRemembered: boolean = named.length === 0,
): Promise<Machine[]> {
  const { host } = catalog;
  const synced = readSyncDirectory(catalog);
  const mirrored = mirroredMachines(catalog);
  const covered = new Set([...synced, ...mirrored].map(identityOf));
  const answers = await onEach(catalog, targetsToPull(host, named, withRemembered), (place) => {
    const isCovered = "name" in place && covered.has(identityOf(place)) && !named.includes(place.target);
    return pullIndex(host, place.target, isCovered ? COVERED_CONNECT_SECONDS : undefined);
  });
  const others = answers.filter(({ machine }) => machine.id !== machineId(host));
  for (const { known } of answers.filter((answer) => !others.includes(answer))) {
    const message = `${known.target} is this machine, or a clone of it; on a clone, delete machine_id in ~/.cache/crossweave and ~/.local/share/cw`;
    catalog.notices.add(message);
  }
  rememberTargets(
    host,
    others.map(({ known }) => known),
  );
  const routes = new Map(preferredTargets(host).map((known) => [identityOf(known), known.target]));
  const live = distinctBy([...others.map(({ machine }) => machine), ...synced], identityOf);
  const { has } = catalog.hideForgotten();
  const freshestFirst = (a: Machine, b: Machine): number =>
    Number(b.via === "ssh") - Number(a.via === "ssh") || b.generated - a.generated;
  return [...live, ...mirrored].sort(freshestFirst).map((machine) => {
    const ssh = machine.ssh ?? routes.get(identityOf(machine));
    return {
      ...machine,
      ssh,
      sessions: machine.sessions.flatMap((session) => (has(session) ? [] : { ...session, ssh })),
    };
  });
}

/** Gives every machine that a command can run on: remembered targets, and the sync directory's machines by name. */
export function reachableMachines(catalog: Catalog): { target: string; name: string; id?: string }[] {
  const named = readSyncDirectory(catalog).map(({ name, id }) => ({ target: name, name, id }));
  return distinctBy([...preferredTargets(catalog.host), ...named], identityOf);
}

/** Gives each session once, from the machine that has its latest message, or else from the freshest route. */
export function mergeSessions(machines: Machine[]): RemoteSession[] {
  return distinctBy(
    machines.flatMap((machine) => machine.sessions).sort((a, b) => b.updated - a.updated),
    fleetKey,
  );
}

export function reportNoMachines(catalog: Catalog): void {
  catalog.notices.add("no other machine is known; cw machines TARGET adds one");
}

/** Says how old the knowledge of a machine is, for one that did not answer for itself. */
export function reportAge(catalog: Catalog, { name, via, generated, ssh }: Machine): void {
  const source = via === "cw sync" ? "cw sync" : "the sync directory";
  const remedy = ssh
    ? ""
    : `; ${via === "cw sync" ? "cw sync --pull fetches anything newer" : `cw machines ${name} asks it over ssh`}`;
  catalog.notices.add(`${name}'s sessions are from ${source}, as published ${formatAge(generated)}${remedy}`);
}
