// Before there is an index, a look at the raw bytes says which transcripts are worth indexing first.
import { fileChunks } from "../../platform/records";
import type { Source } from "../../session/model";
import { commonStart } from "./forms";
import type { Query } from "./query";

/** Less than this is indexed in about a second, in any order. */
const LONG_BACKLOG_BYTES = 100e6;
/** A larger transcript would use up the time for first hits by itself. */
const MAX_EARLY_BYTES = 20e6;
/** Each costs a pass over the bytes. */
const MAX_WORDS = 2;

/** How many of the words a file holds, each in any of its spellings. */
function wordsIn(path: string, words: Buffer[][]): number {
  const missing = new Set(words);
  try {
    for (const chunk of fileChunks(path, 0)) {
      for (const word of missing) if (word.some((spelling) => chunk.includes(spelling))) missing.delete(word);
      if (missing.size === 0) break;
    }
  } catch {
    // The reading that follows reports what is wrong with it.
  }
  return words.length - missing.size;
}

/** Sorts sources, which are newest first, by how many of a query's longest words they hold. It stops looking after `ms`. */
export function putPromisingFirst(sources: Source[], { words, phrase }: Query, ms: number): void {
  if (sources.reduce((sum, { size }) => sum + size, 0) < LONG_BACKLOG_BYTES) return;
  const longest = words.map(({ text }) => commonStart(text)).sort((a, b) => b.length - a.length);
  // Leaving out the first letter finds a word that opens a sentence too.
  const sought = (longest.length > 0 ? longest.slice(0, MAX_WORDS) : [phrase.text]).map((word) => {
    const rest = word.length > 4 ? word.slice(1) : word;
    return [rest, ...(phrase.text.includes(rest.toUpperCase()) ? [rest.toUpperCase()] : [])].map((one) =>
      Buffer.from(one),
    );
  });
  const deadline = performance.now() + ms;
  const byPath = new Map<string, number>();
  const promiseOf = ({ path, size }: Source): number => {
    if (size > MAX_EARLY_BYTES) return -1;
    // One that there was no time for is likelier than one that lacks the words. Sessions may share a database.
    return byPath.getOrInsertComputed(path, () =>
      performance.now() > deadline || !/\.jsonl?$/.test(path) ? 0.5 : wordsIn(path, sought),
    );
  };
  const promise = new Map(sources.map((source) => [source, promiseOf(source)]));
  sources.sort((a, b) => (promise.get(b) as number) - (promise.get(a) as number));
}
