import { sameDirectoryAs } from "../../catalog/sessions";
import { tildePath } from "../../platform/host";
import { oneLine } from "../../session/text";
import { toolColor } from "../display/colors";
import { clip, clipStart, padEnd } from "../display/columns";
import { correctionsText, matchedText } from "../display/hits";
import { type Action, dispatch, hintLine, MOVEMENT, type Scrollable } from "./keys";
import { clamp, fill, inverse, spread, wrap } from "./layout";
import type { Picker } from "./picker";
import { TextField } from "./prompts";
import { RailView } from "./rail-view";
import { previewLines, type RowStyle, rowLines } from "./row-text";
import type { View } from "./screen";
import type { SessionList } from "./session-list";
import { TranscriptView } from "./transcript-view";

// biome-ignore format: a line for each key
export const LIST_ACTIONS: Action<ListView>[] = [
  { keys: ["enter"], help: "resume", hint: "resume", run: ({ picker }) => picker.resume() },
  { keys: ["space", "ctrl+t", "right"], help: "read", hint: "read", run: (view) => view.read() },
  { keys: ["/"], help: "filter", hint: "filter", run: (view) => view.focusFilter(true) },
  { keys: ["ctrl+f"], help: "leaveFilter", hint: "toList", when: (view) => view.typing, run: (view) => view.focusFilter(false) },
  { keys: ["escape"], help: "clear", hint: "clear", when: (view) => view.filtering, run: (view) => view.clearFilter() },
  { keys: ["w"], help: "rail", hint: "rail", hintWhen: ({ picker }) => picker.hasWorktrees, run: ({ picker }) => picker.screen.push(new RailView(picker)) },
  { keys: ["h"], help: "handoff", hint: "handoff", run: ({ picker }) => picker.handOff() },
  { keys: ["n"], help: "writeUp", run: ({ picker }) => picker.runOnRow((row) => ["note", row]) },
  { keys: ["s"], help: "writeUp", run: ({ picker }) => picker.runOnRow((row) => ["summarize", row]) },
  { keys: ["r"], help: "rename", hint: "rename", run: ({ picker }) => picker.rename() },
  { keys: ["d", "ctrl+d"], help: "delete", hint: "delete", run: ({ picker }) => picker.runOnRow((row) => ["delete", row]) },
  { keys: ["o", "ctrl+o"], help: "companion", run: ({ picker }) => picker.runOnRow((row) => ["resume", row, "--companion"]) },
  { keys: ["tab"], help: "tool", hint: "tool", run: ({ list }) => list.cycleTool(1) },
  { keys: ["shift+tab"], help: "tool", run: ({ list }) => list.cycleTool(-1) },
  { keys: ["."], help: "here", hint: "here", run: ({ list }) => list.toggleDirectory() },
  { keys: ["a"], help: "hidden", run: ({ list }) => list.toggleHidden() },
  { keys: ["ctrl+r"], help: "refresh", run: ({ list }) => list.refresh() },
  { keys: ["q", "escape"], help: "quit", hint: "quit", when: (view) => !view.typing, run: ({ picker }) => picker.quit() },
  { keys: ["?", "f1"], help: "help", hint: "help", run: ({ picker }) => picker.showKeys() },
];

const ACTIONS = [...LIST_ACTIONS, ...MOVEMENT];
/** The header is the tools, the filter and a rule. */
const HEADER_LINES = 3;

function previewHeight(height: number): number {
  if (height < 16) return 0;
  return height < 28 ? 5 : height < 40 ? 6 : 8;
}

export class ListView implements View, Scrollable {
  page = 1;
  private top = 0;
  private readonly field = new TextField({ prompt: "" });
  private readonly isHere: (directory: string) => boolean;

  constructor(
    readonly picker: Picker,
    readonly list: SessionList,
  ) {
    this.field.setValue(list.text);
    this.isHere = sameDirectoryAs(picker.host.cwd);
  }

  get typing(): boolean {
    return this.field.focused;
  }

  get filtering(): boolean {
    return this.typing || this.list.text !== "";
  }

  read(): void {
    const { selected, text } = this.list;
    if (!selected) return;
    const { session, hit } = selected;
    const sought = text ? { text: hit ? matchedText(text, hit) : text, match: hit?.match ?? "words" } : undefined;
    this.picker.screen.push(new TranscriptView(this.picker, session, sought, hit?.place));
  }

  focusFilter(focused: boolean): void {
    this.field.focused = focused;
    if (focused) this.list.prepareSearch();
  }

  clearFilter(): void {
    this.field.setValue("");
    this.field.focused = false;
    this.list.setText("");
  }

  step(direction: 1 | -1): void {
    const { index, rows } = this.list;
    this.list.select((index + direction + rows.length) % Math.max(1, rows.length));
  }

  scroll(lines: number): void {
    this.list.select(this.list.index + lines);
  }

  click(line: number): void {
    const at = line - HEADER_LINES;
    if (at >= 0 && at < this.page && this.list.rows[this.top + at]) this.list.select(this.top + at);
  }

