import { padEnd, widest } from "../display/columns";
import { LIST_ACTIONS, MOVEMENT, type Scrollable, TRANSCRIPT_ACTIONS } from "./actions";
import { type Action, dispatch, keyName } from "./keys";
import { clamp, fill } from "./layout";
import type { Screen, View } from "./screen";
import type { Theme } from "./theme";

type Entry = [keys: string, meaning: string];

const COLUMN_GAP = 3;

function entriesOf(actions: Action<never>[], theme: Theme): Entry[] {
  // Whoever reads this page has found its key, and the line is needed to fit 24 rows.
  const listed = actions.filter(({ help }) => help !== "help");
  // For the same reason, actions with the same words share a line.
  return Array.from(
    Map.groupBy(listed, ({ help }) => help),
    ([help, group]) => [
      group.flatMap(({ keys }) => keys.map((key) => keyName(key, theme))).join(" "),
      theme.strings.actions[help],
    ],
  );
}

/** The `?` page. A key that does not scroll it closes it. */
export class HelpView implements View, Scrollable {
  page = 1;
  private top = 0;

  constructor(
    private readonly screen: Screen,
    private readonly theme: Theme,
  ) {}

  step(direction: 1 | -1): void {
    this.scroll(direction);
  }

  scroll(lines: number): void {
    this.top += lines;
  }

  input(data: string): void {
    if (!dispatch<Scrollable>(MOVEMENT, this, data)) this.screen.pop();
  }

  render(width: number, height: number): string[] {
    const { colors, glyphs, rule, words, strings } = this.theme;
    const { help, legend } = strings;
    const left = this.section(help.list, entriesOf(LIST_ACTIONS, this.theme));
    const right = [
      ...this.section(help.transcript, entriesOf(TRANSCRIPT_ACTIONS, this.theme)),
      "",
      ...this.section(help.movement, entriesOf(MOVEMENT, this.theme)),
    ];
    const leftWidth = widest(left) + COLUMN_GAP;
    const keys =
      leftWidth + widest(right) > width
        ? [...left, "", ...right]
        : fill(left, Math.max(left.length, right.length)).map(
            (line, at) => padEnd(line, leftWidth) + (right[at] ?? ""),
          );
    const lines = [
      ...keys,
      ...this.section(help.marks, [
        ...(["open", "recent", "here"] as const).map((mark): Entry => [glyphs[mark], legend[mark]]),
        ...(["kept", "unrestorable"] as const).map((mark): Entry => [`[${words.strings.marks[mark]}]`, legend[mark]]),
      ]),
    ];
    this.page = Math.max(1, height - 2);
    if (lines.length < this.page) lines.splice(keys.length, 0, "");
    this.top = clamp(this.top, 0, lines.length - this.page);
    const footer = lines.length > this.page ? help.scrollOrClose : help.close;
    return [...fill(lines.slice(this.top), this.page), rule(width), ` ${colors.dim(footer)}`];
  }

  private section(heading: string, entries: Entry[]): string[] {
    const { colors } = this.theme;
    const width = widest(entries.map(([keys]) => keys));
    const lines = entries.map(([keys, meaning]) => ` ${colors.cyan(padEnd(keys, width))}  ${meaning}`);
    return [` ${colors.bold(heading)}`, ...lines];
  }
}
