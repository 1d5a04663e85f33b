// An agent reaches the user's other machines only once the user has said that it may.
import type { Catalog } from "../../catalog/catalog";
import type { SearchOptions, SearchResult } from "../../catalog/search";
import { idMatches } from "../../catalog/sessions";
import { quoted } from "../../features/context/quote";
import { CwError } from "../../platform/errors";
import { isRemote, type RemoteSession, type Session } from "../../session/model";

/** These are the sessions and runs that searches have given, by id. A model reads no others, and never names a host. */
const found = new Map<string, RemoteSession>();
const SHORTEST_ID = 8;

function requireConsent({ host }: Catalog): void {
  if (!host.config.mcp?.machines)
    throw new CwError("the user has not let agents reach other machines", "only they should turn on mcp.machines");
}

export async function searchEverywhere(catalog: Catalog, text: string, options: SearchOptions): Promise<SearchResult> {
  requireConsent(catalog);
  const result = await (await import("../../features/machines/search")).searchMachines(catalog, text, options);
  for (const { session, place } of result.hits) {
    for (const id of [session.id, place?.run ?? session.id]) {
      if (isRemote(session)) found.set(id, { ...session, id });
      else found.delete(id);
    }
  }
  return result;
}

/** Brings a session that a search found elsewhere, so that `messagesOf` gives the branch that is asked for here. */
export async function foundElsewhere(catalog: Catalog, id: string, branch?: number): Promise<Session | undefined> {
  const matches = [...found.values()].filter((one) => id.length >= SHORTEST_ID && idMatches(one.id, id));
  const remote = found.get(id) ?? (matches.length === 1 ? matches[0] : undefined);
  if (!remote || catalog.forgotten.has(remote)) return undefined;
  requireConsent(catalog);
  return (await (await import("../../features/machines/fetch")).fetchSession(catalog, remote, { branch })).session;
}

/** Says which machines did not answer. Their own words may be in that. */
export function machineNotices({ notices }: Catalog): string | undefined {
  return notices.size > 0 ? quoted("Notices", [...notices].join("\n")) : undefined;
}
