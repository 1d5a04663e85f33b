import { imported } from "../../agents/adapters/imported";
import { isDirectory, readText, writeAtomic } from "../../platform/files";
import { expandPath, type Host } from "../../platform/host";
import { dataPath, sharedPath } from "../../platform/own-files";
import type { Session } from "../../session/model";
import { portableId } from "../../session/text";

export const MACHINE_ID = /^[0-9a-f]{32}$/;

/** Gives a name that is safe as a file name and as an ssh destination. */
export function safeMachineName(name: string): string {
  const safe = name.slice(0, 100).replace(/[^\w.-]/g, "-");
  return /^[a-z\d]/i.test(safe) ? safe : "machine";
}

export function machineName({ env }: Host): string {
  return safeMachineName(env.CROSSWEAVE_MACHINE_NAME?.trim() || require("node:os").hostname());
}

/** The id is kept in the data folder too: with a new id after the cache is cleared, what was synced could never be pruned. */
export function machineId(host: Host): string {
  const paths = [sharedPath(host, "machine_id"), dataPath(host, "machine_id")];
  const saved = paths.map((path) => readText(path)?.trim() ?? "");
  const id = saved.find((text) => MACHINE_ID.test(text)) ?? crypto.randomUUID().replaceAll("-", "");
  for (const [at, path] of paths.entries()) if (saved[at] !== id) writeAtomic(path, `${id}\n`);
  return id;
}

/** Gives the sync directory only if it exists, because making it is what turns publishing on. */
export function syncDirectory(host: Host): string | undefined {
  const path = expandPath(host, host.env.CROSSWEAVE_MACHINES_DIR || sharedPath(host, "machines"));
  return isDirectory(path) ? path : undefined;
}

/** Keeps the first of the items that share a key, so that order says which is preferred. */
export function distinctBy<Item>(items: Item[], keyOf: (item: Item) => string): Item[] {
  return [...Map.groupBy(items, keyOf).values()].map(([first]) => first as Item);
}

/** Gives a test for a session that `cw import` made of one of some others, which it is known by the id of. */
export function importOfAny(
  sessions: Pick<Session, "tool" | "id">[],
): (session: Pick<Session, "tool" | "id">) => boolean {
  let ids: Set<string> | undefined;
  return ({ tool, id }) => {
    if (tool !== imported.name) return false;
    ids ??= new Set(sessions.flatMap((other) => (other.tool === tool ? [] : portableId(other.id))));
    return ids.has(id);
  };
}

/** This key tells sessions apart between machines, whose roots differ. */
export function fleetKey({ tool, id }: Pick<Session, "tool" | "id">): string {
  return `${tool} ${id}`;
}

/** This key is the same for all the sessions of a thread, on any machine. */
export function threadKey({ tool, id, thread = id, route }: Session): string {
  return fleetKey({ tool: route?.[0] ?? tool, id: thread });
}
