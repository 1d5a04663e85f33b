import { dirname } from "node:path";
import { canResume } from "../platform/cursor";
import { RereadNeeded } from "../session/branches";
import type { ImageMark, Message, Overview, Source } from "../session/model";
import { ANY_AGENT, type InjectedText } from "../session/prompts";
import { REDACTOR_VERSION } from "../session/redact";
import type { Checkpoint, Transcript } from "../session/transcript";
import type { Usage } from "../session/usage";
import type { Format } from "./agent";
import { agents, findAgent, requireAgent } from "./registry";

/** Raise this when a rule in session/ or kit/ changes what readers give, and every agent's sessions are read again. */
const SHARED_RULES_VERSION = 5;

/** The result has the format itself, and all those that it is built on. */
export function formatsOf(format: Format): Format[] {
  return [...new Set([format, ...(format.formats ?? []).flatMap(formatsOf)])];
}

/** A reading of one of the tool's sessions is out of date unless it was made with this version. Masking is part of it. */
export function readerVersion(tool: string): number {
  const shared = SHARED_RULES_VERSION + REDACTOR_VERSION - 1;
  return formatsOf(findAgent(tool) ?? {}).reduce((sum, { revision = 0 }) => sum + revision, shared);
}

/** This number changes whenever any agent's reader version does. */
export function allReaderVersions(): number {
  return Bun.hash.crc32(agents.map(({ name }) => readerVersion(name)).join());
}

export function injectedText(...formats: Format[]): InjectedText[] {
  return [...formatsOf({ formats }).flatMap(({ injected }) => injected ?? []), ANY_AGENT];
}

export interface Reading {
  overview: Overview;
  /** These turns are off the live branch. */
  abandoned: number[];
  checkpoint: (Checkpoint & { version: number }) | null;
}

type Listener = (message: Message) => void;
type UsageListener = (usage: Usage) => void;

interface Listeners extends Pick<Transcript, "onImage"> {
  onMessage?: Listener;
  onUsage?: UsageListener;
}

async function read(source: Source, { onMessage, onUsage, onImage }: Listeners, from?: Checkpoint): Promise<Reading> {
  const agent = requireAgent(source.tool);
  // A listing of sessions that have not changed reads none, and starts sooner without this code.
  const { Transcript } = await import("../session/transcript");
  const out = new Transcript(injectedText(agent), onMessage, from, onUsage);
  out.onImage = onImage;
  if (source.parent) out.subagentOf(source.parent);
  const history = source.promptsOnly && agent.promptHistory?.(dirname(source.path));
  if (history) (await import("./kit/prompts-only")).readPrompts(history, source, out);
  else if (source.synced) await (await import("./formats/portable")).readSynced(source, out);
  else await agent.read(source, out);
  const checkpoint = out.checkpoint();
  return {
    overview: out.overview(source),
    abandoned: out.branches.abandoned(),
    checkpoint: checkpoint && { ...checkpoint, version: readerVersion(source.tool) },
  };
}

/** Only a subagent's run has a parent, and its messages are not read to find it. */
export async function parentOf(source: Source): Promise<string | undefined> {
  if (source.promptsOnly) return undefined;
  // A file that cannot be read is reported when its messages are.
  const parent =
    source.parent ??
    (await requireAgent(source.tool)
      .parentOf?.(source)
      .catch(() => undefined));
  return parent && typeof parent === "string" ? parent : undefined;
}

export function readWhole(source: Source, onMessage?: Listener, onUsage?: UsageListener): Promise<Reading> {
  return read(source, { onMessage, onUsage });
}

/** The result has, in base64 and by number, the data of each of some marked images that the agent's store holds. */
export async function readImages(source: Source, marks: ImageMark[]): Promise<Map<number, string>> {
  const images = new Map<number, string>();
  const onImage: Listeners["onImage"] = ({ number, bytes }, load) => {
    // The size guards against a transcript that was rewritten since the mark was made.
    const data = marks.some((mark) => mark.number === number && mark.bytes === bytes) && load();
    if (data) images.set(number, data);
  };
  await read(source, { onImage });
  return images;
}

/**
 * `readAppended` reads only what was appended since an earlier reading. Gives undefined when that cannot be done, in
 * which case any messages already passed on are void.
 */
export async function readAppended(
  source: Source,
  checkpoint: Reading["checkpoint"],
  onMessage?: Listener,
  onUsage?: UsageListener,
): Promise<Reading | undefined> {
  if (checkpoint?.version !== readerVersion(source.tool) || !canResume(source.path, checkpoint.cursor))
    return undefined;
  try {
    return await read(source, { onMessage, onUsage }, checkpoint);
  } catch (error) {
    if (error instanceof RereadNeeded) return undefined;
    throw error;
  }
}
