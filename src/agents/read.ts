import { canResume } from "../platform/cursor";
import { RereadNeeded } from "../session/branches";
import type { Message, Overview, Source } from "../session/model";
import { type Checkpoint, Transcript } from "../session/transcript";
import type { Usage } from "../session/usage";
import { requireAgent } from "./registry";

/** Raise it when a reader's results change, and every cached or archived session is read again. */
export const READER_VERSION = 1;

export interface Reading {
  overview: Overview;
  /** Turns that are off the live branch. */
  abandoned: number[];
  checkpoint: (Checkpoint & { version: number }) | null;
}

type Listener = (message: Message) => void;
type UsageListener = (usage: Usage) => void;

async function read(source: Source, out: Transcript): Promise<Reading> {
  await requireAgent(source.tool).read(source, out);
  const checkpoint = out.checkpoint();
  return {
    overview: out.overview(source),
    abandoned: out.branches.abandoned(),
    checkpoint: checkpoint && { ...checkpoint, version: READER_VERSION },
  };
}

export function readWhole(source: Source, onMessage?: Listener, onUsage?: UsageListener): Promise<Reading> {
  return read(source, new Transcript(onMessage, undefined, onUsage));
}

/**
 * Reads only what was appended since an earlier reading. Gives undefined when that cannot be done, in which case any
 * messages already passed on are void.
 */
export async function readAppended(
  source: Source,
  earlier: Reading,
  onMessage?: Listener,
  onUsage?: UsageListener,
): Promise<Reading | undefined> {
  const { checkpoint } = earlier;
  if (checkpoint?.version !== READER_VERSION || !canResume(source.path, checkpoint.cursor)) return undefined;
  try {
    return await read(source, new Transcript(onMessage, checkpoint, onUsage));
  } catch (error) {
    if (error instanceof RereadNeeded) return undefined;
    throw error;
  }
}
