import { formatDay } from "../../../platform/format";
import { readTime } from "../../../platform/typed-time";
import type { Tool } from "../protocol";
import { toolBadge } from "../view/transcript";
import { type Branch, h } from "../view/tree";
import { type ListQuery, listLink } from "./address";
import { box, fill, markCurrent } from "./dom";
import { strings, words } from "./page";

const MIN_DAYS = 30;
/** Over a longer time, a column stands for a week, or for four weeks or more. */
const MAX_COLUMNS = 120;
const AXIS_LABELS = 5;
const DAY_MS = 86400e3;

/** Days are counted at noon, which no change of the clocks moves to another date. */
function noonOf(day: string): number {
  return new Date(`${day}T12:00`).getTime();
}

function percent(part: number, whole: number): string {
  return `${((100 * part) / whole).toFixed(2)}%`;
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export interface Day {
  day: string;
  /** `tools` holds each tool's share of the day's value, by name. */
  tools: Record<string, number>;
}

export interface DayChart<Row extends Day> {
  title: string;
  /** The newest day is first. */
  days: Row[];
  tools: { tool: Tool }[];
  /** Gives the amount of a column's days in words. */
  describe(days: Row[]): string;
  /** The query lists what the whole chart counts. */
  query: ListQuery;
}

/** A filter such as `7d` begins within a day, and then only the rest of that day was counted. */
function narrowed(query: ListQuery, first: string, last: string): ListQuery {
  const [since, until] = (["since", "until"] as const).map((edge) => {
    const day = edge === "since" ? first : last;
    const [own, limit] = [readTime(day, edge) as number, readTime(query[edge] ?? "", edge)];
    const isCut = limit !== undefined && (edge === "since" ? limit > own : limit < own);
    return isCut ? new Date(limit).toJSON() : day;
  });
  return { ...query, since, until };
}

/** Gives columns that cover all of the days, stacked by tool. Each leads to the sessions that it counts. */
export function dayChart<Row extends Day>({ title, days, tools, describe, query }: DayChart<Row>): Branch {
  const newest = noonOf(days[0]?.day ?? "");
  const daysBack = ({ day }: Row): number => Math.round((newest - noonOf(day)) / DAY_MS);
  const span = Math.max(MIN_DAYS, daysBack(days.at(-1) as Row) + 1);
  const width = [1, 7].find((each) => span <= each * MAX_COLUMNS) ?? 28 * Math.ceil(span / (28 * MAX_COLUMNS));
  const count = Math.ceil(span / width);
  const groups = [...Map.groupBy(days, (day) => Math.floor(daysBack(day) / width))].reverse();
  const amountOf = (own: Row[], { tool }: { tool: Tool }): number => sum(own.map((day) => day.tools[tool.name] ?? 0));
  const totalOf = (own: Row[]): number => sum(tools.map((tool) => amountOf(own, tool)));
  // An even top gives the middle line a whole number.
  const top = Math.ceil(Math.max(1, ...groups.map(([, own]) => totalOf(own))) / 2) * 2;

  const columns = groups.map(([back, own]) => {
    const last = newest - back * width * DAY_MS;
    const first = last - (width - 1) * DAY_MS;
    const label = words.fill(strings.stats.dayBar, { day: words.dateRange(first, last), amount: describe(own) });
    const href = listLink(narrowed(query, formatDay(first), formatDay(last)));
    const parts = tools
      .filter((tool) => amountOf(own, tool) > 0)
      .map((tool) => h("i", { "data-hue": tool.tool.hue, style: `flex: ${amountOf(own, tool)}` }));
    return h(
      "a",
      { href, title: label, "aria-label": label, "data-key": formatDay(last), style: `grid-column: ${count - back}` },
      h("span", { style: `height: ${percent(totalOf(own), top)}` }, parts),
    );
  });
  const oldest = newest - (count * width - 1) * DAY_MS;
  const dates = Array.from({ length: AXIS_LABELS }, (_, at) =>
    h("span", {}, words.date(oldest + (at * (newest - oldest)) / (AXIS_LABELS - 1), span > 365 ? "month" : "monthDay")),
  );
  return h(
    "section.card.wide",
    { "data-key": title },
    h(
      "h2",
      {},
      title,
      h(
        "small",
        {},
        words.dateRange(oldest, newest),
        width > 1 && ` · ${words.fill(strings.stats.perColumn, { days: width })}`,
      ),
    ),
    h(
      "div.day-chart",
      {},
      h("div.scale", {}, ...[top, top / 2, 0].map((value) => h("span", {}, words.compact(value)))),
      h("div.columns", { style: `grid-template-columns: repeat(${count}, 1fr)` }, columns),
      h("div.dates", {}, dates),
    ),
    h("p.meta", {}, ...tools.map(({ tool }) => toolBadge(tool))),
  );
}

/**
 * A finger cannot hover, and is wider than a column. Touching a day chart picks the nearest column, and writes what it
 * stands for below, with its link, until something else is touched.
 */
export function readColumnsByTouch(charts: HTMLElement): void {
  const readout = box("p.readout");
  let isTouching = false;
  const pick = ({ target, pointerType, clientX }: PointerEvent): void => {
    const columns = (target as Element).closest(".columns");
    isTouching = pointerType !== "mouse" && columns !== null;
    if (!columns || !isTouching) return;
    const distance = (column: Element): number => {
      const { left, right } = column.getBoundingClientRect();
      return Math.abs((left + right) / 2 - clientX);
    };
    const [nearest] = [...columns.querySelectorAll("a")].sort((a, b) => distance(a) - distance(b));
    markCurrent(charts, nearest);
    fill(readout, nearest?.title, " ", h("a.link", { href: nearest?.href }, strings.stats.showSessions));
    charts.after(readout);
  };
  charts.addEventListener("pointerdown", pick);
  charts.addEventListener("pointermove", pick);
  charts.addEventListener("click", (event) => {
    if (isTouching) return event.preventDefault();
    readout.remove();
    markCurrent(charts, undefined);
  });
}

export interface Bar {
  label: string;
  value: number;
  /** The figure is the value in words, and the aside is a lesser figure beside it. */
  figure: string;
  aside: string;
  /** The query lists what the bar counts. */
  query: ListQuery;
  hue?: string;
}

/** `bars` are longest first. */
export function barChart(title: string, bars: Bar[], footnote?: string): Branch {
  const rows = bars.map(({ label, query, hue, value, figure, aside }) =>
    h(
      "a.bar-row",
      { href: listLink(query) },
      h("b", {}, label),
      h("span", {}, figure),
      h("small", {}, aside),
      h("div.track", {}, h("i", { "data-hue": hue, style: `width: ${percent(value, bars[0]?.value || 1)}` })),
    ),
  );
  return h("section.card", { "data-key": title }, h("h2", {}, title), rows, footnote && h("p.meta", {}, footnote));
}
