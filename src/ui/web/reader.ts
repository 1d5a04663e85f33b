import { requireAgent } from "../../agents/registry";
import { storeRoots } from "../../agents/stores";
import { messagesOf, writtenIn } from "../../catalog/archive";
import type { Catalog } from "../../catalog/catalog";
import {
  AmbiguousReference,
  activityProbe,
  resolveId,
  sessionAt,
  sessionOrRun,
  sessionsWithIds,
  threadOf,
} from "../../catalog/sessions";
import { tokensOfSession } from "../../features/insight/stats/session-cost";
import { CwError } from "../../platform/errors";
import type { Message, Session } from "../../session/model";
import { branchOf, type OtherBranch, otherBranches } from "../../session/turn-tree";
import type { Wording } from "../i18n/wording";
import { addressOf, commandsFor, factsOf, toolOf } from "./describe";
import { clip, contentsOf, entryOf, type Step, stepsOf } from "./entries";
import { findMatches } from "./matches";
import {
  type Address,
  CHUNK_ENTRIES,
  type Matches,
  type Relative,
  type SessionDetail,
  type Spot,
  type TranscriptEntry,
} from "./protocol";
import { entryView } from "./view/transcript";

/** Each tab may be following a session of its own. */
const MAX_OPENED = 4;

interface Opened {
  session: Session;
  steps: Step[];
  chunks: SessionDetail["chunks"];
  branches: OtherBranch[];
}

async function listedSession(catalog: Catalog, address: Address): Promise<Session> {
  const { host } = catalog;
  const agent = requireAgent(address.tool);
  const { id, root = storeRoots(agent, host)[0] ?? "" } = address;
  const session = await sessionAt(catalog, { tool: agent.name, root, id });
  // A link may also be typed with an id prefix, or outlive a change of profile.
  return (
    session ??
    resolveId(catalog, id, agent.name).catch((error: unknown) => {
      throw error instanceof AmbiguousReference ? new CwError(error.message, "choose one from the list") : error;
    })
  );
}

async function sessionAtAddress(catalog: Catalog, address: Address): Promise<Session> {
  return sessionOrRun(catalog, await listedSession(catalog, address), address.run);
}

function branchIn({ branch }: Address): number | undefined {
  return branch ? Number(branch) : undefined;
}

function chunkOf(steps: Step[], chunk: number): Step[] {
  return steps.slice(chunk * CHUNK_ENTRIES, (chunk + 1) * CHUNK_ENTRIES);
}

async function read(catalog: Catalog, address: Address, session: Session): Promise<Opened> {
  const written = await writtenIn(catalog, session);
  const steps = Array.from(stepsOf(branchOf(written, branchIn(address))), clip);
  const chunks = Array.from({ length: Math.ceil(steps.length / CHUNK_ENTRIES) }, (_, chunk) =>
    Bun.hash(JSON.stringify(chunkOf(steps, chunk))).toString(36),
  );
  return { session, steps, chunks, branches: otherBranches(written) };
}

async function relativesOf(catalog: Catalog, address: Address, { session, branches }: Opened): Promise<Relative[]> {
  const { children, tool, root } = session;
  const thread = await threadOf(catalog, session);
  const runs = children.length > 0 ? await sessionsWithIds(catalog, children, tool) : [];
  return [
    ...(thread.length > 1 ? thread : []).map(
      (one): Relative => ({
        kind: "thread",
        address: addressOf(catalog.host, one),
        title: `${toolOf(one.tool).label}: ${one.title}`,
        isShown: one.key === session.key,
      }),
    ),
    ...runs
      .filter((run) => run.root === root)
      .reverse()
      .map(({ id, title }): Relative => ({ kind: "runs", address: { ...address, run: id, branch: undefined }, title })),
    ...branches.map(
      ({ branch, lastPrompt }): Relative => ({
        kind: "branches",
        address: { ...address, branch: String(branch) },
        title: lastPrompt,
        isShown: branch === branchIn(address),
      }),
    ),
  ];
}

/** Serves transcripts. It keeps those opened last, clipped, so that scrolling through one reads nothing again. */
export class Reader {
  private readonly opened = new Map<string, Opened>();

  constructor(private readonly words: Wording) {}

  async detail(catalog: Catalog, address: Address): Promise<SessionDetail> {
    const opened = await this.open(catalog, address);
    const { session, steps, chunks } = opened;
    const parent = address.run ? await listedSession(catalog, address) : undefined;
    return {
      facts: {
        ...factsOf(catalog.host, session, activityProbe(catalog.host)(session)),
        cost: await tokensOfSession(catalog, session),
      },
      contents: contentsOf(steps, session.cwd),
      commands: await commandsFor(catalog, parent ?? session),
      relatives: await relativesOf(catalog, address, opened),
      entries: steps.length,
      chunks,
      parentTitle: parent?.title,
    };
  }

  async chunk(catalog: Catalog, address: Address, chunk: number): Promise<TranscriptEntry[]> {
    const known = this.opened.get(JSON.stringify(address));
    const { session, steps } =
      known && !catalog.forgotten.has(known.session) ? known : await this.open(catalog, address);
    return chunkOf(steps, chunk).map((step) => entryOf(step, session.cwd));
  }

  async wholeEntry(catalog: Catalog, address: Address, at: number): Promise<TranscriptEntry> {
    const [session, messages] = await this.whole(catalog, address);
    const step = stepsOf(messages).find((one) => one.at === at);
    if (!step) throw new CwError("this session has changed since it was opened", "reload the page");
    return entryOf(step, session.cwd);
  }

  async matches(catalog: Catalog, address: Address, text: string, spot?: Omit<Spot, "find">): Promise<Matches> {
    const [{ tool, cwd }, messages] = await this.whole(catalog, address);
    return findMatches(messages, (step) => entryView(this.words, toolOf(tool), entryOf(step, cwd)), text, spot);
  }

  private async whole(catalog: Catalog, address: Address): Promise<[Session, Iterable<Message>]> {
    const session = await sessionAtAddress(catalog, address);
    return [session, await messagesOf(catalog, session, { branch: branchIn(address) })];
  }

  private async open(catalog: Catalog, address: Address): Promise<Opened> {
    const session = await sessionAtAddress(catalog, address);
    const key = JSON.stringify(address);
    const known = this.opened.get(key);
    const isUnchanged = known?.session.key === session.key && known.session.source?.stamp === session.source?.stamp;
    const opened = isUnchanged ? { ...known, session } : await read(catalog, address, session);
    this.opened.delete(key);
    this.opened.set(key, opened);
    for (const old of [...this.opened.keys()].slice(0, -MAX_OPENED)) this.opened.delete(old);
    return opened;
  }
}
