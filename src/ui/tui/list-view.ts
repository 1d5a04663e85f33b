import { CURSOR_MARKER } from "@earendil-works/pi-tui";
import { sameDirectoryAs } from "../../catalog/sessions";
import { oneLine } from "../../session/text";
import { clip, padEnd } from "../display/columns";
import { correctionsText } from "../display/hits";
import { type Action, dispatch, hintLine, MOVEMENT, type Scrollable, type Typing } from "./keys";
import { clamp, fill, fit, wrap } from "./layout";
import { statusText, tabsLine } from "./list-header";
import type { Picker } from "./picker";
import { CONVERSATION_LINES, Preview } from "./preview";
import { TextField } from "./prompts";
import { RailView } from "./rail-view";
import { firstTallRow, type RowStyle, rowLines, soughtIn } from "./row-text";
import type { View } from "./screen";
import type { SessionList } from "./session-list";
import { TranscriptView } from "./transcript-view";
import { Background } from "./work/background";

const isFolded = ({ list }: ListView): boolean => list.selected?.folded !== undefined;
const hasSeveral = ({ list }: ListView): boolean => list.chosen.size > 0;
const hasOne = (view: ListView): boolean => !hasSeveral(view) && !isFolded(view);

// biome-ignore format: a line for each key
export const SESSION_ACTIONS: Action<ListView>[] = [
  { keys: ["enter"], help: "resume", hint: "unfold", when: isFolded, run: ({ list }) => list.unfold() },
  { keys: ["enter"], help: "resume", hint: "resume", hintWhen: hasOne, run: ({ list, picker }) => list.whenAnswered(() => picker.resume()) },
  { keys: ["space", "ctrl+t", "right"], opening: ["space", "right"], help: "read", hint: "read", hintWhen: hasOne, run: (view) => view.list.whenAnswered(() => view.read()) },
  { keys: ["h", "alt+h"], help: "handoff", hint: "handoff", hintWhen: hasOne, run: ({ picker }) => picker.handOff() },
  { keys: ["r", "alt+r"], help: "rename", run: ({ picker }) => picker.rename() },
  { keys: ["o", "alt+o", "ctrl+o"], help: "companion", run: ({ picker }) => picker.runOnRow((row) => ["resume", row, "--companion"]) },
  { keys: ["x", "alt+x", "ctrl+x"], help: "choose", hint: "choose", run: ({ list }) => list.toggleChosen() },
  { keys: ["d", "alt+d", "ctrl+d"], help: "delete", hint: "delete", hintWhen: hasSeveral, run: ({ picker }) => picker.runOnTargets("delete") },
  { keys: ["i", "alt+i"], help: "hide", hint: "hide", hintWhen: hasSeveral, run: ({ picker }) => picker.toggleMark("hidden") },
  { keys: ["n", "alt+n"], help: "writeUp", hint: "note", hintWhen: hasSeveral, run: ({ picker }) => picker.runOnTargets("note") },
  { keys: ["s", "alt+s"], help: "writeUp", run: ({ picker }) => picker.runOnTargets("summarize") },
  { keys: ["p", "alt+p"], help: "pin", hint: "pin", hintWhen: (view) => hasSeveral(view) || !isFolded(view), run: ({ picker }) => picker.toggleMark("pinned") },
];

// biome-ignore format: a line for each key
export const LIST_ACTIONS: Action<ListView>[] = [
  { keys: ["/", "ctrl+f"], help: "leaveFilter", hint: "filter", when: (view) => view.typing === "no", run: (view) => view.type("begun") },
  { keys: ["/"], opening: ["/"], help: "leaveFilter", run: (view) => view.type("begun") },
  { keys: ["w", "alt+w"], help: "rail", hint: "rail", hintWhen: ({ picker }) => picker.hasWorktrees, run: ({ picker }) => picker.screen.push(new RailView(picker)) },
  { keys: ["ctrl+f"], help: "leaveFilter", hint: "toList", when: (view) => view.typing !== "no", run: (view) => view.type("no") },
  { keys: ["tab"], help: "tool", hint: "tool", hintWhen: ({ list }) => list.listing.tools.size > 1, run: ({ list }) => list.cycleTool(1) },
  { keys: ["shift+tab"], help: "tool", run: ({ list }) => list.cycleTool(-1) },
  { keys: [".", "alt+."], help: "here", run: ({ list }) => list.toggleDirectory() },
  { keys: ["a", "alt+a"], help: "hidden", run: ({ list }) => list.toggleHidden() },
  { keys: ["v", "alt+v"], help: "preview", run: (view) => view.togglePreview() },
  { keys: ["J", "alt+j", "shift+down"], help: "scrollPreview", hint: "scroll", hintWhen: ({ preview }) => preview.page > 0, run: (view) => view.scrollPreview(1) },
  { keys: ["K", "alt+k", "shift+up"], help: "scrollPreview", run: (view) => view.scrollPreview(-1) },
  { keys: ["ctrl+r"], help: "refresh", run: ({ list }) => list.refresh() },
  { keys: ["escape"], help: "clear", hint: "clear", when: (view) => view.canClear, run: (view) => view.clear() },
  { keys: ["q", "escape"], help: "clear", hint: "quit", hintWhen: (view) => view.typing === "no" || !view.canClear, run: ({ picker }) => picker.quit() },
  { keys: ["?", "f1", "alt+?"], opening: ["?"], help: "help", hint: "help", run: ({ picker }) => picker.showKeys() },
];

