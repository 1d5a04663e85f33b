import { relevanceOf } from "../../../catalog/search";
import type { Host } from "../../../platform/host";
import type { HotMemory, RecallOptions } from "./recall";
import { hottest, recall, storedMemories } from "./recall";
/** Gives the memories that match a query, or all of them without one, hottest first. */
export async function searchMemories(host: Host, options: RecallOptions & { query?: string }): Promise<HotMemory[]> {
  if (options.query === undefined) return recall(host, options);
  const memories = storedMemories(host, options);
  return hottest(
    memories,
    await relevanceOf(
      memories.map(({ text }) => text),
      options.query,
    ),
    options.limit,
  );
}
