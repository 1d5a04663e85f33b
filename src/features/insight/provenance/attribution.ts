// Decides who wrote each line, from the text and time of edits. It needs neither git nor the archive.
import type { Change } from "../../../session/diffs";
import type { BlamedLine, Commit } from "./git-blame";

export interface WrittenChange<Author> extends Change {
  author: Author;
  time: number;
}

/**
 * - `text`: an edit added this line. `fragment`: an edit added part of it.
 * - `time`: no edit has the text, but one changed the file shortly before the commit.
 */
export type Evidence = "text" | "fragment" | "time";

export interface Attribution<Author> {
  author: Author;
  evidence: Evidence;
  sure: boolean;
  /** Others whose edits fit as well. */
  rivals: Author[];
}

/** git keeps whole seconds, and some stores date a call by its end. */
const CLOCK_SLACK_MS = 2000;
/** How long before a commit an edit may be and still be guessed from its time alone. */
const GUESS_WINDOW_MS = 6 * 3600e3;
const WHOLE_FILE_WINDOW_MS = 7 * 86400e3;
/** With fewer letters and digits, text such as `}` or `return;` could be anyone's. */
const TELLING_CHARS = 8;

/** A line less what formatters change: spacing, the kind of quote, and a final comma or semicolon. */
function essence(line: string): string {
  return line.replace(/\s+/g, "").replace(/['`]/g, '"').replace(/[,;]$/, "");
}

function weight(text: string): number {
  return Buffer.byteLength(text.replace(/[^\p{L}\p{N}]/gu, ""));
}

/** For each line's essence, the changes that brought it in. Writing a whole file again brings in only what is new. */
function writersByLine<Author>(changes: WrittenChange<Author>[]): Map<string, WrittenChange<Author>[]> {
  const writers = new Map<string, WrittenChange<Author>[]>();
  let present = new Set<string>();
  for (const change of changes) {
    const [added, removed] = [new Set(change.added.map(essence)), new Set(change.removed.map(essence))];
    const before = change.whole ? present : removed;
    for (const line of added) {
      // Lines that say little repeat within a file, so having one already says nothing.
      if (before.has(line) && weight(line) >= TELLING_CHARS) continue;
      const known = writers.get(line);
      if (known) known.push(change);
      else writers.set(line, [change]);
    }
    if (change.whole) present = added;
    else {
      for (const line of removed) present.delete(line);
      for (const line of added) present.add(line);
    }
  }
  return writers;
}

function isBefore({ time }: { time: number }, commit: Commit | null, moment: "authored" | "committed"): boolean {
  return !commit || time <= commit[moment] + CLOCK_SLACK_MS;
}

class Attributor<Author> {
  private readonly writers: Map<string, WrittenChange<Author>[]>;
  /** A replacement may start and end in the middle of a line. */
  private readonly fragments: { text: string; change: WrittenChange<Author> }[];

  constructor(
    private readonly changes: WrittenChange<Author>[],
    /** No line of the file has been committed. */
    private readonly isNew: boolean,
  ) {
    this.writers = writersByLine(changes);
    this.fragments = changes
      .filter((change) => !change.whole)
      .flatMap((change) => [change.added[0], change.added.at(-1)].map((line = "") => ({ text: essence(line), change })))
      .filter(({ text }) => weight(text) >= TELLING_CHARS);
  }

  /** `lines` are neighbours from one commit. */
  hunk(lines: BlamedLine[]): (Attribution<Author> | undefined)[] {
    const commit = lines[0]?.commit ?? null;
    const texts = lines.map((line) => essence(line.text));
    const candidates = texts.map((text) =>
      (this.writers.get(text) ?? []).filter((change) => isBefore(change, commit, "committed")),
    );
    // Of several sessions that wrote a line, the one that also wrote the lines around it is the likeliest.
    const support = new Map<Author, number>();
    for (const [at, changes] of candidates.entries()) {
      for (const author of new Set(changes.map((change) => change.author)))
        support.set(author, (support.get(author) ?? 0) + weight(texts[at] as string));
    }
    const telling = texts.map((text, at) => {
      if (weight(text) < TELLING_CHARS) return undefined;
      return this.byText(candidates[at] ?? [], support, commit) ?? this.byFragment(text, commit);
    });
    // Where text has shown who wrote some of the lines, the rest were more likely typed by hand than guessed right.
    const guess = telling.some(Boolean) ? undefined : this.byTime(commit);
    const isTelling = texts.map((text) => weight(text) >= TELLING_CHARS);
    let previous = -1;
    return candidates.map((changes, at) => {
      if (isTelling[at]) {
        previous = at;
        return telling[at] ?? guess;
      }
      const neighbours = [telling[previous], telling[isTelling.indexOf(true, at)]];
      const beside = neighbours.find((known) => changes.some((change) => change.author === known?.author));
      if (beside || isTelling.includes(true)) return beside ?? guess;
      const alone = this.byText(changes, support, commit);
      return alone && texts.some(weight) ? { ...alone, sure: false } : guess;
    });
  }

  private byText(
    changes: WrittenChange<Author>[],
    support: Map<Author, number>,
    commit: Commit | null,
  ): Attribution<Author> | undefined {
    const supportOf = ({ author }: WrittenChange<Author>): number => support.get(author) ?? 0;
    const early = changes.filter((change) => isBefore(change, commit, "authored"));
    const ranked = (early.length > 0 ? early : changes).toReversed().sort((a, b) => supportOf(b) - supportOf(a));
    const [best] = ranked;
    if (!best) return undefined;
    const close = ranked.filter((change) => change.author !== best.author && supportOf(change) * 2 > supportOf(best));
    const rivals = [...new Set(close.map((change) => change.author))];
    // A whole file holds lines that were there before: it shows who wrote one only in a new file, or if the commit soon followed.
    const timely = early.length > 0 && (commit ? commit.authored - best.time < WHOLE_FILE_WINDOW_MS : this.isNew);
    return { author: best.author, evidence: "text", sure: rivals.length === 0 && (timely || !best.whole), rivals };
  }

  private byFragment(line: string, commit: Commit | null): Attribution<Author> | undefined {
    const found = this.fragments.findLast(
      ({ text, change }) => isBefore(change, commit, "committed") && line.includes(text),
    );
    return found && { author: found.change.author, evidence: "fragment", sure: false, rivals: [] };
  }

  private byTime(commit: Commit | null): Attribution<Author> | undefined {
    if (!commit) return undefined;
    const recent = this.changes.filter(
      (change) => isBefore(change, commit, "authored") && commit.authored - change.time < GUESS_WINDOW_MS,
    );
    const [author, ...rivals] = new Set(recent.toReversed().map((change) => change.author));
    return author && { author, evidence: "time", sure: false, rivals };
  }
}

/** Splits a list wherever an item does not belong with the one before it. */
export function runsOf<Item>(items: Item[], together: (a: Item, b: Item) => boolean): [Item, ...Item[]][] {
  const runs: [Item, ...Item[]][] = [];
  for (const item of items) {
    const run = runs.at(-1);
    if (run && together(run[0], item)) run.push(item);
    else runs.push([item]);
  }
  return runs;
}

/** An attribution for each line that any change accounts for. `changes` are oldest first. */
export function attribute<Author>(
  lines: BlamedLine[],
  changes: WrittenChange<Author>[],
): (Attribution<Author> | undefined)[] {
  const attributor = new Attributor(changes, !lines.some(({ commit }) => commit));
  return runsOf(lines, (a, b) => a.commit === b.commit).flatMap((hunk) => attributor.hunk(hunk));
}
