import { imported } from "../../agents/adapters/imported";
import type { Agent } from "../../agents/agent";
import { findAgent } from "../../agents/registry";
import { activeRoots } from "../../agents/stores";
import { messagesOf, Stage } from "../../catalog/archive";
import type { Catalog } from "../../catalog/catalog";
import {
  idMatches,
  isRowNumber,
  linkCopy,
  listedAtRow,
  listSessions,
  RemoteReference,
  sameDirectoryAs,
  sessionAt,
  sessionsWithIds,
} from "../../catalog/sessions";
import { CwError, describeError, isUnwritable } from "../../platform/errors";
import { isDirectory } from "../../platform/files";
import { isDialogue, type Message, type RemoteSession, type Session, startsTurn } from "../../session/model";
import { portableId } from "../../session/text";
import { deleteSessions } from "../tidy/delete";
import { markSessions } from "../tidy/marks";
import { migrate } from "../tidy/migrate";
import { copyRecords, rebuild, type Written } from "../tidy/rebuild";
import { worktreeAt } from "../worktrees/store";
import { type Brought, bringWork } from "./bring-work";
import { type Difference, differenceFrom } from "./checkout";
import { Copies, notePull, remoteLineage } from "./copies";
import { Directories, nearbyDirectories } from "./directories";
import { fetchSession } from "./fetch";
import { findMachines, mergeSessions } from "./fleet";
import { sessionsMatching } from "./matching";
import { nameOf } from "./own-index";
import { type Received, receiveOriginal } from "./portable-original";
import type { PortableSession } from "./portable-session";
import { noteInherited } from "./transfer/shared-labels";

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
  const isNamed = (session: RemoteSession): boolean =>
    ref !== "" && idMatches(session.id, ref) && session.tool === (tool ?? session.tool);
  const machines = await findMachines(catalog, []);
  let matches = mergeSessions(machines).filter(isNamed);
  // It may be too old for its machine's index.
  if (matches.length === 0) matches = mergeSessions(await sessionsMatching(catalog, machines, {})).filter(isNamed);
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
  /** The session carries on this earlier copy, which has joined its thread. */
  continues?: Session;
  /** This earlier copy has turns that the other machine lacks, and so stays a thread of its own. */
  divergedFrom?: Session;
  /** The session's directory here lacks this of the one there. */
  difference?: Difference;
  brought?: Brought;
}

export interface PullOptions {
  directory?: string;
  /** The session goes into a new worktree with its branch and changes. A function is asked only if something differs. */
  worktree: boolean | ((difference: Difference, directory: string) => Promise<boolean>);
}

/** Tells whether some messages have all of some texts, in order. */
function saysAllOf(messages: Iterable<Message>, texts: string[]): boolean {
  const said = [...messages].map(({ text }) => text).join("\n");
  let at = 0;
  return texts.every((text) => {
    const found = said.indexOf(text.trim(), at);
    at = found + text.trim().length;
    return found >= 0;
  });
}

/** Tells whether every prompt of a session here is in the fetched one. */
async function isCarriedOn(catalog: Catalog, local: Session, { messages }: PortableSession): Promise<boolean> {
  const prompts = [...(await messagesOf(catalog, local, { dialogueOnly: true }))].filter(startsTurn);
  return saysAllOf(
    messages,
    prompts.map(({ text }) => text),
  );
}

interface Earlier {
  /** This session here holds all that was said there. */
  current?: Session;
  /** Failing that, this is the copy to which the remote session has something to add. */
  outdated?: Session;
  hasDiverged?: boolean;
}

/** A copy is also known by what was said in it, since cw 0.1.0 gave a later pull another id and kept no record. */
async function earlierCopy(catalog: Catalog, fetched: PortableSession, directory?: string): Promise<Earlier> {
  const { session: remote, messages } = fetched;
  const { tool, updated } = remote;
  const copies = new Copies(catalog);
  const [held = []] = (await copies.heldHere([remote])).values();
  const { copy, state } = held.length > 0 ? copies.compare(remote, held) : {};
  const isPlaced = directory === undefined || (copy && sameDirectoryAs(directory)(copy.cwd));
  const recent = await listSessions(catalog, { tools: [tool], since: updated, cwd: directory });
  const dialogue = messages.filter(isDialogue).map(({ text }) => text);
  const isUpToDate = copy && copies.lineageOf(copy).end >= remoteLineage(remote).end;
  const candidates = [...(isUpToDate && isPlaced ? [copy] : []), ...recent.filter(({ started }) => started <= updated)];
  const isHeld = ({ key }: Session): number => Number(held.some((one) => one.key === key));
  for (const local of candidates.sort((a, b) => isHeld(b) - isHeld(a) || copies.lastUsed(b) - copies.lastUsed(a))) {
    if (local.source && saysAllOf(await messagesOf(catalog, local, { dialogueOnly: true }), dialogue))
      return { current: local };
  }
  if (!copy) return {};
  const hasGoneOn = state === "diverged" || state === "ahead";
  const isUntouched = copies.lineageOf(copy).end === copies.lineageOf(copy).base;
  return { outdated: copy, hasDiverged: hasGoneOn || !(isUntouched || (await isCarriedOn(catalog, copy, fetched))) };
}

