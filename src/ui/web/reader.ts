import { requireAgent } from "../../agents/registry";
import { storeRoots } from "../../agents/stores";
import { messagesOf } from "../../catalog/archive";
import type { Catalog } from "../../catalog/catalog";
import { phraseOf, wordTermsOf } from "../../catalog/search";
import { activityProbe, projectOf, resolveReference, sessionAt } from "../../catalog/sessions";
import { CwError } from "../../platform/errors";
import type { Session } from "../../session/model";
import { commandsFor, factsOf } from "./describe";
import { clip, contentsOf, entriesHolding, entryOf, type Step, stepsOf } from "./entries";
import { type Address, CHUNK_ENTRIES, type Matches, type SessionDetail, type TranscriptEntry } from "./protocol";

interface Opened {
  address: Address;
  session: Session;
  steps: Step[];
}

async function sessionAtAddress(catalog: Catalog, address: Address): Promise<Session> {
  const { host } = catalog;
  const agent = requireAgent(address.tool);
  const { id, root = storeRoots(agent, host)[0] ?? "" } = address;
  const session = await sessionAt(catalog, { tool: agent.name, root, id });
  // A link may also be typed with an id prefix, or outlive a change of profile.
  return session ?? resolveReference(catalog, id, agent.name);
}

/** Serves transcripts. It keeps the one opened last, clipped, so that scrolling through it reads nothing again. */
export class Reader {
  private last: Opened | undefined;

  async detail(catalog: Catalog, address: Address): Promise<SessionDetail> {
    const { session, steps } = await this.open(catalog, address);
    return {
      facts: factsOf(catalog.host, session, projectOf(session.cwd), activityProbe()(session)),
      contents: contentsOf(steps, session.cwd),
      commands: commandsFor(catalog, session),
      entries: steps.length,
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
    const step = stepsOf(await messagesOf(catalog, session)).find((one) => one.at === at);
    if (!step) throw new CwError("this session has changed since it was opened", "reload the page");
    return entryOf(step, session.cwd);
  }

  /** Gives the entries that hold the text, or failing that any of its words. */
  async matches(catalog: Catalog, address: Address, text: string): Promise<Matches> {
    const [phrase, words] = [phraseOf(text), wordTermsOf(text)];
    const messages = await messagesOf(catalog, await sessionAtAddress(catalog, address));
    const exact = entriesHolding(messages, [phrase]);
    const terms = exact.length > 0 || words.length === 0 ? undefined : words;
    return {
      pattern: (terms ?? [phrase]).map(({ pattern }) => pattern.source).join("|"),
      entries: terms ? entriesHolding(messages, terms) : exact,
    };
  }

  private async open(catalog: Catalog, address: Address): Promise<Opened> {
    const session = await sessionAtAddress(catalog, address);
    const { last } = this;
    const unchanged = last?.session.key === session.key && last.session.source?.stamp === session.source?.stamp;
    const steps = unchanged ? last.steps : Array.from(stepsOf(await messagesOf(catalog, session)), clip);
    this.last = { address, session, steps };
    return this.last;
  }
}