const ACTIONS = [...SESSION_ACTIONS, ...LIST_ACTIONS, ...MOVEMENT];
/** The bottom line offers the filter and the worktrees ahead of the rarer things to do with a session. */
const HINTS = ACTIONS.toSorted((a, b) => Number(isRare(a)) - Number(isRare(b)));
/** The header is the tools, the filter and a rule. */
const HEADER_LINES = 3;
/** From this width on the preview is beside the list, where it takes a share of the width and leaves the list enough. */
const BESIDE = { from: 120, share: 0.42, most: 100, leftForList: 76 };

function isRare({ hint }: Action<ListView>): boolean {
  return !["unfold", "resume", "read", "filter", "rail", "handoff"].includes(hint ?? "");
}

/** Under the list, the preview takes two fifths of the lines, and any that a short list leaves empty. */
function previewHeight(lines: number, taken: number): number {
  if (lines < 11) return 0;
  const spare = lines - 1 - Math.max(taken, 4);
  return Math.max(Math.floor(lines * 0.4) - 1, 5, spare >= CONVERSATION_LINES ? spare : 0);
}

export class ListView implements View, Scrollable {
  page = 1;
  typing: Typing;
  readonly preview: Preview;
  private showsPreview = true;
  /** The list takes this many columns and lines. */
  private columns = 0;
  private lines = 0;
  private top = 0;
  private readonly field = new TextField({ prompt: "" });
  private readonly isHere: (directory: string) => boolean;

  constructor(
    readonly picker: Picker,
    readonly list: SessionList,
  ) {
    const { host, screen } = picker;
    const redraw = (): void => screen.redraw();
    this.field.focused = true;
    this.field.setValue(list.text);
    this.typing = list.text ? "begun" : "ready";
    this.isHere = sameDirectoryAs(host.cwd);
    this.preview = new Preview(new Background("conversation", host, redraw), redraw);
  }

  get canClear(): boolean {
    return this.typing === "begun" || this.list.text !== "" || this.list.chosen.size > 0;
  }

  read(): void {
    const { selected, text, answeredText } = this.list;
    if (selected?.folded) this.list.unfold();
    else if (selected)
      this.picker.screen.push(
        new TranscriptView(
          this.picker,
          selected.session,
          soughtIn(selected, selected.hit ? answeredText : text),
          selected.hit?.place,
        ),
      );
  }

  type(typing: Typing): void {
    this.typing = typing;
    if (typing === "begun") this.list.prepareSearch();
  }

  /** The filter goes before the selection, which can therefore be gathered over several searches. */
  clear(): void {
    if (this.typing !== "begun" && this.list.text === "") this.list.chosen.clear();
    this.field.setValue("");
    this.typing = "ready";
    this.list.setText("");
  }

  togglePreview(): void {
    this.showsPreview = !this.showsPreview;
    this.preview.page = 0;
  }

  scrollPreview(direction: 1 | -1): void {
    this.preview.scroll(direction * Math.ceil(this.preview.page / 3));
  }

  step(direction: 1 | -1): void {
    const { index, rows } = this.list;
    this.list.select((index + direction + rows.length) % Math.max(1, rows.length));
  }

  scroll(lines: number): void {
    this.list.select(this.list.index + lines);
  }

  wheel(lines: number, line: number, column: number): void {
    const isOverPreview = column >= this.columns || line >= HEADER_LINES + this.lines;
    (isOverPreview && this.preview.page > 0 ? this.preview : this).scroll(lines);
  }

  click(line: number, column: number): void {
    const at = line - HEADER_LINES;
    const row = this.rowAt(this.lineOf(this.top) + at);
    if (column < this.columns && at >= 0 && at < this.lines && this.list.rows[row]) this.list.select(row);
  }

