import { costNotes, costText } from "../../display/cost";
import type { Activity, Api, Count, Spending, TokenCount, Tool } from "../protocol";
import { type Branch, h } from "../view/tree";
import { currentFilters, type ListQuery, withMoments } from "./address";
import { ask, LatestWork, whenSlow } from "./api";
import { type Bar, barChart, dayChart, readColumnsByTouch } from "./charts";
import { box, notice, redraw, render } from "./dom";
import { FilterBar } from "./filter-bar";
import type { Page } from "./page";
import { strings, words } from "./page";
import { savedPlaces } from "./places";

const TOP_PROJECTS = 10;
const text = strings.stats;

type Figures = Pick<Bar, "value" | "figure" | "aside">;

function total(label: string, value: string): Branch {
  return h("div.card", {}, h("dt", {}, label), h("dd", {}, value));
}

/** A `Measure` is what some charts count: how a row's amount is worded, and the query that lists all that is counted. */
interface Measure<Row> {
  figures(row: Row): Figures;
  query: ListQuery;
}

function toolChart<Row>(title: string, tools: (Row & { tool: Tool })[], { figures, query }: Measure<Row>): Branch {
  return barChart(
    title,
    tools.map((row) => ({ ...figures(row), ...row.tool, query: { ...query, tool: row.tool.name } })),
  );
}

function projectChart<Row>(
  title: string,
  projects: (Row & { root: string; label: string })[],
  { figures, query }: Measure<Row>,
): Branch {
  const bars = projects.slice(0, TOP_PROJECTS).map((row) => ({
    ...figures(row),
    label: row.label || strings.filters.noProject,
    query: { ...query, project: row.root },
  }));
  const others = projects.length - bars.length;
  return barChart(title, bars, others > 0 ? words.count(text.moreProjects, others) : undefined);
}

function sessionFigures({ sessions, turns }: Count): Figures {
  return { value: sessions, figure: words.counted("sessions", sessions), aside: words.counted("turns", turns) };
}

function costOf(tokens: TokenCount): string {
  return costText(tokens, (amount) => words.dollars(amount));
}

function tokenFigures(tokens: TokenCount): Figures {
  return { value: tokens.total, figure: words.compact(tokens.total), aside: costOf(tokens) };
}

/** Adds up each figure of some rows. One that no row has stays null. */
function together<Row extends object>(rows: Row[]): Row {
  const sums: Record<string, unknown> = { ...rows[0] };
  for (const [name, value] of rows.slice(1).flatMap(Object.entries))
    if (typeof value === "number") sums[name] = Number(sums[name] ?? 0) + value;
  return sums as Row;
}

function tokensText(tokens: TokenCount): string {
  const { figure, aside } = tokenFigures(tokens);
  return aside ? `${figure} · ${aside}` : figure;
}

function activityCards({ sessions, turns, tools, projects, days }: Activity): Branch[] {
  if (sessions === 0) return [];
  const query = { ...currentFilters(), counted: "sessions" };
  const measure = { figures: sessionFigures, query };
  return [
    h(
      "dl.totals.wide",
      {},
      total(text.sessions, words.number(sessions)),
      total(text.turns, words.number(turns)),
      total(text.projects, words.number(projects.length)),
      total(text.activeDays, words.number(days.length)),
    ),
    dayChart({ title: text.byDay, days, tools, query, describe: (own) => sessionFigures(together(own)).figure }),
    toolChart(text.byTool, tools, measure),
    projectChart(text.byProject, projects, measure),
  ];
}

function tokenCards(tokens: Spending): Branch[] {
  const { tools, models, projects, days } = tokens;
  const [cost, notes] = [costOf(tokens), costNotes(tokens, words)];
  if (days.length === 0) return [];
  const query = { ...currentFilters(), counted: "tokens" };
  const measure = { figures: tokenFigures, query };
  const kinds = ["input", "output", "cacheRead", "cacheWrite"] as const;
  return [
    h(
      "dl.totals.tokens.wide",
      {},
      total(text.tokens, words.compact(tokens.total)),
      ...kinds.map((kind) => total(text[kind], words.compact(tokens[kind]))),
      cost && total(words.strings.transcript.facts.cost, cost),
    ),
    ...(notes.length > 0 ? [h("p.meta.wide", {}, notes.join(" · "))] : []),
    dayChart({ title: text.tokensByDay, days, tools, query, describe: (own) => tokensText(together(own)) }),
    h(
      "div.stack",
      {},
      toolChart(text.tokensByTool, tools, measure),
      barChart(
        text.tokensByModel,
        models.map((row) => ({ ...tokenFigures(row), label: row.model || "?", query: { ...query, model: row.model } })),
      ),
    ),
    projectChart(text.tokensByProject, projects, measure),
  ];
}

function statsView(stats: Api["stats"]["reply"]): Branch[] {
  const cards = [...activityCards(stats), ...tokenCards(stats.tokens)];
  return cards.length > 0 ? cards : [notice(strings.list.noMatch)];
}

export function statsPage(): Page {
  const filters = new FilterBar();
  const cards = box("div.cards");
  const element = box("div.stats", box("header", render(h("h1", {}, strings.pages.stats)), filters.element), cards);
  element.tabIndex = -1;
  const loading = new LatestWork((message) => redraw(cards, notice(message)));
  /** The page is scrolled to here once its charts have come. */
  let pendingTop: number | undefined;
  async function load(signal: AbortSignal): Promise<void> {
    const zone = new Intl.DateTimeFormat().resolvedOptions().timeZone;
    redraw(cards, statsView(await ask("stats", { ...withMoments(currentFilters()), zone }, signal)));
    if (pendingTop !== undefined) element.scrollTop = pendingTop;
    pendingTop = undefined;
  }
  readColumnsByTouch(cards);
  filters.loadChoices();
  return {
    element,
    shortcuts: [],
    update() {
      filters.update();
      pendingTop = savedPlaces().stats;
      element.querySelector(".readout")?.remove();
      loading.run((signal) =>
        whenSlow(load(signal), () => signal.aborted || redraw(cards, notice(strings.app.loading))),
      );
    },
    refresh: () => Promise.all([filters.loadChoices(), loading.runAfter(load)]),
    focus: () => element.focus(),
    places: () => ({ stats: pendingTop ?? element.scrollTop }),
    close: () => loading.cancel(),
  };
}
