import { correctionsText } from "../../display/hits";
import type { Listing, Row } from "../protocol";
import { markTags, routeBadges } from "../view/transcript";
import { type Branch, h, type Tree } from "../view/tree";
import {
  currentQuery,
  currentSession,
  type ListQuery,
  listLink,
  queryString,
  sessionLink,
  spotFragment,
  withMoments,
} from "./address";
import { ask, LatestWork, whenSlow } from "./api";
import { box, holdingStill, isInView, markCurrent, notice, redraw, render } from "./dom";
import { asOneStop } from "./keys";
import { strings, words } from "./page";
import { type ListPlace, savedPlaces } from "./places";

function highlighted({ detail, highlights }: Row): Tree[] {
  const parts = highlights.flatMap(([start, end], at) => [
    detail.slice(highlights[at - 1]?.[1] ?? 0, start),
    h("mark", {}, detail.slice(start, end)),
  ]);
  return [...parts, detail.slice(highlights.at(-1)?.[1] ?? 0)];
}

function rowView(row: Row, query: ListQuery): Branch {
  const { title, detail, match, project, directory, turns, updated } = row;
  const marks = row.hitMarks?.map((mark) => h("span.mark", { "data-mark": mark }, words.strings.marks[mark]));
  const inTitle = match && detail === title;
  return h(
    "a.row",
    { href: sessionLink(row.address, query) + spotFragment(row.spot), "data-key": sessionLink(row.address, {}) },
    h("b", { dir: "auto" }, inTitle ? highlighted(row) : row.topic),
    detail && !inTitle && h(match ? "p.snippet" : "p", { dir: "auto" }, marks, highlighted(row)),
    h(
      "div.meta",
      {},
      routeBadges(row),
      project && h("span.project", { title: directory }, project),
      h("span", {}, words.counted("turns", turns)),
      markTags(words, row),
      h("time", {}, words.date(updated, match ? "date" : "time")),
    ),
  );
}

function emptyView(query: ListQuery): Branch {
  if (!queryString(query)) return notice(strings.list.empty, h("p", {}, strings.list.emptyHint));
  return notice(strings.list.noMatch, h("a", { href: listLink({}) }, strings.filters.clear));
}

function listingView({ rows, isPartial }: Listing, query: ListQuery): Branch[] {
  if (rows.length === 0) return [isPartial ? notice(strings.app.loading) : emptyView(query)];
  const headingOf = ({ match, pinned, updated }: Row): string => {
    if (match) return "";
    return pinned && !query.counted ? strings.list.pinned : words.day(updated);
  };
  return Array.from(Map.groupBy(rows, headingOf), ([heading, own]) =>
    h(
      "section",
      { "data-key": heading },
      heading && h("h2", {}, heading),
      own.map((row) => rowView(row, query)),
    ),
  );
}

/**
 * A `SessionList` lists sessions by day, or hits best first. It doubles as its end comes into view. Each time it is asked
 * for from the top, since any session may have moved there meanwhile.
 */
export class SessionList {
  private readonly status = render(h("p.status", { role: "status" }));
  private readonly rows = box("div.rows");
  private readonly end = box("div.end");
  readonly element = box("div.list", this.status, this.rows, this.end);
  private readonly loading = new LatestWork((message) => this.showNotice(message));
  private readonly nearEnd = new IntersectionObserver(
    (changes) => {
      if (!changes.at(-1)?.isIntersecting) return;
      this.limit = 2 * this.links().length;
      this.loading.run((signal) => this.load(signal));
    },
    { root: this.element, rootMargin: "200px" },
  );
  /** The server chooses how many rows come first. */
  private limit: number | undefined;
  private shownQuery: string | undefined;
  /** The list is scrolled to here once the rows of a new query have come. */
  private pendingTop: number | undefined;
  /** These are the times of the rows' last activity, by key. */
  private shownTimes = new Map<string, number>();
  /** Settles when the rows are those that the address asks for. */
  loaded: Promise<void> = Promise.resolve();

  constructor() {
    asOneStop(this.rows);
  }

  update(): void {
    const query = queryString(currentQuery());
    if (query !== this.shownQuery) {
      const place = savedPlaces().list;
      [this.limit, this.pendingTop] = [place?.rows, place?.top ?? 0];
      // The rows of another query must not pass for the answer to this one.
      const onSlow = (signal: AbortSignal) => () => signal.aborted || this.showNotice(strings.app.loading);
      this.loaded = this.loading.run((signal) => whenSlow(this.load(signal), onSlow(signal)));
    }
    this.shownQuery = query;
    markCurrent(this.rows, this.currentRow());
  }

  refresh(): Promise<void> {
    return this.loading.runAfter((signal) => this.load(signal));
  }

  close(): void {
    this.loading.cancel();
    this.nearEnd.disconnect();
  }

  get place(): ListPlace | undefined {
    const isShown = this.pendingTop === undefined && this.element.checkVisibility();
    return isShown ? { rows: this.limit, top: this.element.scrollTop } : undefined;
  }

  /** Moves the focus by some rows, from the focused or open one. */
  move(by: number): void {
    const rows = this.links();
    const from = rows.find((row) => row === document.activeElement) ?? this.currentRow();
    (from ? (rows[rows.indexOf(from) + by] ?? from) : rows[0])?.focus();
  }

  focusFirst(): HTMLElement | undefined {
    const [row] = this.links();
    row?.focus();
    return row;
  }

  currentRow(): HTMLElement | undefined {
    const address = currentSession();
    return address && this.rowWithKey(sessionLink(address, {}));
  }

  private links(): HTMLElement[] {
    return [...this.rows.querySelectorAll<HTMLElement>(".row")];
  }

  private rowWithKey(key: string | undefined): HTMLElement | undefined {
    return this.links().find((row) => row.dataset.key === key);
  }

  private showNotice(message: string): void {
    redraw(this.status);
    redraw(this.rows, notice(message));
  }

  private async load(signal: AbortSignal): Promise<void> {
    this.nearEnd.disconnect();
    const query = currentQuery();
    const listing = await ask("sessions", { ...withMoments(query), limit: this.limit, hurry: true }, signal);
    const { rows, more, problems, corrections } = listing;
    const focusedKey = this.links().find((row) => row === document.activeElement)?.dataset.key;
    const unreadable = problems.length > 0 && words.count(strings.app.unreadable, problems.length);
    holdingStill(this.element, this.anchorAmong(rows), () => {
      redraw(this.status, [correctionsText(corrections, words), unreadable].filter(Boolean).join(" "));
      redraw(this.rows, listingView(listing, query));
    });
    if (this.pendingTop !== undefined) this.element.scrollTop = this.pendingTop;
    this.pendingTop = undefined;
    this.shownTimes = new Map(rows.map(({ address, updated }) => [sessionLink(address, {}), updated]));
    this.rowWithKey(focusedKey)?.focus({ preventScroll: true });
    markCurrent(this.rows, this.currentRow());
    if (more) this.nearEnd.observe(this.end);
  }

  /** Gives a row in view whose session has not moved on. At the top of the list there is none, so that new rows show. */
  private anchorAmong(rows: Row[]): HTMLElement | undefined {
    if (this.element.scrollTop === 0) return undefined;
    const keys = rows.map(({ address, updated }) => [sessionLink(address, {}), updated] as const);
    const still = new Set(keys.flatMap(([key, updated]) => (this.shownTimes.get(key) === updated ? key : [])));
    return this.links().find((row) => still.has(row.dataset.key ?? "") && isInView(row, this.element));
  }
}
