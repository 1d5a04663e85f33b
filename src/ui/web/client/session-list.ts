import { correctionsText } from "../../display/hits";
import type { Listing, Row } from "../protocol";
import { markTags, toolBadge } from "../view/transcript";
import { type Branch, h, type Tree } from "../view/tree";
import {
  currentQuery,
  currentSession,
  type ListQuery,
  listLink,
  queryString,
  sessionLink,
  spotFragment,
} from "./address";
import { ask, LatestWork, whileWaiting } from "./api";
import { box, fill, markCurrent, notice, render } from "./dom";
import { strings, words } from "./page";

function highlighted({ detail, highlights }: Row): Tree[] {
  const parts = highlights.flatMap(([start, end], at) => [
    detail.slice(highlights[at - 1]?.[1] ?? 0, start),
    h("mark", {}, detail.slice(start, end)),
  ]);
  return [...parts, detail.slice(highlights.at(-1)?.[1] ?? 0)];
}

function rowView(row: Row, href: string): Branch {
  const { title, detail, match, tool, project, directory, turns, updated } = row;
  const marks = row.hitMarks?.map((mark) => h("span.mark", { "data-mark": mark }, words.strings.marks[mark]));
  const inTitle = match && detail === title;
  return h(
    "a.row",
    { href },
    h("b", { dir: "auto" }, inTitle ? highlighted(row) : row.topic),
    detail && !inTitle && h(match ? "p.snippet" : "p", { dir: "auto" }, marks, highlighted(row)),
    h(
      "div.meta",
      {},
      toolBadge(tool),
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

/** A `SessionList` lists sessions by day, or hits best first. More are loaded as the end comes into view. */
export class SessionList {
  private readonly status = render(h("p.status", { role: "status" }));
  private readonly rows = box("div.rows");
  private readonly end = box("div.end");
  readonly element = box("div.list", this.status, this.rows, this.end);
  private readonly loading = new LatestWork((message) => fill(this.rows, notice(message)));
  private readonly nearEnd = new IntersectionObserver(
    (changes) => changes.at(-1)?.isIntersecting && this.load(this.received),
    { root: this.element, rootMargin: "200px" },
  );
  private readonly links = new Map<string, HTMLElement>();
  private received = 0;
  private group: { heading: string; element: HTMLElement } | undefined;
  private shownQuery: string | undefined;
  /** Settles when the rows are those that the address asks for. */
  loaded: Promise<void> = Promise.resolve();

  update(): void {
    const query = queryString(currentQuery());
    if (query !== this.shownQuery) this.loaded = this.load(0);
    this.shownQuery = query;
    markCurrent(this.rows, this.currentRow());
  }

  /** Moves the focus by some rows, from the focused or open one. */
  move(by: number): HTMLElement | undefined {
    const rows = [...this.links.values()];
    const from = rows.find((row) => row === document.activeElement) ?? this.currentRow();
    const row = from ? (rows[rows.indexOf(from) + by] ?? from) : rows[0];
    row?.focus();
    return row;
  }

  focusFirst(): HTMLElement | undefined {
    const [row] = this.links.values();
    row?.focus();
    return row;
  }

  currentRow(): HTMLElement | undefined {
    const address = currentSession();
    return address && this.links.get(sessionLink(address));
  }

  private load(from: number): Promise<void> {
    this.nearEnd.disconnect();
    return this.loading.run(async (signal) => {
      const query = currentQuery();
      const reply = whileWaiting(ask("sessions", { ...query, from }, signal), (status) => fill(this.status, status));
      const listing = await reply.finally(() => fill(this.status));
      if (from === 0) this.clear();
      this.add(listing, query);
    });
  }

  private clear(): void {
    this.links.clear();
    this.received = 0;
    this.group = undefined;
    this.rows.replaceChildren();
    this.element.scrollTop = 0;
  }

  private add({ rows, more, problems, corrections }: Listing, query: ListQuery): void {
    this.received += rows.length;
    for (const row of rows) {
      const href = sessionLink(row.address, query);
      // A session that became active meanwhile pushes a row that is shown already onto the next page.
      if (this.links.has(href)) continue;
      const heading = row.match ? "" : words.day(row.updated);
      if (heading !== this.group?.heading) {
        this.group = { heading, element: render(h("section", {}, heading && h("h2", {}, heading))) };
        this.rows.append(this.group.element);
      }
      this.links.set(href, this.group.element.appendChild(render(rowView(row, href + spotFragment(row.spot)))));
    }
    if (this.links.size === 0) fill(this.rows, emptyView(query));
    const unreadable = problems.length > 0 && words.count(strings.app.unreadable, problems.length);
    const said = [correctionsText(corrections, words), unreadable].filter(Boolean).join(" ");
    if (said) fill(this.status, said);
    if (more) this.nearEnd.observe(this.end);
    markCurrent(this.rows, this.currentRow());
  }
}
