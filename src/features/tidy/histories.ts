// This finds a session's entries in its agent's plain history files, and takes them out when the user agrees.
import { appendFileSync, chmodSync, closeSync, openSync, readFileSync, rmSync, statSync } from "node:fs";
import { findNodeAtLocation, type ParseError, parseTree } from "jsonc-parser";
import { type History, type ParsedEntry, parseEntry, rawLines } from "../../agents/kit/history";
import { Draft } from "../../platform/drafts";
import { CwError } from "../../platform/errors";
import { followLinks, refuseUtf16, statOf, writeAtomic } from "../../platform/files";
import { fileChunks } from "../../platform/records";

/** An entry is the session's, another's, or one that records no id and may be the session's in other words. */
export type Verdict = "own" | "other" | "unknown";
export type Matcher = (entry: ParsedEntry) => Verdict;

export interface Sorted {
  /** This is how many of the entries are the session's. */
  own: number;
  unknown: number;
  /** Only the session's entries use these files. */
  pasteFiles: string[];
}

const ATTEMPTS = 5;
/** An agent that opened the file just before it was replaced has this long to write its line to the old one. */
const LATE_WRITE_MS = 100;

class Sorter {
  private readonly counts = { own: 0, other: 0, unknown: 0 };
  private readonly files = { own: new Set<string>(), others: new Set<string>() };

  constructor(
    private readonly history: History,
    private readonly match: Matcher,
  ) {}

  keeps = (text: string | Buffer): boolean => {
    const entry = parseEntry(this.history, String(text));
    // A torn line says nothing of whose it is.
    const verdict = entry ? this.match(entry) : String(text).trim() ? "unknown" : "other";
    this.counts[verdict]++;
    for (const path of entry?.pasteFiles ?? []) this.files[verdict === "own" ? "own" : "others"].add(path);
    return verdict !== "own";
  };

  get sorted(): Sorted {
    const pasteFiles = [...this.files.own.difference(this.files.others)].filter((path) => statOf(path));
    return { own: this.counts.own, unknown: this.counts.unknown, pasteFiles };
  }
}

/** Gives a JSON document without some items of one array, and with every other character as it was. */
function withoutItems(text: string, list: string[], keeps: (item: string) => boolean): string {
  refuseUtf16(text);
  // The parser takes a byte order mark for an error, and a space has the same length.
  const errors: ParseError[] = [];
  const tree = parseTree(text.replace(/^\ufeff/, " "), errors);
  const array = tree && findNodeAtLocation(tree, list);
  if (text.trim() && (errors.length > 0 || array?.type !== "array"))
    throw new CwError("it is not the JSON that its agent writes");
  const spans = (array?.children ?? []).map(({ offset, length }) => [offset, offset + length] as const);
  const [first, second] = spans;
  if (!first) return text;
  const items = spans.map((span) => text.slice(...span)).filter(keeps);
  return text.slice(0, first[0]) + items.join(text.slice(first[1], second?.[0])) + text.slice(spans.at(-1)?.[1]);
}

export function sortEntries(history: History, match: Matcher): Sorted {
  const sorter = new Sorter(history, match);
  if (history.list) withoutItems(readFileSync(history.path, "utf8"), history.list, sorter.keeps);
  else for (const line of rawLines(fileChunks(history.path, 0))) sorter.keeps(line);
  return sorter.sorted;
}

/** The result is false when the agent changed the file meanwhile, other than by appending, and nothing was replaced. */
async function replace(path: string, list: string[] | undefined, { keeps }: Sorter): Promise<boolean> {
  const file = openSync(path, "r");
  try {
    const before = readFileSync(file);
    const { mode, ino } = statSync(path);
    using draft = new Draft(path);
    writeAtomic(
      draft.path,
      list ? withoutItems(before.toString(), list, keeps) : Buffer.concat([...rawLines([before]).filter(keeps)]),
    );
    chmodSync(draft.path, mode);
    const now = readFileSync(path);
    if (statSync(path).ino !== ino || !before.equals(list ? now : now.subarray(0, before.length))) return false;
    // Each read of the open file gives what has been appended since the last, even once it has lost its name.
    if (!list) appendFileSync(draft.path, readFileSync(file));
    draft.finish();
    if (list) return true;
    await Bun.sleep(LATE_WRITE_MS);
    appendFileSync(path, readFileSync(file));
    return true;
  } finally {
    closeSync(file);
  }
}

/** Replaces a history in one step with one that lacks the session's entries. Lines appended meanwhile are kept. */
export async function removeEntries(history: History, match: Matcher): Promise<Sorted> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const sorter = new Sorter(history, match);
    if (!(await replace(followLinks(history.path), history.list, sorter))) continue;
    const { sorted } = sorter;
    for (const path of sorted.pasteFiles) rmSync(path, { force: true });
    return sorted;
  }
  throw new CwError("its agent keeps rewriting it", "quit the agent, and try again");
}
