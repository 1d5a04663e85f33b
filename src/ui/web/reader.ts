import { requireAgent } from "../../agents/registry";
import { storeRoots } from "../../agents/stores";
import { messagesOf } from "../../catalog/archive";
import type { Catalog } from "../../catalog/catalog";
import { activityProbe, resolveReference, sessionAt, sessionOrRun } from "../../catalog/sessions";
import { CwError } from "../../platform/errors";
import type { Message, Session } from "../../session/model";
import { commandsFor, factsOf } from "./describe";
import { clip, contentsOf, entryOf, type Step, stepsOf } from "./entries";
import { findMatches } from "./matches";
import {
  type Address,
  CHUNK_ENTRIES,
  type Matches,
  type SessionDetail,
  type Spot,
  type TranscriptEntry,
} from "./protocol";

interface Opened {
  address: Address;
  session: Session;
  steps: Step[];
}

async function listedSession(catalog: Catalog, address: Address): Promise<Session> {
  const { host } = catalog;
  const agent = requireAgent(address.tool);
  const { id, root = storeRoots(agent, host)[0] ?? "" } = address;
  const session = await sessionAt(catalog, { tool: agent.name, root, id });
  // A link may also be typed with an id prefix, or outlive a change of profile.
  return session ?? resolveReference(catalog, id, agent.name);
}

async function sessionAtAddress(catalog: Catalog, address: Address): Promise<Session> {
  return sessionOrRun(catalog, await listedSession(catalog, address), address.run);
}

function messagesAt(catalog: Catalog, { branch }: Address, session: Session): Promise<Iterable<Message>> {
  return messagesOf(catalog, session, { branch: branch ? Number(branch) : undefined });
}

/** Serves transcripts. It keeps the one opened last, clipped, so that scrolling through it reads nothing again. */
export class Reader {
  private last: Opened | undefined;

  async detail(catalog: Catalog, address: Address): Promise<SessionDetail> {
    const { session, steps } = await this.open(catalog, address);
    const parent = address.run ? await listedSession(catalog, address) : undefined;
    return {
      facts: factsOf(catalog.host, session, activityProbe(catalog.host)(session)),
      contents: contentsOf(steps, session.cwd),
      commands: commandsFor(catalog, parent ?? session),
      entries: steps.length,
      parentTitle: parent?.title,
    };
  }

  async chunk(catalog: Catalog, address: Address, chunk: number): Promise<TranscriptEntry[]> {
    const { last } = this;
    const isOpen = last && Bun.deepEquals(last.address, address) && !catalog.forgotten.has(last.session);
    const { session, steps } = isOpen ? last : await this.open(catalog, address);
    return steps.slice(chunk * CHUNK_ENTRIES, (chunk + 1) * CHUNK_ENTRIES).map((step) => entryOf(step, session.cwd));
  }

  async wholeEntry(catalog: Catalog, address: Address, at: number): Promise<TranscriptEntry> {
    const session = await sessionAtAddress(catalog, address);
    const step = stepsOf(await messagesAt(catalog, address, session)).find((one) => one.at === at);
    if (!step) throw new CwError("this session has changed since it was opened", "reload the page");
    return entryOf(step, session.cwd);
  }

  async matches(catalog: Catalog, address: Address, text: string, spot?: Omit<Spot, "find">): Promise<Matches> {
    return findMatches(await messagesAt(catalog, address, await sessionAtAddress(catalog, address)), text, spot);
  }

  private async open(catalog: Catalog, address: Address): Promise<Opened> {
    const session = await sessionAtAddress(catalog, address);
    const { last } = this;
    const unchanged =
      last?.session.key === session.key &&
      last.address.branch === address.branch &&
      last.session.source?.stamp === session.source?.stamp;
    const steps = unchanged ? last.steps : Array.from(stepsOf(await messagesAt(catalog, address, session)), clip);
    this.last = { address, session, steps };
    return this.last;
  }
}