/** What `cw import` made of the session would be listed beside it, so that goes to the trash unless it has more. */
async function retireImport(catalog: Catalog, fetched: PortableSession): Promise<void> {
  for (const twin of await sessionsWithIds(catalog, [portableId(fetched.session.id)], imported.name)) {
    if (!(await isCarriedOn(catalog, twin, fetched))) continue;
    await deleteSessions(catalog, [twin], true);
    catalog.notices.add("the imported copy of this session has gone to the trash");
  }
}

/** The copy keeps the session's id, unless an earlier pull has taken that. */
async function writeCopy(
  catalog: Catalog,
  agent: Agent,
  fetched: PortableSession,
  received: Received | undefined,
  { title, cwd }: Pick<Session, "title" | "cwd">,
): Promise<Written> {
  const { id, turns } = fetched.session;
  const taken = (await sessionsWithIds(catalog, [id], agent.name)).some(({ source }) => source);
  const root = activeRoots(agent, catalog.host)[0] as string;
  const as = { id: !taken && portableId(id) === id ? id : undefined, title, cwd };
  const move = { from: received?.cwd || fetched.session.cwd, to: cwd, root, id: as.id };
  const copied =
    received && received.turns >= turns ? await copyRecords(catalog, received.source, move, title) : undefined;
  return copied ?? rebuild(catalog, { ...fetched.session, root }, fetched.messages, as);
}

/** Gives the directory that a session continues in: the one given, or a worktree with its work if that is wanted. */
async function settle(
  { host }: Catalog,
  fetched: PortableSession,
  cwd: string,
  worktree: PullOptions["worktree"],
): Promise<{ cwd: string } & Pick<Pulled, "difference" | "brought">> {
  const difference = await differenceFrom(host, fetched, cwd);
  if (!difference && worktreeAt(host, cwd)) return { cwd };
  const isWanted = typeof worktree === "boolean" ? worktree : difference?.canBring && (await worktree(difference, cwd));
  if (!isWanted) return { cwd, difference };
  const brought = await bringWork(host, fetched, cwd);
  return { cwd: brought.directory, brought };
}

/** Writes a remote session into its agent's store here. A later pull continues the thread of the earlier copy. */
export async function pullSession(
  catalog: Catalog,
  remote: RemoteSession,
  { directory, worktree }: PullOptions,
): Promise<Pulled> {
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
  const fetched = await fetchSession(catalog, remote, { onAnswer: agent.originals && receive, checkout: true });
  const { current, outdated, hasDiverged } = await earlierCopy(catalog, fetched, directory);
  if (current) {
    const held = isDirectory(current.cwd) ? current.cwd : undefined;
    const place = worktree === true ? await directoryHere(catalog, fetched, held) : held;
    // The files there may have changed with nothing said. A copy that has gone on here has left them behind.
    const isCompared = place && (worktree === true || current.turns <= fetched.session.turns);
    const { cwd, brought, difference } = isCompared ? await settle(catalog, fetched, place, worktree) : {};
    if (!cwd || !brought) return { session: current, written: false, difference };
    return { session: await migrate(catalog, current, cwd), written: true, continues: current, brought };
  }
  const usual = directory ?? (outdated && isDirectory(outdated.cwd) ? outdated.cwd : undefined);
  const { cwd, ...work } = await settle(catalog, fetched, await directoryHere(catalog, fetched, usual), worktree);
  const continues = hasDiverged ? undefined : outdated;
  const ownName = continues && !fetched.session.named ? nameOf(catalog, continues) : undefined;
  const title = ownName ?? fetched.session.title;
  const written = await writeCopy(catalog, agent, fetched, received, { title, cwd });
  await notePull(catalog.host, written.session, fetched.session);
  // Only the earlier copy's turns are repeats, which cw stats leaves out.
  if (continues) await linkCopy(catalog.host, { ...written.session, turns: continues.turns }, continues.id);
  catalog.rescan();
  if (fetched.session.pinned && !continues) await markSessions(catalog, [written.session], "pinned", true);
  await retireImport(catalog, fetched);
  const session = (await sessionAt(catalog, written.session)) ?? written.session;
  await noteInherited(catalog, session, { name: !ownName, mark: !continues });
  return { ...written, ...work, session, written: true, continues, divergedFrom: hasDiverged ? outdated : undefined };
}
