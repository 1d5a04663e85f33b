import { findAgent } from "../../agents/registry";
import { activeRoots } from "../../agents/stores";
import { messagesOf, Stage } from "../../catalog/archive";
import type { Catalog } from "../../catalog/catalog";
import {
  idMatches,
  isRowNumber,
  listedAtRow,
  listSessions,
  RemoteReference,
  sessionsWithIds,
} from "../../catalog/sessions";
import { CwError, describeError, isUnwritable } from "../../platform/errors";
import { isDirectory } from "../../platform/files";
import { isDialogue, type Message, type RemoteSession, type Session } from "../../session/model";
import { portableId } from "../../session/text";
import { copyRecords, rebuild } from "../tidy/rebuild";
import { Directories, nearbyDirectories } from "./directories";
import { fetchSession } from "./fetch";
import { findMachines, mergeSessions } from "./fleet";
import { type Received, receiveOriginal } from "./portable-original";
import type { PortableSession } from "./portable-session";

/** Gives a remote row of the last listing, or the session on any known machine whose id starts with `ref`. */
export async function resolveRemote(catalog: Catalog, ref: string, tool?: string): Promise<RemoteSession> {
  if (!tool && isRowNumber(ref)) {
    try {
      listedAtRow(catalog, Number(ref));
    } catch (error) {
      if (error instanceof RemoteReference) return error.session;
      throw error;
    }
    throw new CwError(`row ${ref} is on this machine already`, "cw sessions --machines lists the others");
  }
  const matches = mergeSessions(await findMachines(catalog, [])).filter(
    (session) => ref !== "" && idMatches(session.id, ref) && session.tool === (tool ?? session.tool),
  );
  if (matches.length === 1) return matches[0] as RemoteSession;
  throw new CwError(
    `${matches.length || "no"} sessions on other machines have an id that starts with "${ref}"`,
    "cw sessions --machines numbers them",
  );
}

/** Tells where a fetched session continues on this machine. */
export async function directoryHere(
  catalog: Catalog,
  { session, place }: PortableSession,
  given?: string,
): Promise<string> {
  if (given !== undefined && !isDirectory(given))
    throw new CwError(`the directory ${given} is not there`, "make it, or name another with --cwd DIR");
  const found = given ?? (await new Directories(catalog.host).find(place, () => nearbyDirectories(catalog)));
  if (found) return found;
  throw new CwError(
    `no directory here matches ${session.machine}'s ${session.cwd || "unrecorded one"}${place.repository ? ` (${place.repository})` : ""}`,
    "name one with --cwd DIR",
  );
}

export interface Pulled {
  session: Session;
  /** This is false when the session was here already, and up to date. */
  written: boolean;
  /** What was written has the agent's own records. */
  original?: boolean;
}

function saysAllOf(local: Iterable<Message>, remote: Message[]): boolean {
  const said = [...local].map(({ text }) => text).join("\n");
  let at = 0;
  return remote.filter(isDialogue).every(({ text }) => {
    const found = said.indexOf(text.trim(), at);
    at = found + text.trim().length;
    return found >= 0;
  });
}

/** A copy is known by what was said in it: a later pull has another id, and a newer copy may have gone another way. */
async function copyHere(catalog: Catalog, fetched: PortableSession, directory?: string): Promise<Session | undefined> {
  const { tool, updated } = fetched.session;
  for (const local of await listSessions(catalog, { tools: [tool], since: updated, cwd: directory })) {
    if (!local.source || local.started > updated) continue;
    if (saysAllOf(await messagesOf(catalog, local, { dialogueOnly: true }), fetched.messages)) return local;
  }
  return undefined;
}

/** Writes a remote session into its agent's store here. It keeps its id, unless an earlier pull has taken that. */
export async function pullSession(catalog: Catalog, remote: RemoteSession, directory?: string): Promise<Pulled> {
  const agent = findAgent(remote.tool);
  if (!agent?.write) {
    throw new CwError(`cw cannot write ${remote.tool} sessions`, "cw REF TOOL continues it here in another agent");
  }
  using stage = new Stage(catalog.host);
  let received: Received | undefined;
  const receive = async (answer: string): Promise<void> => {
    received = await receiveOriginal(catalog.host, answer, stage, remote).catch((error: unknown) => {
      if (isUnwritable(error)) throw error;
      catalog.notices.add(`the original from ${remote.machine} was not used: ${describeError(error)}`);
      return undefined;
    });
  };
  const fetched = await fetchSession(catalog, remote, { onAnswer: agent.originals && receive });
  const current = await copyHere(catalog, fetched, directory);
  if (current) return { session: current, written: false };
  const { id, title } = fetched.session;
  const taken = (await sessionsWithIds(catalog, [id], agent.name)).some(({ source }) => source);
  const cwd = await directoryHere(catalog, fetched, directory);
  const root = activeRoots(agent, catalog.host)[0] as string;
  const as = { id: !taken && portableId(id) === id ? id : undefined, title, cwd };
  const move = { from: received?.cwd || fetched.session.cwd, to: cwd, root, id: as.id };
  const copied =
    received && received.turns >= fetched.session.turns
      ? await copyRecords(catalog, received.source, move, title)
      : undefined;
  return { ...(copied ?? (await rebuild(catalog, { ...fetched.session, root }, fetched.messages, as))), written: true };
}
