import { bareId } from "../../../catalog/sessions";
import type { Host } from "../../../platform/host";
import type { Category, Memory } from "./model";
import { MemoryStore } from "./store";

export interface RecallOptions {
  /** The project is named by its root. Without one, every project's memories are searched. */
  project?: string;
  category?: Category;
  limit?: number;
}

export type HotMemory = Memory & { hotness: number };

const HALF_LIFE_MS = 30 * 86400e3;
/** Stating a thing more often than this makes it no hotter. */
const MOST_MENTIONS = 10;
const CITED_ID_CHARS = 13;

/** Gives a score from 0 to 1, which is the range of `relevance` too. */
export function hotness(
  { stated, mentions }: Pick<Memory, "stated" | "mentions">,
  relevance: number,
  now: number,
): number {
  const recency = 0.5 ** (Math.max(0, now - stated) / HALF_LIFE_MS);
  const frequency = Math.min(1, Math.log1p(mentions) / Math.log1p(MOST_MENTIONS));
  return 0.3 * recency + 0.4 * frequency + 0.3 * relevance;
}

export function storedMemories(host: Host, { project, category }: RecallOptions): Memory[] {
  using store = MemoryStore.existing(host);
  return (store?.list(project) ?? []).filter((memory) => !category || memory.category === category);
}

export function hottest(memories: Memory[], relevance: number[], limit: number | undefined): HotMemory[] {
  const now = Date.now();
  return memories
    .flatMap((memory, at) => (relevance[at] ? { ...memory, hotness: hotness(memory, relevance[at], now) } : []))
    .sort((a, b) => b.hotness - a.hotness)
    .slice(0, limit);
}

/** Gives memories, hottest first. A project's own count for more than personal ones. */
export function recall(host: Host, options: RecallOptions = {}): HotMemory[] {
  const memories = storedMemories(host, options);
  return hottest(
    memories,
    memories.map(({ project }) => (project === null ? 0.5 : 1)),
    options.limit,
  );
}

/** Cuts an id to a length that tells apart even ids that open with a time, without looking at the stores. */
export function citedId(id: string): string {
  return bareId(id).slice(0, CITED_ID_CHARS);
}

export function memoryLine({ category, text, sessions }: Memory): string {
  const [source] = sessions;
  return `[${category}] ${text}${source ? ` (${source.tool} session ${citedId(source.id)})` : ""}`;
}
