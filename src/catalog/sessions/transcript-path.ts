import { realpathSync } from "node:fs";
import { basename } from "node:path";
import { CwError } from "../../platform/errors";
import type { Session } from "../../session/model";
import type { Catalog } from "../catalog";
import { withTitles } from "./lineage";
import { readSessions } from "./overviews";

/** The session whose transcript is at a path. A file outside every store is not opened. */
export async function resolveTranscript(catalog: Catalog, path: string): Promise<Session> {
  const real = realpathSync(path);
  const entries = [...catalog.stores({ subagents: true })]
    .flatMap((store) => [...store.sources])
    .filter(([, source]) => basename(source.path) === basename(path) && realpathSync(source.path) === real);
  if (entries.length > 1) throw new CwError(`${path} holds ${entries.length} sessions`, "name one by its id");
  const [session] = await withTitles(catalog, await readSessions(catalog, entries));
  if (session) return session;
  throw new CwError(
    `${path} is not a transcript in a store that cw reads`,
    "cw config set stores.TOOL DIR adds a store",
  );
}
