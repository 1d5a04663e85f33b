import { isSearchable, type Message } from "../../session/model";
import { Block, type Lane, TOOLS } from "../archive/blocks";
import type { Catalog } from "../catalog";
import { type Filter, matcherFor } from "../sessions/filter";
import { topmostRow } from "../sessions/lookup";
import { isInView } from "../sessions/reading";
import type { SessionRow } from "../sessions/table";
import type { Term } from "./query";
import { queryBits } from "./signature";

/** A block that may hold a term, with the copy that it belongs to. */
export interface Candidate {
  block: number;
  copy: number;
}

/** For each session that may hold a term, its candidate blocks in each lane. */
export type Candidates = Map<SessionRow, [dialogue: Candidate[], tools: Candidate[]]>;

export interface Label {
  role: "title" | "summary";
  text: string;
}

/** The sessions that one search may list, and the means to check what the index says of them. */
export class SearchScope {
  /** The row that a hit in each copy is listed as: its own, or for a subagent its parent's. */
  private readonly listedAs = new Map<number, SessionRow | undefined>();
  private readonly rows = new Map<string, SessionRow>();
  private readonly matches: (row: SessionRow) => boolean;
  private readonly labels: (Label & { copy: number })[];
  /** A word search asks several things of one block in a row. */
  private readonly recentBlocks = new Map<number, Block | undefined>();
  blocksRead = 0;

  constructor(
    private readonly catalog: Catalog,
    private readonly filter: Filter,
  ) {
    const { table, names, summaries } = catalog;
    this.matches = matcherFor({ ...filter, hidden: true });
    const titles = new Map(table.titles());
    for (const { copy, key } of table.withKeys(names.keys())) if (copy) titles.set(copy, names.get(key) as string);
    this.labels = [...titles].map(([copy, text]) => ({ copy, role: "title", text }));
    for (const { copy, key } of table.withKeys(Object.keys(summaries)))
      if (copy) this.labels.push({ copy, role: "summary", text: summaries[key]?.text ?? "" });
  }

  /** The rows whose title, or else whose summary, holds a term. */
  titled({ pattern }: Term): Map<SessionRow, Label> {
    const labels = this.labels.filter(({ text }) => pattern.test(text));
    this.load(labels.map(({ copy }) => copy));
    const rows = new Map<SessionRow, Label>();
    for (const label of labels) {
      const row = this.listedAs.get(label.copy);
      if (row?.copy === label.copy && !rows.has(row)) rows.set(row, label);
    }
    return rows;
  }

  candidates({ text, wholeWord }: Term): Candidates {
    const slots: (Candidate & { lane: Lane })[] = [];
    this.catalog.index.candidates(queryBits(text, wholeWord), (block, copy, lane) => slots.push({ block, copy, lane }));
    this.load(slots.map(({ copy }) => copy));
    const found: Candidates = new Map();
    for (const slot of slots) {
      const row = this.listedAs.get(slot.copy);
      if (!row) continue;
      // To its parent, all that a subagent says is tool output.
      const blocks = found.getOrInsertComputed(row, () => [[], []])[row.copy === slot.copy ? slot.lane : TOOLS];
      if (blocks.at(-1)?.block !== slot.block) blocks.push(slot);
    }
    return found;
  }

  /** The first message in some blocks that is on the live branch and holds every one of `terms`. */
  find(candidates: Candidate[] | undefined, terms: Term[]): Message | undefined {
    const holds = (text: string): boolean => terms.every((term) => term.pattern.test(text));
    for (const { block: id, copy } of candidates ?? []) {
      const block = this.block(id);
      if (!block || !holds(block.texts)) continue;
      const abandoned = this.catalog.archive.abandoned(copy);
      const message = block
        .messages()
        .find((one) => isSearchable(one) && holds(one.text) && !abandoned.includes(one.turn));
      if (message) return message;
    }
    return undefined;
  }

  private load(copies: number[]): void {
    const { catalog, filter } = this;
    const unknown = new Set(copies.filter((copy) => !this.listedAs.has(copy)));
    for (const copy of unknown) this.listedAs.set(copy, undefined);
    for (const own of catalog.table.withCopies(unknown)) {
      const top = filter.hidden ? own : topmostRow(catalog, own);
      const row = this.rows.getOrInsert(top.key, top);
      const visible = !row.hidden || ["archived", "subagent", "prompts-only"].includes(row.hidden);
      const shown = filter.hidden || (visible && own.hidden !== "approval-review");
      if (shown && this.matches(row) && isInView(catalog, row)) this.listedAs.set(own.copy, row);
    }
  }

  private block(id: number): Block | undefined {
    if (!this.recentBlocks.has(id)) {
      if (this.recentBlocks.size >= 16) this.recentBlocks.clear();
      const data = this.catalog.archive.blockData(id);
      this.recentBlocks.set(id, data && new Block(data));
      this.blocksRead++;
    }
    return this.recentBlocks.get(id);
  }
}