  input(data: string): void {
    this.picker.notice = undefined;
    this.list.dropWaiting();
    if (dispatch<ListView>(ACTIONS, this, data, this.typing) || this.typing === "no") return;
    const before = this.field.getValue();
    this.field.handleInput(data);
    const typed = this.field.getValue();
    if (typed === before) return;
    this.typing = typed ? "begun" : "ready";
    this.list.setText(typed);
  }

  render(width: number, height: number): string[] {
    const { host, theme, notice } = this.picker;
    const { lister, searcher, corrections } = this.list;
    const trouble = notice ?? lister.failure ?? searcher.failure ?? this.unreadable();
    const said = [trouble, correctionsText(corrections, theme.words)].filter(Boolean).join(" ");
    const warning = said ? wrap(` ${theme.colors.yellow(oneLine(said, 400))}`, width) : [];
    const lines = Math.max(1, height - HEADER_LINES - warning.length - 2);
    const isBeside = this.showsPreview && width >= BESIDE.from;
    return [
      tabsLine(this.list, host, theme, width),
      this.filterLine(width),
      ...(isBeside ? this.sideBySide(width, lines) : this.stacked(width, lines)),
      ...warning,
      hintLine<ListView>(HINTS, this, theme, width, this.typing),
    ];
  }

  private sideBySide(width: number, height: number): string[] {
    const { colors, glyphs, rule } = this.picker.theme;
    const right = Math.min(Math.floor(width * BESIDE.share), BESIDE.most, width - BESIDE.leftForList);
    const left = width - right - 1;
    const [preview, edge] = [this.previewLines(right, height), colors.dim(glyphs.edge)];
    return [
      rule(left) + colors.dim(glyphs.edgeTop) + rule(right),
      ...this.listLines(left, height).map((line, at) => (line || " ".repeat(left)) + edge + preview[at]),
      rule(left) + colors.dim(glyphs.edgeBottom) + rule(right),
    ];
  }

  private stacked(width: number, height: number): string[] {
    const rule = this.picker.theme.rule(width);
    this.columns = width;
    const lines = this.showsPreview ? previewHeight(height, this.lineOf(this.list.rows.length)) : 0;
    const preview = lines > 0 ? [rule, ...this.previewLines(width, lines)] : [];
    return [rule, ...this.listLines(width, height - preview.length), ...preview, rule];
  }

  private style(width: number): RowStyle {
    const { host, theme } = this.picker;
    return { host, theme, width, words: this.list.words, isHere: this.isHere };
  }

  private previewLines(width: number, height: number): string[] {
    return this.preview.render(this.list.selected, this.list.answeredText, height, this.style(width));
  }

  /** Lines are counted from the list's first row, whatever is on show. */
  private lineOf(row: number): number {
    return row + Math.max(0, row - firstTallRow(this.list, this.columns));
  }

  private rowAt(line: number, round = Math.floor): number {
    return round(line - Math.max(0, line - firstTallRow(this.list, this.columns)) / 2);
  }

  private listLines(width: number, height: number): string[] {
    const { list } = this;
    const { rows, index } = list;
    [this.lines, this.columns] = [height, width];
    const lowest = (last: number): number => this.rowAt(this.lineOf(last + 1) - height, Math.ceil);
    // A row that the cursor has jumped to from far away is shown with its neighbours on both sides.
    if (Math.abs(index - this.top) > 2 * height) this.top = this.rowAt(this.lineOf(index) - height / 2);
    this.top = clamp(Math.min(Math.max(this.top, lowest(index)), index), 0, lowest(rows.length - 1));
    this.page = Math.max(1, this.rowAt(this.lineOf(this.top) + height) - this.top);
    const lines =
      rows.length > 0 ? rowLines(list, this.top, height, this.style(width)) : ["", fit(this.emptiness(), width)];
    return fill(lines, height);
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
    return `   ${colors.dim(narrowed ? words.strings.listing.noMatch : strings.list.noSessions)}`;
  }

  private filterLine(width: number): string {
    const { theme } = this.picker;
    const { colors, strings } = theme;
    const status = clip(statusText(this.list, theme), width >> 1);
    const room = Math.max(1, width - Bun.stringWidth(status) - 7);
    const isTyping = this.typing !== "no";
    const idle = padEnd(clip(this.list.text || colors.dim(strings.list.filterIdle), room), room);
    const text = !isTyping ? idle : this.field.getValue() ? this.field.render(room)[0] : CURSOR_MARKER + idle;
    return `  ${(isTyping ? colors.cyan : colors.dim)("/")} ${text}  ${status}`;
  }
}
