// `cw REF` and `cw REF TOOL` on a remote row.

import { requireAgent } from "../../../agents/registry";
import { activeRoots } from "../../../agents/stores";
import type { Catalog } from "../../../catalog/catalog";
import { fetchSession } from "../../../features/machines/fetch";
import { directoryHere } from "../../../features/machines/pull";
import type { RemoteSession, Session } from "../../../session/model";
import { confirmOrStop } from "../output";
import { question } from "../words";

/** Asks, then gives the session as a handoff can take it: with its messages, in a directory of this machine. */
export async function fetchForHandoff(
  catalog: Catalog,
  remote: RemoteSession,
  { tool, cwd }: { tool: string; cwd?: string },
  yes: boolean | undefined,
): Promise<Session> {
  const target = requireAgent(tool);
  await confirmOrStop(
    await question("pull", { title: remote.title, machine: remote.machine, agent: target.label }),
    yes,
  );
  const bundle = await fetchSession(catalog, remote);
  const root = activeRoots(target, catalog.host)[0] ?? "";
  return { ...bundle.session, root, cwd: await directoryHere(catalog, bundle, cwd) };
}