  input(data: string): void {
    this.picker.notice = undefined;
    if (dispatch<ListView>(ACTIONS, this, data, this.typing) || !this.typing) return;
    const before = this.field.getValue();
    this.field.handleInput(data);
    if (this.field.getValue() !== before) this.list.setText(this.field.getValue());
  }

  render(width: number, height: number): string[] {
    const { host, theme, notice } = this.picker;
    const { rows, index, selected, words, tools, lister, searcher } = this.list;
    const style: RowStyle = { host, theme, width, words, isHere: this.isHere };
    const lines = previewHeight(height);
    const preview = lines
      ? [theme.rule(width), ...fill(selected ? previewLines(selected, lines, style) : [], lines)]
      : [];
    const trouble = notice ?? lister.failure ?? searcher.failure ?? this.unreadable();
    const said = [trouble, correctionsText(this.list.corrections, theme.words)].filter(Boolean).join(" ");
    const warning = said ? wrap(` ${theme.colors.yellow(oneLine(said, 400))}`, width) : [];
    const footer = [
      ...preview,
      theme.rule(width),
      ...warning,
      hintLine<ListView>(ACTIONS, this, theme, width, this.typing),
    ];

    this.page = Math.max(1, height - HEADER_LINES - footer.length);
    const top = clamp(clamp(this.top, index - this.page + 1, index), 0, rows.length - this.page);
    this.top = top;
    const page = { rows: rows.slice(top, top + this.page), top, selected: index, total: rows.length };
    const body = selected ? rowLines({ ...page, tools: [...tools.keys()] }, style) : ["", `   ${this.emptiness()}`];
    return [this.tabs(width), this.filterLine(width), theme.rule(width), ...fill(body, this.page), ...footer];
  }

  private unreadable(): string | undefined {
    const count = Math.max(...Object.values(this.list.unreadable));
    const { words, strings } = this.picker.theme;
    return count > 0 ? words.count(strings.list.unreadable, count) : undefined;
  }

  private emptiness(): string {
    const { loaded, searcher, text, narrowed } = this.list;
    if (!loaded || (text && searcher.busy)) return "";
    const { colors, words, strings } = this.picker.theme;
    return colors.dim(narrowed ? words.strings.listing.noMatch : strings.list.noSessions);
  }

  private tabs(width: number): string {
    const { host, theme } = this.picker;
    const { colors, glyphs, words, strings } = theme;
    const { tools, tool, directory, hidden } = this.list;
    const place = directory && clipStart(oneLine(tildePath(host, directory), 1000), width >> 2);
    const scope = [
      place && words.fill(strings.list.inDirectory, { directory: place }),
      hidden && strings.list.hiddenShown,
    ].filter(Boolean);
    const right = scope.length > 0 ? colors.yellow(scope.join(glyphs.separator)) : "";
    const total = tools.values().reduce((sum, count) => sum + count, 0);
    const tabs = [[undefined, total] as const, ...tools].map(([name, count]) => {
      const label = ` ${name ?? strings.list.allTools} ${words.number(count)} `;
      return name === tool ? colors.bold(inverse(label)) : name ? toolColor(colors, name)(label) : label;
    });
    // With more tools than fit, the row slides to keep the chosen one in sight.
    const chosen = [undefined, ...tools.keys()].indexOf(tool);
    const room = width - Bun.stringWidth(right) - 5;
    let first = 0;
    while (first < chosen && Bun.stringWidth(tabs.slice(first, chosen + 1).join("")) > room) first++;
    return spread(` ${tabs.slice(first).join("")}`, right, width - 1);
  }

  private status(): string {
    const { lister, searcher, loaded, rows, text, limited } = this.list;
    const { words, strings } = this.picker.theme;
    const { list } = strings;
    const share = ({ percent }: { percent: number }): string => words.percent(percent / 100);
    if (searcher.delay === "waiting") return list.waitingForIndex;
    if (searcher.delay) return words.fill(list.indexing, { share: share(searcher.delay) });
    if (!loaded && lister.busy)
      return typeof lister.delay === "object"
        ? `${words.strings.listing.reading} ${share(lister.delay)}`
        : list.loading;
    if (!text) return words.counted("sessions", rows.length);
    if (limited) return words.fill(list.matchesSoFar, { count: rows.length });
    return searcher.busy ? list.searching : words.counted("matches", rows.length);
  }

  private filterLine(width: number): string {
    const { colors, strings } = this.picker.theme;
    const status = clip(this.status(), width >> 1);
    const room = Math.max(1, width - Bun.stringWidth(status) - 7);
    const idle = padEnd(clip(this.list.text || colors.dim(strings.list.filterIdle), room), room);
    const slash = (this.filtering ? colors.cyan : colors.dim)("/");
    return `  ${slash} ${this.typing ? this.field.render(room)[0] : idle}  ${colors.dim(status)}`;
  }
}
