import type { SearchOptions, SearchResult } from "../../catalog/search";
import { type Filter, type Mark, newestFirst } from "../../catalog/sessions";
import { mayDetach } from "../../features/upkeep/background";
import type { Host } from "../../platform/host";
import type { Session } from "../../session/model";
import { isUnfinished } from "../display/hits";
import { clamp } from "./layout";
import { ListedRows } from "./listed-rows";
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

/** A `SessionList` holds which sessions are on show, which row the cursor is on, and which sessions are selected. */
export class SessionList {
  /** `rows` are the rows that match by title, directory, tool or id, and then those that match only inside. */
  rows: Row[] = [];
  index = 0;
  /** `count` is how many sessions the rows stand for. */
  count = 0;
  /** The user has selected these sessions, by key. They stay selected while a filter keeps them out of the list. */
  readonly chosen = new Map<string, Session>();
  listing = new ListedRows([], undefined, undefined);
  text = "";
  words: string[] = [];
  tool: string | undefined;
  directory: string | undefined;
  hidden: boolean;
  /** `loaded` says whether the whole listing has arrived since it was last asked for by hand. */
  loaded = false;
  /** There may be content hits beyond those on show. */
  limited = false;
  /** This says how much of the search for the present text has arrived. With none, the hits are an earlier text's. */
  answer: "none" | "part" | "whole" = "none";
  /** The hits on show were found by this text. */
  answeredText = "";
  corrections: SearchResult["corrections"] = [];
  readonly unreadable = { listing: 0, search: 0 };
  readonly lister: Background<"list">;
  readonly searcher: Background<"search">;
  onChange: () => void = () => {};

  private readonly filter: Filter;
  private readonly strictness: ListStart["strictness"];
  private unfinished = false;
  private listed: Row[] = [];
  /** These rows match without a look inside them. */
  private titled: Row[] = [];
  private hits: Row[] = [];
  private readonly unfolded = new Set<string>();
  /** Until the user moves or the search has answered, the cursor keeps to the best match. */
  private staysOnTop = false;
  private waiting: (() => void) | undefined;
  private hitLimit = HITS;
  private epoch = 0;
  private preparedEpoch = 0;

  constructor(
    private readonly host: Host,
    { filter: { cwd, ...filter }, hidden, text, strictness }: ListStart,
  ) {
    this.filter = filter;
    this.strictness = strictness;
    this.directory = cwd;
    this.hidden = hidden;
    const changed = (): void => {
      this.settle();
      this.onChange();
    };
    this.lister = new Background("list", host, changed);
    this.searcher = new Background("search", host, changed);
    this.refresh();
    this.setText(text, false);
  }

  get selected(): Row | undefined {
    return this.rows[this.index];
  }

  /** The rows after this many were found only by what is inside them. */
  get titledCount(): number {
    return this.titled.length;
  }

  /** A line of folded runs is no one session. */
  get session(): Session | undefined {
    return this.selected?.folded ? undefined : this.selected?.session;
  }

  /** What can be done to several sessions at once is done to these. */
  get targets(): Session[] {
    return this.chosen.size > 0 ? [...this.chosen.values()] : this.session ? [this.session] : [];
  }

  /** Something may be keeping sessions out of the list. */
  get narrowed(): boolean {
    return this.listed.length > 0 || Object.values(this.filter).some((value) => value !== undefined);
  }

  select(index: number): void {
    [this.staysOnTop, this.waiting] = [false, undefined];
    this.index = clamp(index, 0, this.rows.length - 1);
    if (!this.limited || this.searcher.busy || this.index < this.rows.length - 1) return;
    this.hitLimit *= 4;
    this.search();
  }

  /** Selects the cursor's row or lets it go, and moves on to the next. */
  toggleChosen(): void {
    const { selected, chosen } = this;
    const sessions = (selected?.folded ?? (selected ? [selected] : [])).map(({ session }) => session);
    const wasChosen = sessions.every(({ key }) => chosen.has(key));
    for (const session of sessions) {
      if (wasChosen) chosen.delete(session.key);
      else chosen.set(session.key, session);
    }
    this.select(this.index + 1);
  }

  unfold(): void {
    for (const { session } of this.selected?.folded ?? []) this.unfolded.add(session.key);
    this.rebuild();
  }

  /** Shows a mark as a refresh will once it is written. A listing that is under way would not have it. */
  showMark(sessions: Session[], mark: Mark, isOn: boolean): void {
    const keys = new Set(sessions.map(({ key }) => key));
    for (const { session } of [...this.listed, ...this.hits]) {
      if (!keys.has(session.key)) continue;
      [session.pinned, session.hiddenByUser] = [isOn && mark === "pinned", isOn && mark === "hidden"];
    }
    this.lister.cancel();
    this.chosen.clear();
    this.staysOnTop = false;
    this.listed = this.listed
      .filter(({ session }) => this.hidden || !session.hiddenByUser)
      .sort(({ session: a }, { session: b }) => Number(b.pinned) - Number(a.pinned) || newestFirst(a, b));
    this.regroup();
    this.rebuild({ holdPlace: true });
  }

