import { DIALOGUE, decodeBlock, type Lane, type StoredMessage, type TextPicker, textBetween } from "../archive/blocks";
import type { Catalog } from "../catalog";
import { type Filter, matcherFor } from "../sessions/filter";
import { topmostRow } from "../sessions/lookup";
import { isInView } from "../sessions/reading";
import type { ArchivedRow, SessionRow } from "../sessions/table";
import { messagesHolding } from "./block-scan";
import { isInPart, type Part } from "./fields";
import { Labels } from "./labels";
import { fragmentsOf } from "./signature";
import type { SignatureFinder } from "./signature-index";
import type { Term } from "./terms";

export interface ScopeOptions extends Filter {
  /** Looks only in this part of each session. */
  in?: Part;
}

export type Aside = "branch" | "recap" | null;

/** A copy that a search may list. */
export interface Listed {
  own: ArchivedRow;
  /** The row that a hit in it is listed as: its own, or for a subagent's run its parent's. */
  row: SessionRow;
}

export interface Passage {
  copy: number;
  message: StoredMessage;
  aside: Aside;
}

/** For each copy that may hold a term, the blocks that may, in each lane. */
export type Candidates = Map<number, [dialogue: number[], tools: number[]]>;

interface Lookup {
  candidates: Candidates;
  /** A second test of a block, which takes some reading but less than the block would. */
  mayHaveRuns(block: number): boolean;
}

/** Once a filter has refused most of this many rows, asking the table what it leaves is quicker than reading the rest. */
const SAMPLE_ROWS = 256;
const MOST = 0.75;

/** The sessions that one search may list, and the means to check what the index says of them. */
export class SearchScope {
  readonly labels: Labels;
  /** The keys of the sessions that have been given as matches. */
  readonly listedKeys = new Set<string>();
  blocksRead = 0;
  private readonly known = new Map<number, Listed | undefined>();
  private readonly matches: (row: SessionRow) => boolean;
  private readonly findSlots: SignatureFinder;
  private readonly lookups = new Map<string, Lookup>();
  private refused = 0;
  private withinFilter: Set<number> | undefined;

  constructor(
    readonly catalog: Catalog,
    readonly options: ScopeOptions,
  ) {
    this.matches = matcherFor({ ...options, hidden: true });
    this.findSlots = catalog.index.signatures.finder();
    this.labels = new Labels(catalog, !options.in);
  }

  /** A quick test. `listed` may still leave out a copy that it does not rule out. */
  isRuledOut(copy: number): boolean {
    return this.withinFilter?.has(copy) === false;
  }

  /** Those of some copies that may be listed. */
  listed(copies: number[]): Map<number, Listed> {
    const { known } = this;
    const unknown = copies.filter((copy) => !known.has(copy));
    for (const part of [unknown.slice(0, SAMPLE_ROWS), unknown.slice(SAMPLE_ROWS)])
      this.readRows(part.filter((copy) => !this.isRuledOut(copy)));
    return new Map(copies.flatMap((copy) => (known.get(copy) ? [[copy, known.get(copy) as Listed]] : [])));
  }

  candidates(term: Term): Candidates {
    return this.lookUp(term).candidates;
  }

  /** The candidates that are worth reading. Each is tested as it is asked for. */
  *likelyCopies(term: Term): Generator<number> {
    const { candidates, mayHaveRuns } = this.lookUp(term);
    for (const [copy, lanes] of candidates) if (lanes.some((blocks) => blocks.some(mayHaveRuns))) yield copy;
  }

  /** The first message in some lanes of a copy that holds a term, preferring one that is not aside. */
  find(term: Term, copy: number, lanes: Lane[]): Passage | undefined {
    const { candidates, mayHaveRuns } = this.lookUp(term);
    let aside: Passage | undefined;
    for (const lane of lanes) {
      const blocks = candidates.get(copy)?.[lane] ?? [];
      for (const id of [...blocks]) {
        const data = mayHaveRuns(id) && this.blockData(id);
        const messages = data ? messagesHolding(data, term) : [];
        // A block that lacks the term is not read for it again.
        if (messages.length === 0) blocks.splice(blocks.indexOf(id), 1);
        for (const message of messages) {
          if (!isInPart(message, this.options.in)) continue;
          const passage = this.passage(copy, message);
          if (!passage.aside) return passage;
          aside ??= passage;
        }
      }
    }
    return aside;
  }

  /** Gives nothing for a block that has been set aside as damaged. */
  messageAt(copy: number, block: number, index: number): Passage | undefined {
    const data = this.blockData(block);
    const pick: TextPicker = (content, start, end, at) => (at === index ? textBetween(content, start, end) : undefined);
    const [message] = data ? decodeBlock(data, pick) : [];
    return message && this.passage(copy, message);
  }

  private lookUp({ text, wholeWord }: Term): Lookup {
    return this.lookups.getOrInsertComputed(text, () => {
      const candidates: Candidates = new Map();
      const onlyLane = this.options.in === "prompts" ? DIALOGUE : undefined;
      const { bits, runs } = fragmentsOf(text, wholeWord);
      this.findSlots(bits, (block, copy, lane) => {
        // Nothing is ruled out until rows are listed, so typos and rarity are still judged by all sessions.
        if (lane !== (onlyLane ?? lane) || this.isRuledOut(copy)) return;
        const blocks = candidates.getOrInsertComputed(copy, () => [[], []])[lane];
        if (blocks.at(-1) !== block) blocks.push(block);
      });
      return { candidates, mayHaveRuns: this.catalog.index.runs.testFor(runs) };
    });
  }

  private readRows(copies: number[]): void {
    if (copies.length === 0) return;
    const { catalog, options, known } = this;
    for (const copy of copies) known.set(copy, undefined);
    for (const own of catalog.table.withCopies(copies)) {
      const row = options.hidden ? own : topmostRow(catalog, own);
      const visible = !row.hidden || ["archived", "subagent", "prompts-only"].includes(row.hidden);
      const shown = options.hidden || (visible && own.hidden !== "approval-review");
      if (!this.matches(row)) this.refused++;
      else if (shown && isInView(catalog, row)) known.set(own.copy, { own, row });
    }
    if (this.refused > MOST * Math.max(known.size, SAMPLE_ROWS))
      this.withinFilter ??= new Set(catalog.table.copiesWithin({ ...options, hidden: true }));
  }

  private passage(copy: number, message: StoredMessage): Passage {
    const isAbandoned = this.catalog.archive.abandoned(copy).includes(message.turn);
    return { copy, message, aside: isAbandoned ? "branch" : message.role === "recap" ? "recap" : null };
  }

  private blockData(id: number): Uint8Array | undefined {
    this.blocksRead++;
    return this.catalog.archive.blockData(id);
  }
}
