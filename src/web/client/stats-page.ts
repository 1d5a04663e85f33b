import type { Activity } from "../protocol";
import { type Branch, h } from "../view/tree";
import { currentFilters, listLink } from "./address";
import { ask, Latest, whileWaiting } from "./api";
import { barChart, dayChart } from "./charts";
import { box, fill, notice, render } from "./dom";
import { FilterBar } from "./filter-bar";
import type { Page } from "./page";
import { strings, words } from "./words";

const TOP_PROJECTS = 10;
const text = strings.stats;

function statsView(activity: Activity): Branch[] {
  const { sessions, turns, tools, projects, days } = activity;
  if (sessions === 0) return [notice(strings.list.noMatch)];
  const filters = currentFilters();
  const total = (label: string, value: number): Branch =>
    h("div.card", {}, h("dt", {}, label), h("dd", {}, words.number(value)));
  const toolBars = tools.map(({ tool, ...count }) => ({
    ...count,
    ...tool,
    href: listLink({ ...filters, tool: tool.name }),
  }));
  const projectBars = projects.slice(0, TOP_PROJECTS).map(({ root, label, ...count }) => ({
    ...count,
    label: label || strings.filters.noProject,
    href: listLink({ ...filters, project: root }),
  }));
  const others = projects.length - projectBars.length;
  return [
    h(
      "dl.totals.wide",
      {},
      total(text.sessions, sessions),
      total(text.turns, turns),
      total(text.projects, projects.length),
      total(text.activeDays, days.length),
    ),
    dayChart(activity),
    barChart(text.byTool, toolBars),
    barChart(text.byProject, projectBars, others > 0 ? words.count(text.moreProjects, others) : undefined),
  ];
}

export function statsPage(): Page {
  const filters = new FilterBar();
  const cards = box("div.cards");
  const loading = new Latest((message) => fill(cards, notice(message)));
  filters.loadChoices();
  return {
    element: box("div.stats", box("header", render(h("h1", {}, strings.pages.stats)), filters.element), cards),
    shortcuts: [],
    update() {
      filters.update();
      loading.run(async (signal) => {
        const reply = ask("activity", currentFilters(), signal);
        fill(cards, statsView(await whileWaiting(reply, (status) => fill(cards, notice(status)))));
      });
    },
  };
}
