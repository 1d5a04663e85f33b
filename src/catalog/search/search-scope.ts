import { isSearchable, type Message, type Session } from "../../session/model";
import type { ArchiveRow, Copy } from "../archive/archive";
import { Block, type Lane, TOOLS } from "../archive/blocks";
import type { Indexed } from "../archive/refresh";
import type { Catalog } from "../catalog";
import { type Filter, matcherFor } from "../sessions/filter";
import { topmostRow } from "../sessions/subagents";
import type { Term } from "./query";
import { queryBits } from "./signature";

export interface ScopeOptions extends Filter {
  /** Lists subagent runs, reviews and judge runs themselves. */
  hidden?: boolean;
}

/** A block that may hold a term, with the copy that it belongs to. */
export interface Candidate {
  block: number;
  copy: number;
}

/** For each session that may hold a term, its candidate blocks in each lane. */
export type Candidates = Map<ArchiveRow, [dialogue: Candidate[], tools: Candidate[]]>;

/** The sessions that one search may list, and the means to check what the index says of them. */
export class SearchScope {
  /** The row that a hit in each copy is listed as: its own, or for a subagent its parent's. */
  private readonly listedAs = new Map<number, ArchiveRow>();
  private readonly copies = new Map<number, Copy>();
  private readonly matches: (session: Session) => boolean;
  private readonly filtered: boolean;
  /** A word search asks several things of one block in a row. */
  private readonly recentBlocks = new Map<number, Block | undefined>();
  blocksRead = 0;

  constructor(
    private readonly catalog: Catalog,
    private readonly indexed: Indexed,
    options: ScopeOptions,
  ) {
    this.matches = matcherFor(options);
    const { tools, cwd, project, since, until, branch } = options;
    this.filtered = [tools, cwd, project, since, until, branch].some((filter) => filter !== undefined);
    for (const [key, name] of catalog.names) Object.assign(indexed.rows.get(key) ?? {}, { title: name });
    for (const own of indexed.rows.values()) {
      const row = options.hidden ? own : topmostRow(indexed.rows, own);
      if (options.keys?.has(row.key) === false) continue;
      const visible = !row.hidden || row.hidden === "archived" || row.hidden === "subagent";
      if (options.hidden || (visible && own.hidden !== "approval-review")) this.listedAs.set(own.copy, row);
    }
  }

  /** The rows whose title or summary holds a term. */
  titled({ pattern }: Term): Set<ArchiveRow> {
    const rows = new Set<ArchiveRow>();
    for (const row of this.indexed.rows.values()) {
      if (pattern.test(row.title) && this.listedAs.get(row.copy) === row) rows.add(row);
    }
    for (const [key, { text }] of Object.entries(this.catalog.summaries)) {
      const row = pattern.test(text) && this.indexed.rows.get(key);
      if (row && this.listedAs.get(row.copy) === row) rows.add(row);
    }
    return rows;
  }

  /** Whichever of the two made `titled` give a row for a term. */
  label({ key, title }: ArchiveRow, { pattern }: Term): { role: "title" | "summary"; text: string } {
    const summary = pattern.test(title) ? undefined : this.catalog.summaries[key];
    return summary ? { role: "summary", text: summary.text } : { role: "title", text: title };
  }

  candidates({ text, wholeWord }: Term): Candidates {
    const found: Candidates = new Map();
    this.indexed.index.candidates(queryBits(text, wholeWord), (block, copy, ownLane) => {
      const row = this.listedAs.get(copy);
      if (!row) return;
      let lanes = found.get(row);
      if (!lanes) {
        lanes = [[], []];
        found.set(row, lanes);
      }
      // To its parent, all that a subagent says is tool output.
      const lane: Lane = row.copy === copy ? ownLane : TOOLS;
      if (lanes[lane].at(-1)?.block !== block) lanes[lane].push({ block, copy });
    });
    return found;
  }

  /** Worth asking before a row's blocks are read, and free when there are no filters. */
  filtersOut(row: ArchiveRow): boolean {
    return this.filtered && !this.session(row);
  }

  /** The session behind a row, if it passes the filters. */
  session(row: ArchiveRow): Session | undefined {
    const session = this.catalog.archivedSession(row.key, this.copy(row.copy));
    return session && this.matches(session) ? session : undefined;
  }

  /** The first message in some blocks that is on the live branch and holds every one of `terms`. */
  find(candidates: Candidate[] | undefined, terms: Term[]): Message | undefined {
    const holds = (text: string): boolean => terms.every((term) => term.pattern.test(text));
    for (const { block: id, copy } of candidates ?? []) {
      const block = this.block(id);
      if (!block || !holds(block.texts)) continue;
      const abandoned = this.indexed.archive.abandoned(copy);
      const message = block
        .messages()
        .find((one) => isSearchable(one) && holds(one.text) && !abandoned.includes(one.turn));
      if (message) return message;
    }
    return undefined;
  }

  private copy(id: number): Copy {
    const copy = this.copies.get(id) ?? this.indexed.archive.copy(id);
    this.copies.set(id, copy);
    return copy;
  }

  private block(id: number): Block | undefined {
    if (!this.recentBlocks.has(id)) {
      if (this.recentBlocks.size >= 16) this.recentBlocks.clear();
      const data = this.indexed.archive.blockData(id);
      this.recentBlocks.set(id, data && new Block(data));
      this.blocksRead++;
    }
    return this.recentBlocks.get(id);
  }
}
