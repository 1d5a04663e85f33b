// The catalog's part in `cw forget`. The caller's catalog includes forgotten sessions.

import { removeSessions } from "../archive/copies";
import type { Catalog } from "../catalog";
import { addForgotten, Forgotten } from "../forgotten";
import { descendants } from "./forgotten-runs";
import { type Place, sessionKey } from "./ids";
import { keepMarks, keepName, keepSummaries, readMarks, readNames, readSummaries } from "./labels";

/**
 * Puts a session and the runs under it on the list, which hides them at once, and gives a list of these alone. It needs
 * no archive, so it works with a damaged one.
 */
export async function listAsForgotten(catalog: Catalog, session: Place & { children?: string[] }): Promise<Forgotten> {
  const { host } = catalog;
  const keysOf = (places: Place[]): string[] => [...new Set(places.map((place) => sessionKey(host, place)))];
  const named = [session.id, ...(session.children ?? [])].map((id) => ({ ...session, id }));
  const own = new Forgotten(host, keysOf(named));
  addForgotten(host, own.keys);
  const rows = catalog.ifReadable(() => catalog.table.familyRows(own)) ?? [];
  const stores = catalog.stores({ tools: [session.tool], subagents: true });
  const sources = stores.flatMap((store) => [...store.sources.values()]);
  const live = await descendants(catalog, new Forgotten(host, keysOf([...named, ...rows])), sources);
  const family = new Forgotten(host, keysOf([...named, ...rows, ...live]));
  addForgotten(host, family.keys);
  return family;
}

/** Erases the names, marks, summaries, rows and copies of some sessions, under every key that they have had. The caller holds the lock. */
export async function eraseForgotten(catalog: Catalog, family: Forgotten): Promise<void> {
  const { host } = catalog;
  const theirs = (keys: Iterable<string>): string[] => [...keys].filter(family.hasKey);
  for (const key of theirs(readNames(host).keys())) keepName(host, key, undefined);
  await keepMarks(
    host,
    theirs(readMarks(host).keys()).map((key) => [key, undefined]),
  );
  keepSummaries(
    host,
    theirs(Object.keys(readSummaries(host))).map((key) => [key, undefined]),
  );
  const keys = catalog.table.familyRows(family).map(({ key }) => key);
  // A fork or a handoff that is long gone may have left the session's title in a row of its own.
  catalog.table.removeUnarchived();
  removeSessions(catalog, keys);
}
