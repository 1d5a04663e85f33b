// An open page asks often whether anything has changed, so the answer is made without reading any transcript.
import { join } from "node:path";
import type { Catalog } from "../../catalog/catalog";
import { listDir, statOf } from "../../platform/files";
import type { Indexer } from "./indexer";
import type { Pulse } from "./protocol";

/** Time alone changes some of what is shown, such as which sessions are active and which day it is. */
const TICK_MS = 60e3;
const INDEXING_STEPS = 20;

/** Names, summaries, pins and the list of forgotten sessions are each a JSON file of cw's. */
function ownFileStamps({ host }: Catalog): string[] {
  const names = listDir(host.dataDir).filter((name) => name.endsWith(".json"));
  return names.map((name) => `${name} ${statOf(join(host.dataDir, name))?.mtimeMs}`);
}

export function pulseOf(catalog: Catalog, { progress }: Indexer): Pulse {
  // A search is repeated at each step of the first indexing, which it slows.
  const step = progress === null ? null : Math.floor(progress * INDEXING_STEPS);
  const parts: unknown[] = [Math.floor(Date.now() / TICK_MS), step, ...ownFileStamps(catalog)];
  for (const { sources } of catalog.stores({ subagents: true }))
    for (const { id, stamp } of sources.values()) parts.push(id, stamp);
  return { version: Bun.hash(parts.join()).toString(36), progress };
}
