// A reader that skips what it does not know would hide a change of format, so it lists what it knows, and cw counts
// the rest.
import { oneLine } from "./text";

/** These are the names that a reader knows for one sort of thing, whether it reads them or passes over them. */
export interface KnownKinds {
  sort: string;
  has(name: string): boolean;
}

/** A damaged file could have a new name on every line. */
const MAX_UNKNOWN_KINDS = 20;

/** The names are separated by white space. */
export function knownKinds(sort: string, names: string): KnownKinds {
  // Every command loads the adapters, and most read no transcript.
  let known: Set<string> | undefined;
  const has = (name: string): boolean => {
    known ??= new Set(names.split(/\s+/));
    return known.has(name);
  };
  return { sort, has };
}

export function countUnknown(counts: Record<string, number> = {}, sort: string, name: string): Record<string, number> {
  const kind = `${sort} ${oneLine(name, 60)}`;
  const key = kind in counts || Object.keys(counts).length < MAX_UNKNOWN_KINDS ? kind : "others";
  return { ...counts, [key]: (counts[key] ?? 0) + 1 };
}
