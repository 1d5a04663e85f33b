// Some agents name a run's parent only inside its transcript, so a scan cannot tell that the run is a forgotten session's.
import { parentOf } from "../../agents/read";
import { unlessUnwritable } from "../../platform/errors";
import type { Source } from "../../session/model";
import type { Catalog } from "../catalog";
import { addForgotten, type Forgotten } from "../forgotten";
import { sessionKey } from "./ids";

export const MAX_SUBAGENT_DEPTH = 8;

/** Gives those of some sources that are on a list, or that descend from a session on it. */
export async function descendants(catalog: Catalog, list: Forgotten, sources: Source[]): Promise<Source[]> {
  const tools = new Set(list.places.map(({ tool }) => tool));
  const found: Source[] = [];
  for (const source of sources.filter(({ tool }) => tools.has(tool))) {
    let run: Source | undefined = source;
    for (let depth = 0; run && depth < MAX_SUBAGENT_DEPTH; depth++) {
      const parent: string | undefined = await parentOf(run);
      if (list.has({ ...run, parent })) found.push(source);
      run = parent && found.at(-1) !== source ? catalog.storeOf(run)?.find(parent) : undefined;
    }
  }
  return found;
}

/** Every source passes through here before it is read into the table or the archive. A run that is found is listed. */
export async function withoutForgotten(catalog: Catalog, sources: Source[]): Promise<Source[]> {
  const { host, forgotten } = catalog;
  if (forgotten.keys.length === 0 || sources.length === 0) return sources;
  const known = new Set(catalog.ifReadable(() => catalog.table.familyRows(forgotten).map(({ key }) => key)));
  const found = new Set(sources.filter((source) => known.has(sessionKey(host, source))));
  for (const source of await descendants(catalog, forgotten, sources)) found.add(source);
  const keys = [...found].map((source) => sessionKey(host, source));
  if (keys.length > 0) unlessUnwritable(() => addForgotten(host, keys));
  return sources.filter((source) => !found.has(source));
}
