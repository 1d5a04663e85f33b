// An index has only a machine's newest sessions, under that machine's paths. This puts a filter to them all the same.
import { join } from "node:path";
import * as z from "zod";
import type { Catalog } from "../../catalog/catalog";
import { type Filter, type ListOptions, matcherFor } from "../../catalog/sessions";
import { describeError } from "../../platform/errors";
import type { RemoteSession } from "../../session/model";
import { isInProject, type ProjectPlace, projectPlace } from "./directories";
import { identityOf, MAX_INDEX_BYTES, type Machine, sessionsFrom } from "./machine-index";
import { MAX_MIRROR_SESSIONS, transcriptFile } from "./mirror";
import { INDEX_SESSIONS } from "./own-index";
import { askPeer, filterForPeer } from "./peer-request";
import { placeInFile } from "./portable-session";

const answerSchema = z.object({ sessions: z.array(z.unknown()) });

/** Gives a test for a filter, by what a machine has published. One transcript's header tells where a synced directory is. */
export async function matcherOn(
  { sessions, places, folder }: Machine,
  filter: Filter,
  project: ProjectPlace | undefined,
): Promise<(session: RemoteSession) => boolean> {
  const matches = matcherFor({ ...filter, project: undefined });
  if (!project) return matches;
  const hasSamePath = matcherFor({ project: project.root });
  const directories = new Set<string>();
  for (const [cwd, group] of Map.groupBy(sessions, (session) => session.cwd)) {
    const newest = group[0] as RemoteSession;
    const place = folder ? await placeInFile(join(folder, transcriptFile(newest))) : places?.get(newest.project);
    if (isInProject(project, place ?? {}) ?? hasSamePath(newest)) directories.add(cwd);
  }
  return (session) => matches(session) && directories.has(session.cwd);
}

/** Tells whether a listing has room for sessions that are too old for a machine's index. */
function isCutShort({ via, sessions }: Machine, found: number, { since = 0, limit = Infinity }: ListOptions): boolean {
  const isFull = via !== "cw sync" && sessions.length >= INDEX_SESSIONS;
  return isFull && found < limit && sessions.every(({ updated }) => updated >= since);
}

async function listThere(
  { host }: Catalog,
  machine: Machine,
  options: ListOptions,
  project: ProjectPlace | undefined,
): Promise<RemoteSession[]> {
  // Some of them will fold into a thread, or be here already.
  const limit = Math.min((options.limit ?? Infinity) + INDEX_SESSIONS, MAX_MIRROR_SESSIONS);
  const request = { ask: "list", options: { ...filterForPeer(options, project), limit } } as const;
  const { sessions } = await askPeer(host, machine.ssh as string, request, answerSchema, MAX_INDEX_BYTES);
  return sessionsFrom(sessions.slice(0, limit), machine).filter(matcherFor({ ...options, project: undefined }));
}

/** Gives the machines with only the sessions that pass a filter. One that answers is asked for what its index cannot tell. */
export async function sessionsMatching(
  catalog: Catalog,
  machines: Machine[],
  options: ListOptions,
): Promise<Machine[]> {
  const project = await projectPlace(catalog.host, options.project);
  const { has } = catalog.hideForgotten();
  const narrow = async (machine: Machine): Promise<RemoteSession[]> => {
    const indexed = machine.sessions.filter(await matcherOn(machine, options, project));
    const isCut = isCutShort(machine, indexed.length, options);
    let why = "";
    if (machine.via === "ssh" && (isCut || project)) {
      try {
        return (await listThere(catalog, machine, options, project)).filter((session) => !has(session));
      } catch (error) {
        why = ` (${describeError(error)})`;
      }
    }
    const isSyncedWhole = machines.some((other) => other.folder && identityOf(other) === identityOf(machine));
    if (isCut && !isSyncedWhole)
      catalog.notices.add(`only the newest ${INDEX_SESSIONS} of ${machine.name}'s sessions were looked at${why}`);
    else if (why) catalog.notices.add(`${machine.name}'s sessions were matched to the project by path alone${why}`);
    return indexed;
  };
  return Promise.all(machines.map(async (machine) => ({ ...machine, sessions: await narrow(machine) })));
}
