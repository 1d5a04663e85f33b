import { formatDay } from "../../../platform/format";
import { readTime } from "../../../platform/typed-time";
import type { Choices } from "../protocol";
import { h } from "../view/tree";
import { changeQuery, currentQuery } from "./address";
import { ask } from "./api";
import { box, redraw, render } from "./dom";
import { strings, words } from "./page";

type Choice = [value: string, label: string];

/** These two stand for menu choices that are not values of a filter. No path, tool or time is written like them. */
const ANY = "*";
const RANGE = "..";

const text = strings.filters;
const PERIODS: Choice[] = [
  ["today", text.today],
  ...[7, 30, 90].map((days): Choice => [`${days}d`, words.count(text.lastDays, days)]),
];

const NARROWER = (["exact", "prompts", "replies", "tools"] as const).map((name): Choice => [name, text.only[name]]);

/** `known` holds the projects and tools that there are, as last heard. */
let known: Choices | undefined;

function menu(label: string, onChoice: (value: string | undefined) => void): HTMLSelectElement {
  const select = render<HTMLSelectElement>(h("select", { "aria-label": label }));
  select.addEventListener("change", () => onChoice(select.value === ANY ? undefined : select.value));
  return select;
}

function offer(select: HTMLSelectElement, anyLabel: string, choices: Choice[], chosen = ANY): void {
  const all: Choice[] = [[ANY, anyLabel], ...choices];
  if (!all.some(([value]) => value === chosen)) all.push([chosen, chosen]);
  redraw(select, ...all.map(([value, label]) => h("option", { value, "data-key": value }, label)));
  if (select.value !== chosen) select.value = chosen;
  select.toggleAttribute("data-set", chosen !== ANY);
}

function dayField(edge: "since" | "until"): HTMLInputElement {
  const input = render<HTMLInputElement>(h("input", { type: "date", "aria-label": text[edge] }));
  input.addEventListener("change", () => {
    // A year that is half typed is a valid date too.
    if (!input.value.startsWith("0")) changeQuery({ [edge]: input.value }, { replace: true });
  });
  return input;
}

export class FilterBar {
  private readonly project = menu(text.project, (project) => changeQuery({ project }));
  private readonly tool = menu(text.tool, (tool) => changeQuery({ tool }));
  private readonly period = menu(text.date, (period) =>
    // A range whose days are not yet chosen is in the address as an empty end.
    changeQuery(period === RANGE ? { since: undefined, until: "" } : { since: period, until: undefined }),
  );
  private readonly only = menu(text.only.label, (only) => changeQuery({ only }));
  private readonly days = { since: dayField("since"), until: dayField("until") };
  private readonly range = box("div.range", this.days.since, this.days.until);
  private readonly counted = render(h("button.plain.counted", { type: "button", title: strings.app.close }));
  readonly element = box("div.filters", this.project, this.tool, this.period, this.only, this.range, this.counted);

  /** With `searches`, it also offers ways to narrow a search while there is one. */
  constructor(private readonly options: { searches?: boolean } = {}) {
    this.counted.addEventListener("click", () => changeQuery({ counted: undefined, model: undefined }));
  }

  /** Asks what there is to choose from. A failure is left to the page's own request to report. */
  async loadChoices(): Promise<void> {
    known = await ask("choices", {}).catch(() => known);
    this.update();
  }

  update(): void {
    const { project, tool, since, until, q, only, counted, model } = currentQuery();
    const projects = known?.projects.map(({ root, label }): Choice => [root, label || text.noProject]);
    offer(this.project, text.allProjects, projects ?? [], project);
    offer(this.tool, text.allTools, known?.tools.map((one): Choice => [one.name, one.label]) ?? [], tool);
    const isRange = until !== undefined || since?.includes("-");
    offer(this.period, text.anyTime, [...PERIODS, [RANGE, text.range]], isRange ? RANGE : since);
    offer(this.only, text.only.any, NARROWER, only);
    this.only.hidden = !this.options.searches || !(q || only);
    this.range.hidden = !isRange;
    for (const [edge, typed = ""] of [["since", since] as const, ["until", until] as const]) {
      const [input, time] = [this.days[edge], readTime(typed, edge)];
      if (input !== document.activeElement) input.value = time !== undefined && time >= 0 ? formatDay(time) : "";
    }
    this.counted.hidden = !this.options.searches || !counted;
    const what = counted === "tokens" ? text.countedTokens : text.countedSessions;
    redraw(this.counted, h("span", {}, what, model && ` · ${model}`), h("span", { "aria-hidden": "true" }, "×"));
  }
}
