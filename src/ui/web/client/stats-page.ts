import type { Activity, Api, Count, Spending, TokenCount, Tool } from "../protocol";
import { type Branch, h } from "../view/tree";
import { currentFilters, listLink } from "./address";
import { ask, LatestWork, whileWaiting } from "./api";
import { type Bar, barChart, type Column, dayChart } from "./charts";
import { box, fill, notice, render } from "./dom";
import { FilterBar } from "./filter-bar";
import type { Page } from "./page";
import { strings, words } from "./page";

const TOP_PROJECTS = 10;
const text = strings.stats;

type Figures = Pick<Bar, "value" | "figure" | "aside">;

function total(label: string, value: string): Branch {
  return h("div.card", {}, h("dt", {}, label), h("dd", {}, value));
}

function toolChart<Row extends { tool: Tool }>(title: string, tools: Row[], figures: (row: Row) => Figures): Branch {
  const href = ({ tool }: Row): string => listLink({ ...currentFilters(), tool: tool.name });
  return barChart(
    title,
    tools.map((row) => ({ ...figures(row), ...row.tool, href: href(row) })),
  );
}

function projectChart<Row extends { root: string; label: string }>(
  title: string,
  projects: Row[],
  figures: (row: Row) => Figures,
): Branch {
  const bars = projects.slice(0, TOP_PROJECTS).map((row) => ({
    ...figures(row),
    label: row.label || strings.filters.noProject,
    href: listLink({ ...currentFilters(), project: row.root }),
  }));
  const others = projects.length - bars.length;
  return barChart(title, bars, others > 0 ? words.count(text.moreProjects, others) : undefined);
}

function sessionFigures({ sessions, turns }: Count): Figures {
  return { value: sessions, figure: words.counted("sessions", sessions), aside: words.counted("turns", turns) };
}

function tokenFigures({ total, cost }: TokenCount): Figures {
  return { value: total, figure: words.compact(total), aside: cost === null ? "" : words.dollars(cost) };
}

function columns<Row extends Pick<Column, "day" | "tools">>(days: Row[], figures: (row: Row) => Figures): Column[] {
  return days.map((row) => {
    const { value, figure, aside } = figures(row);
    return { day: row.day, tools: row.tools, value, label: aside ? `${figure} · ${aside}` : figure };
  });
}

function activityCards({ sessions, turns, tools, projects, days }: Activity): Branch[] {
  if (sessions === 0) return [];
  return [
    h(
      "dl.totals.wide",
      {},
      total(text.sessions, words.number(sessions)),
      total(text.turns, words.number(turns)),
      total(text.projects, words.number(projects.length)),
      total(text.activeDays, words.number(days.length)),
    ),
    dayChart(
      text.byDay,
      columns(days, (day) => ({ ...sessionFigures(day), aside: "" })),
      tools,
    ),
    toolChart(text.byTool, tools, sessionFigures),
    projectChart(text.byProject, projects, sessionFigures),
  ];
}

function tokenCards(tokens: Spending): Branch[] {
  const { tools, models, projects, days, cost } = tokens;
  if (days.length === 0) return [];
  const kinds = ["input", "output", "cacheRead", "cacheWrite"] as const;
  return [
    h(
      "dl.totals.tokens.wide",
      {},
      total(text.tokens, words.compact(tokens.total)),
      ...kinds.map((kind) => total(text[kind], words.compact(tokens[kind]))),
      ...(cost === null ? [] : [total(text.cost, words.dollars(cost))]),
    ),
    dayChart(text.tokensByDay, columns(days, tokenFigures), tools),
    h(
      "div.stack",
      {},
      toolChart(text.tokensByTool, tools, tokenFigures),
      barChart(
        text.tokensByModel,
        models.map((row) => ({ ...tokenFigures(row), label: row.model || "?" })),
      ),
    ),
    projectChart(text.tokensByProject, projects, tokenFigures),
  ];
}

function statsView(stats: Api["stats"]["reply"]): Branch[] {
  const cards = [...activityCards(stats), ...tokenCards(stats.tokens)];
  return cards.length > 0 ? cards : [notice(strings.list.noMatch)];
}

export function statsPage(): Page {
  const filters = new FilterBar();
  const cards = box("div.cards");
  const loading = new LatestWork((message) => fill(cards, notice(message)));
  filters.loadChoices();
  return {
    element: box("div.stats", box("header", render(h("h1", {}, strings.pages.stats)), filters.element), cards),
    shortcuts: [],
    update() {
      filters.update();
      loading.run(async (signal) => {
        const reply = ask("stats", currentFilters(), signal);
        fill(cards, statsView(await whileWaiting(reply, (status) => fill(cards, notice(status)))));
      });
    },
  };
}
