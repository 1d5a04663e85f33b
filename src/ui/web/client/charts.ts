import type { Tool } from "../protocol";
import { toolBadge } from "../view/transcript";
import { type Branch, h } from "../view/tree";
import { currentFilters, listLink } from "./address";
import { strings, words } from "./page";

const MIN_DAYS = 30;
const MAX_DAYS = 90;
const AXIS_LABELS = 5;

/** Days are counted at noon, which no change of the clocks moves to another date. */
function noonOf(day: string): number {
  return new Date(`${day}T12:00`).getTime();
}

function percent(part: number, whole: number): string {
  return `${((100 * part) / whole).toFixed(2)}%`;
}

export interface Column {
  day: string;
  value: number;
  /** The label is the value in words. */
  label: string;
  /** `tools` holds each tool's share of the value, by name. */
  tools: Record<string, number>;
}

/**
 * Gives a column for each day up to the newest of `days`, which is first, stacked by tool. Each leads to that day's
 * sessions.
 */
export function dayChart(title: string, days: Column[], tools: { tool: Tool }[]): Branch {
  const newest = noonOf(days[0]?.day ?? "");
  const daysBack = (day: string): number => Math.round((newest - noonOf(day)) / 86400e3);
  const count = Math.min(MAX_DAYS, Math.max(MIN_DAYS, daysBack(days.at(-1)?.day ?? "") + 1));
  const timeOf = (column: number): number => newest - (count - 1 - column) * 86400e3;
  const shown = days.filter(({ day }) => daysBack(day) < count).reverse();
  // An even top gives the middle line a whole number.
  const top = Math.ceil(Math.max(1, ...shown.map(({ value }) => value)) / 2) * 2;

  const columns = shown.map(({ day, value, label: amount, tools: byTool }) => {
    const values = { day: words.date(noonOf(day), "date"), amount };
    const label = words.fill(strings.stats.dayBar, values);
    const href = listLink({ ...currentFilters(), since: day, until: day });
    const style = `grid-column: ${count - daysBack(day)}; height: ${percent(value, top)}`;
    const parts = tools
      .filter(({ tool }) => byTool[tool.name])
      .map(({ tool }) => h("i", { "data-hue": tool.hue, style: `flex: ${byTool[tool.name]}` }));
    return h("a", { href, title: label, "aria-label": label, style }, parts);
  });
  const dates = Array.from({ length: AXIS_LABELS }, (_, at) =>
    h("span", {}, words.date(timeOf(Math.round((at * (count - 1)) / (AXIS_LABELS - 1))), "monthDay")),
  );
  return h(
    "section.card.wide",
    {},
    h("h2", {}, title, h("small", {}, words.dateRange(timeOf(0), newest))),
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

export interface Bar {
  label: string;
  value: number;
  /** The figure is the value in words, and the aside is a lesser figure beside it. */
  figure: string;
  aside: string;
  href?: string;
  hue?: number;
}

/** `bars` are longest first. */
export function barChart(title: string, bars: Bar[], footnote?: string): Branch {
  const rows = bars.map(({ label, href, hue, value, figure, aside }) =>
    h(
      href ? "a.bar-row" : "div.bar-row",
      { href },
      h("b", { title: label }, label),
      h("span", {}, figure),
      h("small", {}, aside),
      h("div.track", {}, h("i", { "data-hue": hue, style: `width: ${percent(value, bars[0]?.value || 1)}` })),
    ),
  );
  return h("section.card", {}, h("h2", {}, title), rows, footnote && h("p.meta", {}, footnote));
}