  /** Does something with the cursor's row. Keys can outrun a search, and it then waits for the best match. */
  whenAnswered(act: () => void): void {
    this.waiting = act;
    const hasRowToTrust = this.selected ? !this.staysOnTop || this.answer !== "none" : this.loaded && !this.staysOnTop;
    this.settle(hasRowToTrust);
  }

  dropWaiting(): void {
    this.waiting = undefined;
  }

  setText(typed: string, unfinished = isUnfinished(typed)): void {
    const text = typed.trim();
    if (text === this.text && unfinished === this.unfinished) return;
    const [isLonger, isShorter] = [text.startsWith(this.text), text !== "" && this.text.startsWith(text)];
    [this.text, this.unfinished] = [text, unfinished];
    this.words = comparable(text).split(/\s+/).filter(Boolean);
    // Clearing the filter keeps the session that it led to.
    this.staysOnTop = text !== "";
    // The last hits stay until the new ones come, or the list would flicker at each letter.
    this.searchAnew(isLonger || isShorter ? this.hits : []);
  }

  cycleTool(direction: 1 | -1): void {
    const names = [undefined, ...this.listing.tools.keys()];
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
      // Whoever has turned off the background work gets no indexing before they search.
      if (final && this.preparedEpoch !== this.epoch) this.search(mayDetach(this.host));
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

  /** Does what was waiting, once no better row can come. */
  private settle(atOnce = false): void {
    const { waiting, lister, searcher } = this;
    const isSearched = !this.text || this.answer === "whole" || !searcher.busy;
    const isFinal = (this.loaded || !lister.busy) && isSearched;
    if (searcher.failure && this.hits.length > 0) this.showHits([]);
    if (isFinal) this.staysOnTop = false;
    if (!waiting || !(atOnce || isFinal || this.titled.length > 0)) return;
    [this.staysOnTop, this.waiting] = [false, undefined];
    waiting();
  }

  private searchAnew(meanwhile: Row[] = []): void {
    [this.hitLimit, this.limited, this.corrections, this.answer] = [HITS, false, [], "none"];
    if (this.text || this.searcher.busy || this.searcher.failure) this.search();
    this.hits = meanwhile;
    if (!this.text) this.answeredText = "";
    this.matchTitles();
    this.rebuild();
  }

  private search(indexes = true): void {
    const { text, unfinished, filter, tool, directory, hidden, hitLimit: limit, epoch } = this;
    const scope = { ...filter, ...this.strictness, tools: tool ? [tool] : filter.tools, cwd: directory, hidden };
    this.preparedEpoch = epoch;
    this.searcher.start({ text, unfinished, scope, limit, epoch, indexes }, (update) => {
      const { rows, limited, corrections, unindexed, unreadable } = update;
      // A search that is run again starts with its first few hits, which must not shorten the list.
      const isStart = unindexed > 0 || (limited && rows.length < limit);
      if (isStart && this.answer !== "none" && rows.length < this.hits.length) return;
      [this.limited, this.corrections, this.unreadable.search] = [limited, corrections, unreadable];
      this.answer = unindexed > 0 ? "part" : "whole";
      this.answeredText = text;
      this.showHits(rows);
    });
  }

  private showHits(hits: Row[]): void {
    this.hits = hits;
    this.rebuild({ holdPlace: true });
  }

  private regroup(): void {
    this.listing = new ListedRows(this.listed, this.directory, this.tool);
    this.matchTitles();
  }

  private matchTitles(): void {
    const isStrict = this.text !== "" && (this.strictness.exact || this.strictness.in);
    this.titled = isStrict ? [] : this.listing.matching(this.tool, this.words);
  }

  /** The cursor follows its session. When that has gone, it goes to the top unless it is to `holdPlace`. */
  private rebuild({ holdPlace = false } = {}): void {
    const key = this.selected?.session.key;
    const isIt = (row: Row): boolean => row.session.key === key || (row.folded?.some(isIt) ?? false);
    this.rows = this.text
      ? this.listing.withHits(this.titled, this.hits)
      : this.hidden
        ? this.titled
        : this.listing.folded(this.tool, this.unfolded);
    this.count = (this.text ? this.rows : this.titled).length;
    const index = this.staysOnTop ? 0 : this.rows.findIndex(isIt);
    this.index = index >= 0 ? index : holdPlace ? clamp(this.index, 0, this.rows.length - 1) : 0;
  }
}
