import type { Activity } from "../protocol";
import { h } from "../view/tree";
import { changeQuery, currentQuery } from "./address";
import { ask } from "./api";
import { box, fill, render } from "./dom";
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
let known: Activity | undefined;

function menu(label: string, onChoice: (value: string | undefined) => void): HTMLSelectElement {
  const select = render<HTMLSelectElement>(h("select", { "aria-label": label }));
  select.addEventListener("change", () => onChoice(select.value === ANY ? undefined : select.value));
  return select;
}

function offer(select: HTMLSelectElement, anyLabel: string, choices: Choice[], chosen = ANY): void {
  const all: Choice[] = [[ANY, anyLabel], ...choices];
  if (!all.some(([value]) => value === chosen)) all.push([chosen, chosen]);
  fill(select, ...all.map(([value, label]) => h("option", { value }, label)));
  select.value = chosen;
  select.toggleAttribute("data-set", chosen !== ANY);
}

function dayField(edge: "since" | "until"): HTMLInputElement {
  const input = render<HTMLInputElement>(h("input", { type: "date", "aria-label": text[edge] }));
  input.addEventListener("change", () => {
    // A year that is half typed is a valid date too.
    if (!input.value.startsWith("0")) changeQuery({ [edge]: input.value || undefined }, { replace: true });
  });
  return input;
}

export class FilterBar {
  private readonly project = menu(text.project, (project) => changeQuery({ project }));
  private readonly tool = menu(text.tool, (tool) => changeQuery({ tool }));
  private readonly period = menu(text.date, (period) => {
    this.wantsRange = period === RANGE;
    changeQuery({ since: this.wantsRange ? undefined : period, until: undefined });
  });
  private readonly only = menu(text.only.label, (only) => changeQuery({ only }));
  private readonly days = { since: dayField("since"), until: dayField("until") };
  private readonly range = box("div.range", this.days.since, this.days.until);
  private wantsRange = false;
  readonly element = box("div.filters", this.project, this.tool, this.period, this.only, this.range);

  /** With `searches`, it also offers ways to narrow a search while there is one. */
  constructor(private readonly options: { searches?: boolean } = {}) {}

  /** Asks what there is to choose from. A failure is left to the page's own request to report. */
  async loadChoices(): Promise<void> {
    known = await ask("activity", {}).catch(() => known);
    this.update();
  }

  update(): void {
    const { project, tool, since, until, q, only } = currentQuery();
    const projects = known?.projects.map(({ root, label }): Choice => [root, label || text.noProject]);
    offer(this.project, text.allProjects, projects ?? [], project);
    offer(this.tool, text.allTools, known?.tools.map((one): Choice => [one.tool.name, one.tool.label]) ?? [], tool);
    const isRange = this.wantsRange || until !== undefined || since?.includes("-");
    offer(this.period, text.anyTime, [...PERIODS, [RANGE, text.range]], isRange ? RANGE : since);
    offer(this.only, text.only.any, NARROWER, only);
    this.only.hidden = !this.options.searches || !(q || only);
    this.range.hidden = !isRange;
    for (const [input, day = ""] of [[this.days.since, since] as const, [this.days.until, until] as const]) {
      if (input !== document.activeElement) input.value = day;
    }
  }
}
