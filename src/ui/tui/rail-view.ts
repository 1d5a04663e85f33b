import type { Step } from "../../features/worktrees/obstacle";
import type { RailRow } from "../../features/worktrees/rail";
import { oneLine } from "../../session/text";
import { paint } from "../display/marks";
import { type Action, dispatch, hintLine, MOVEMENT, type Scrollable } from "./keys";
import { clamp, fill, spread, wrap } from "./layout";
import type { Picker } from "./picker";
import { detailLines, type RailLine, railTable } from "./rail-text";
import type { View } from "./screen";

const hasRow = (view: RailView): boolean => view.selected !== undefined;

/** The bottom line offers only what would not be refused. Any other key still runs its command, which says why not. */
function offers(...steps: Step[]): (view: RailView) => boolean {
  return ({ selected }) => steps.some((step) => selected?.steps.includes(step));
}

/** Gives a command's arguments, with --commit where that is the step that the row offers. */
function committing(step: Step, ...command: string[]): (row: RailRow) => string[] {
  return ({ steps, reference }) => [...command, ...(steps.includes(step) ? ["--commit"] : []), reference];
}

// biome-ignore format: a line for each key
export const RAIL_ACTIONS: Action<RailView>[] = [
  { keys: ["enter"], help: "open", hint: "open", when: hasRow, hintWhen: offers("open"), run: (view) => view.run((row) => ["work", "open", row.reference]) },
  { keys: ["l"], help: "land", hint: "land", when: hasRow, hintWhen: offers("land", "commit"), run: (view) => view.run(committing("commit", "land"), { reports: true }) },
  { keys: ["u"], help: "update", hint: "update", when: hasRow, hintWhen: offers("update", "commitAndUpdate"), run: (view) => view.run(committing("commitAndUpdate", "work", "update"), { reports: true }) },
  { keys: ["d"], help: "diff", hint: "diff", when: hasRow, hintWhen: offers("diff"), run: (view) => view.run((row) => ["work", "diff", row.reference], { reports: true }) },
  { keys: ["c"], help: "check", hint: "check", when: hasRow, hintWhen: offers("check"), run: (view) => view.run((row) => ["check", row.reference], { reports: true }) },
  { keys: ["L"], help: "landAll", hint: "landAll", when: hasRow, hintWhen: (view) => view.projectCanLand, run: (view) => view.run((row) => ["land", "all", `--cwd=${row.root}`], { reports: true }) },
  { keys: ["ctrl+r"], help: "refresh", run: (view) => view.refresh() },
  { keys: ["escape", "w", "left"], help: "back", hint: "back", run: (view) => view.close() },
  { keys: ["q"], help: "quit", hint: "quit", run: ({ picker }) => picker.quit() },
  { keys: ["?", "f1"], help: "help", hint: "help", run: ({ picker }) => picker.showKeys("rail") },
];

const ACTIONS = [...RAIL_ACTIONS, ...MOVEMENT];
/** The header is the title, a rule and the columns' names. */
const HEADER_LINES = 3;

function detailHeight(height: number): number {
  if (height < 16) return 0;
  return height < 30 ? 6 : 9;
}

/** This view shows every project's worktrees, and keeps them current for as long as it is open. */
export class RailView implements View, Scrollable {
  page = 1;
  /** There are no rows until the first reading. */
  private rows: RailRow[] | undefined;
  private failure: string | undefined;
  private index = 0;
  private top = 0;
  private shown: RailLine[] = [];

  constructor(readonly picker: Picker) {
    this.refresh();
  }

  get selected(): RailRow | undefined {
    return this.rows?.[this.index];
  }

  get projectCanLand(): boolean {
    return this.rows?.some(({ root, order }) => root === this.selected?.root && order !== null) ?? false;
  }

  refresh(): void {
    this.picker.railWatcher.start(undefined, ({ rows, failure }) => {
      const kept = rows.findIndex(({ path }) => path === this.selected?.path);
      [this.rows, this.failure] = [rows, failure];
      this.select(kept < 0 ? this.index : kept);
    });
  }

  close(): void {
    this.picker.railWatcher.cancel();
    this.picker.screen.pop();
  }

  /** The rail is still watched meanwhile, since a turn that no hook reports is seen in no other way. */
  run(command: (row: RailRow) => string[], { reports = false } = {}): void {
    const { selected } = this;
    if (selected) this.picker.runAside(command(selected), { reports, after: () => this.refresh() });
  }

  step(direction: 1 | -1): void {
    const count = this.rows?.length || 1;
    this.select((this.index + direction + count) % count);
  }

  scroll(lines: number): void {
    this.select(this.index + lines);
  }

  click(line: number): void {
    const at = this.rows?.findIndex(({ path }) => path === this.shown[line - HEADER_LINES]?.row?.path) ?? -1;
    if (at >= 0) this.select(at);
  }

  input(data: string): void {
    dispatch<RailView>(ACTIONS, this, data);
  }

  render(width: number, height: number): string[] {
    const { host, theme } = this.picker;
    const { rows = [], selected } = this;
    const details = selected ? detailLines(selected, theme, width, detailHeight(height)) : [];
    const footer = [
      ...(details.length > 0 ? [theme.rule(width), ...details] : []),
      theme.rule(width),
      hintLine<RailView>(ACTIONS, this, theme, width),
    ];
    this.page = Math.max(1, height - HEADER_LINES - footer.length);
    const { header, lines } = railTable(rows, selected, { host, theme, width });
    const at = lines.findIndex(({ row }) => row === selected);
    // The line above comes into sight too, which may be the project's heading.
    const highest = at - Math.min(1, this.page - 1);
    this.top = clamp(clamp(this.top, at - this.page + 1, highest), 0, lines.length - this.page);
    this.shown = lines.slice(this.top, this.top + this.page);
    const body = selected ? [header, ...this.shown.map(({ text }) => text)] : ["", ...this.emptiness(width)];
    return [this.title(width), theme.rule(width), ...fill(body, this.page + 1), ...footer];
  }

  private select(index: number): void {
    this.index = clamp(index, 0, (this.rows?.length ?? 0) - 1);
  }

  private title(width: number): string {
    const { colors, glyphs, words } = this.picker.theme;
    const counts = (["asking", "finished", "working"] as const).flatMap((state) => {
      const count = this.rows?.filter((row) => row.state === state).length;
      return count ? [paint(colors, state, `${words.strings.rail.states[state]} ${words.number(count)}`)] : [];
    });
    return spread(` ${colors.bold(words.strings.page.pages.rail)}`, counts.join(glyphs.separator), width - 1);
  }

  private emptiness(width: number): string[] {
    const { colors, words, strings } = this.picker.theme;
    const failure = this.failure ?? this.picker.railWatcher.failure;
    if (failure) return wrap(`   ${colors.yellow(oneLine(failure, 1000))}`, width);
    if (!this.rows) return [`   ${colors.dim(strings.list.loading)}`];
    const { empty, emptyHint } = words.strings.rail;
    return [`   ${empty}`, ...wrap(`   ${colors.dim(emptyHint)}`, width)];
  }
}
