// Every key of the picker. A new one is a line here, and its words in the catalogues.
import type { Action } from "./keys";
import type { ListView } from "./list-view";
import type { RailView } from "./rail-view";
import type { TranscriptView } from "./transcript-view";

export interface Scrollable {
  /** The lines on show. */
  readonly page: number;
  step(direction: 1 | -1): void;
  scroll(lines: number): void;
}

export const MOVEMENT: Action<Scrollable>[] = [
  { keys: ["up", "k", "ctrl+p"], help: "up", run: (view) => view.step(-1) },
  { keys: ["down", "j", "ctrl+n"], help: "down", run: (view) => view.step(1) },
  { keys: ["pageUp"], help: "pageUp", run: (view) => view.scroll(-view.page) },
  { keys: ["pageDown"], help: "pageDown", run: (view) => view.scroll(view.page) },
  { keys: ["home", "g"], help: "first", run: (view) => view.scroll(Number.NEGATIVE_INFINITY) },
  { keys: ["end", "G"], help: "last", run: (view) => view.scroll(Number.POSITIVE_INFINITY) },
];

// biome-ignore format: a line for each key
export const LIST_ACTIONS: Action<ListView>[] = [
  { keys: ["enter"], help: "resume", hint: "resume", run: ({ picker }) => picker.resume() },
  { keys: ["space", "ctrl+t", "right"], help: "read", hint: "read", run: ({ picker }) => picker.read() },
  { keys: ["/"], help: "filter", hint: "filter", run: (view) => view.focusFilter(true) },
  { keys: ["ctrl+f"], help: "leaveFilter", hint: "toList", when: (view) => view.typing, run: (view) => view.focusFilter(false) },
  { keys: ["escape"], help: "clear", hint: "clear", when: (view) => view.filtering, run: (view) => view.clearFilter() },
  { keys: ["w"], help: "rail", hint: "rail", hintWhen: ({ picker }) => picker.hasWorktrees, run: ({ picker }) => picker.showRail() },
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

// biome-ignore format: a line for each key
export const TRANSCRIPT_ACTIONS: Action<TranscriptView>[] = [
  { keys: ["enter"], help: "resume", hint: "resume", run: ({ picker, session }) => picker.resume(session) },
  { keys: ["/"], help: "find", hint: "find", run: (view) => view.askForText() },
  { keys: ["n"], help: "nextHit", hint: "nextHit", run: (view) => view.goToHit(1) },
  { keys: ["N", "p"], help: "previousHit", hint: "previousHit", run: (view) => view.goToHit(-1) },
  { keys: ["space"], help: "pageDown", run: (view) => view.scroll(view.page) },
  { keys: ["escape", "q", "left"], help: "back", hint: "back", run: (view) => view.close() },
  { keys: ["?", "f1"], help: "help", hint: "help", run: ({ picker }) => picker.showKeys() },
];

const hasRow = (view: RailView): boolean => view.selected !== undefined;

// biome-ignore format: a line for each key
export const RAIL_ACTIONS: Action<RailView>[] = [
  { keys: ["enter"], help: "open", hint: "open", when: hasRow, run: (view) => view.run((row) => ["work", "open", row.reference]) },
  { keys: ["c"], help: "check", hint: "check", when: hasRow, run: (view) => view.run((row) => ["check", row.reference], { reports: true }) },
  { keys: ["l"], help: "land", hint: "land", when: hasRow, run: (view) => view.run((row) => ["land", row.reference], { reports: true }) },
  { keys: ["L"], help: "landAll", hint: "landAll", when: hasRow, run: (view) => view.run((row) => ["land", "all", `--cwd=${row.root}`], { reports: true }) },
  { keys: ["ctrl+r"], help: "refresh", run: (view) => view.refresh() },
  { keys: ["escape", "w", "left"], help: "back", hint: "back", run: (view) => view.close() },
  { keys: ["q"], help: "quit", hint: "quit", run: ({ picker }) => picker.quit() },
  { keys: ["?", "f1"], help: "help", hint: "help", run: ({ picker }) => picker.showKeys("rail") },
];
