// A prompt history is a store of its own, whose root is its file. Its sessions therefore have keys of their own, and can
// never take the place of a transcript or of a kept copy. Only a search, a listing of hidden sessions and an id that
// nothing else has make cw look at it.
import { basename, dirname, join } from "node:path";
import { findAgent } from "../../agents/registry";
import { listDir, readJsonIfValid } from "../../platform/files";
import { dataPath } from "../../platform/own-files";
import type { Session, Source } from "../../session/model";
import type { Catalog } from "../catalog";
import { copyStamps } from "./copy-stamps";
import { type Place, sessionKey } from "./ids";

export function historyIn({ tool, root }: Omit<Place, "id">): string | undefined {
  return findAgent(tool)?.promptHistory?.(storeRootOf({ tool, root })).path;
}

export function isPromptHistory({ tool, root }: Omit<Place, "id">): boolean {
  return root.endsWith(".jsonl") && findAgent(tool)?.promptHistory?.("").path === basename(root);
}

/** The root of the agent's own store, which is the one that a session has once it has left the catalog. */
export function storeRootOf(place: Omit<Place, "id">): string {
  return isPromptHistory(place) ? dirname(place.root) : place.root;
}

/** Gives a test for the ids of a tool's sessions that cw has more of than their prompts, or that the user has deleted through cw. */
export function supersededTest(catalog: Catalog, tool: string): (id: string) => boolean {
  const stores = catalog.stores({ tools: [tool] });
  const archived = catalog.ifReadable(() =>
    (catalog.table.roots().get(tool) ?? [])
      .filter((root) => !isPromptHistory({ tool, root }))
      .map((root) => copyStamps(catalog, { tool, root })),
  );
  // A delete writes its manifest before it moves anything, so the trash is looked at last.
  const trash = dataPath(catalog.host, "deleted");
  const manifests = listDir(trash).map((name) => readJsonIfValid<Partial<Place>>(join(trash, name, "manifest.json")));
  const deleted = new Set(manifests.map((manifest) => (manifest?.tool === tool ? manifest.id : undefined)));
  return (id) =>
    stores.some(({ sources }) => sources.has(id)) ||
    archived?.some((stamps) => typeof stamps.get(id) === "number") ||
    deleted.has(id);
}

/** Such a session leaves the catalog without a source, so that nothing treats the whole history as its transcript. */
export function promptSource(catalog: Catalog, { tool, id, key, hidden }: Session): Source | undefined {
  if (hidden !== "prompts-only") return undefined;
  const sources = catalog.promptStores([tool]).flatMap((store) => store.sources.get(id) ?? []);
  return sources.find((source) => sessionKey(catalog.host, source) === key);
}
