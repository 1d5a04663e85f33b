import { agents } from "../../agents/registry";
import type { SearchOptions, SearchResult } from "../../catalog/search";
import { type Filter, matcherFor } from "../../catalog/sessions";
import type { Host } from "../../platform/host";
import { isUnfinished } from "../display/hits";
import { clamp } from "./layout";
import { Background } from "./work/background";
import { comparable, type Row } from "./work/tasks";

/** `HITS` is how many content hits are fetched at first. Reaching the last one fetches more. */
const HITS = 100;

export interface ListStart {
  filter: Filter;
  hidden: boolean;
  text: string;
  /** With either of these set, the list has only what search finds. */
  strictness: Pick<SearchOptions, "exact" | "in">;
}

/** A `SessionList` holds which sessions are on show, and which of them is selected. */
export class SessionList {
  /** `rows` are the rows that match by title, directory, tool or id, and then those that match only inside. */
  rows: Row[] = [];
  index = 0;
  /** `tools` holds how many sessions each tool has in the directory on show, in the registry's order. */
  tools = new Map<string, number>();
  text = "";
  words: string[] = [];
  tool: string | undefined;
  directory: string | undefined;
  hidden: boolean;
  /** `loaded` says whether the whole listing has arrived since it was last asked for by hand. */
  loaded = false;
  /** There may be content hits beyond those on show. */
  limited = false;
  corrections: SearchResult["corrections"] = [];
  readonly unreadable = { listing: 0, search: 0 };
  readonly lister: Background<"list">;
  readonly searcher: Background<"search">;
  onChange: () => void = () => {};

  private readonly filter: Filter;
  private readonly strictness: ListStart["strictness"];
  private unfinished = false;
  private listed: Row[] = [];
  private inDirectory: Row[] = [];
  private hits: Row[] = [];
  private hitLimit = HITS;
  private epoch = 0;

  constructor(
    private readonly host: Host,
    { filter: { cwd, ...filter }, hidden, text, strictness }: ListStart,
  ) {
    this.filter = filter;
    this.strictness = strictness;
    this.directory = cwd;
    this.hidden = hidden;
    this.lister = new Background("list", host, () => this.onChange());
    this.searcher = new Background("search", host, () => this.onChange());
    this.refresh();
    this.setText(text, false);
  }

  get selected(): Row | undefined {
    return this.rows[this.index];
  }

  /** Something may be keeping sessions out of the list. */
  get narrowed(): boolean {
    return this.listed.length > 0 || Object.values(this.filter).some((value) => value !== undefined);
  }

  select(index: number): void {
    this.index = clamp(index, 0, this.rows.length - 1);
    if (!this.limited || this.searcher.busy || this.index < this.rows.length - 1) return;
    this.hitLimit *= 4;
    this.search();
  }

  setText(typed: string, unfinished = isUnfinished(typed)): void {
    const text = typed.trim();
    if (text === this.text && unfinished === this.unfinished) return;
    [this.text, this.unfinished] = [text, unfinished];
    this.words = comparable(text).split(/\s+/).filter(Boolean);
    this.searchAnew();
    // Clearing the filter keeps the session that it led to.
    if (text) this.index = 0;
  }

  cycleTool(direction: 1 | -1): void {
    const names = [undefined, ...this.tools.keys()];
    this.tool = names.at((names.indexOf(this.tool) + direction) % names.length);
    this.searchAnew();
  }

  toggleDirectory(): void {
    this.directory = this.directory === undefined ? this.host.cwd : undefined;
    this.regroup();
    this.searchAnew();
  }

  toggleHidden(): void {
    this.hidden = !this.hidden;
    this.refresh();
  }

  /** Looks at the stores again. The rows on show stay until the new ones are all there. */
  refresh({ quietly = false } = {}): void {
    this.loaded &&= quietly;
    const fresh: Row[] = [];
    const growing = this.listed.length === 0;
    this.lister.start({ ...this.filter, hidden: this.hidden }, ({ rows, from, final, unreadable }) => {
      fresh.splice(from, rows.length, ...rows);
      if (final) fresh.length = from + rows.length;
      if (!final && !(growing && from === 0)) return;
      this.listed = [...fresh];
      this.loaded ||= final;
      this.unreadable.listing = unreadable;
      this.regroup();
      this.rebuild({ holdPlace: true });
    });
    this.epoch++;
    if (this.text) this.search();
  }

  /** Brings the index up to date, ahead of the first letter. */
  prepareSearch(): void {
    if (!this.text) this.search();
  }

  /** Lets go of the index, which a command is about to need. */
  rest(): void {
    this.lister.cancel();
    this.searcher.cancel();
  }

  private searchAnew(): void {
    [this.hits, this.hitLimit, this.limited, this.corrections] = [[], HITS, false, []];
    this.rebuild();
    if (this.text || this.searcher.busy || this.searcher.failure) this.search();
  }

  private search(): void {
    const { text, unfinished, filter, tool, directory, hidden, hitLimit: limit, epoch } = this;
    const scope = { ...filter, ...this.strictness, tools: tool ? [tool] : filter.tools, cwd: directory, hidden };
    this.searcher.start(
      { text, unfinished, scope, limit, epoch },
      ({ rows, limited, corrections, final, unreadable }) => {
        if (!final && rows.length < this.hits.length) return;
        [this.hits, this.limited, this.corrections, this.unreadable.search] = [rows, limited, corrections, unreadable];
        this.rebuild({ holdPlace: true });
      },
    );
  }

  private regroup(): void {
    const matches = matcherFor({ cwd: this.directory, hidden: true });
    this.inDirectory = this.listed.filter((row) => matches(row.session));
    const groups = Map.groupBy(this.inDirectory, (row) => row.session.tool);
    const names = agents.map(({ name }) => name).filter((name) => groups.has(name) || name === this.tool);
    this.tools = new Map(names.map((name) => [name, groups.get(name)?.length ?? 0]));
  }

  /** The selection follows its session. When that has gone, it goes to the top unless it is to `holdPlace`. */
  private rebuild({ holdPlace = false } = {}): void {
    const selected = this.selected?.session.key;
    const { tool, words } = this;
    const inside = new Map(this.hits.map((row) => [row.session.key, row]));
    const rows: Row[] = [];
    const isStrict = this.text !== "" && (this.strictness.exact || this.strictness.in);
    for (const row of isStrict ? [] : this.inDirectory) {
      if ((tool && row.session.tool !== tool) || !words.every((word) => row.searchable.includes(word))) continue;
      rows.push(inside.get(row.session.key) ?? row);
      inside.delete(row.session.key);
    }
    this.rows = rows.concat([...inside.values()]);
    const index = this.rows.findIndex((row) => row.session.key === selected);
    this.index = index >= 0 ? index : holdPlace ? clamp(this.index, 0, this.rows.length - 1) : 0;
  }
}
