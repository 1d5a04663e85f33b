import { padEnd, widest } from "../display/columns";
import { type Action, dispatch, keyName, MOVEMENT, type Scrollable } from "./keys";
import { clamp, fill } from "./layout";
import { LIST_ACTIONS } from "./list-view";
import type { HelpTopic } from "./picker";
import { GUESS_MARK } from "./rail-text";
import { RAIL_ACTIONS } from "./rail-view";
import type { Screen, View } from "./screen";
import type { Theme } from "./theme";
import { TRANSCRIPT_ACTIONS } from "./transcript-view";

type HelpLine = [keys: string, meaning: string];

const COLUMN_GAP = 3;

function helpLinesOf(actions: Action<never>[], theme: Theme): HelpLine[] {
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

interface Content {
  columns: [heading: string, actions: Action<never>[]][][];
  marks: HelpLine[];
}

function sessionsHelp({ glyphs, words, strings: { help, legend, preview } }: Theme): Content {
  // The list's own column has no line to spare in 24 rows.
  const { own = [], moving = [] } = Object.groupBy(LIST_ACTIONS, (action) =>
    action.help === "rail" ? "moving" : "own",
  );
  return {
    columns: [
      [[help.list, own]],
      [
        [help.transcript, TRANSCRIPT_ACTIONS],
        [help.movement, [...MOVEMENT, ...moving]],
      ],
    ],
    marks: [
      [`${glyphs.open} ${glyphs.recent}`, `${legend.open}; ${legend.recent}`],
      [glyphs.here, legend.here],
      [`${glyphs.note} ${glyphs.page}`, `${preview.note.fresh}; ${legend.page}`],
      ...(["kept", "unrestorable"] as const).map((mark): HelpLine => [`[${words.strings.marks[mark]}]`, legend[mark]]),
    ],
  };
}

function railHelp({ glyphs, words, strings: { help } }: Theme): Content {
  const { rail, page } = words.strings;
  return {
    columns: [[[page.pages.rail, RAIL_ACTIONS]], [[help.movement, MOVEMENT]]],
    marks: [
      ...(["working", "asking", "finished"] as const).map((state): HelpLine => [glyphs[state], rail.states[state]]),
      [GUESS_MARK, rail.inferredLegend],
    ],
  };
}

const CONTENTS = { sessions: sessionsHelp, rail: railHelp };

/** A `HelpView` is the `?` page. A key that does not scroll it closes it. */
export class HelpView implements View, Scrollable {
  page = 1;
  private top = 0;

  constructor(
    private readonly screen: Screen,
    private readonly theme: Theme,
    private readonly topic: HelpTopic,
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
    const { colors, rule, strings } = this.theme;
    const { help } = strings;
    const content = CONTENTS[this.topic](this.theme);
    const [left = [], right = []] = content.columns.map((sections) =>
      sections
        .flatMap(([heading, actions]) => ["", ...this.section(heading, helpLinesOf(actions, this.theme))])
        .slice(1),
    );
    const leftWidth = widest(left) + COLUMN_GAP;
    const keys =
      leftWidth + widest(right) > width
        ? [...left, "", ...right]
        : fill(left, Math.max(left.length, right.length)).map(
            (line, at) => padEnd(line, leftWidth) + (right[at] ?? ""),
          );
    const lines = [...keys, ...this.section(help.marks, content.marks)];
    this.page = Math.max(1, height - 2);
    if (lines.length < this.page) lines.splice(keys.length, 0, "");
    this.top = clamp(this.top, 0, lines.length - this.page);
    const footer = lines.length > this.page ? help.scrollOrClose : help.close;
    return [...fill(lines.slice(this.top), this.page), rule(width), ` ${colors.dim(footer)}`];
  }

  private section(heading: string, entries: HelpLine[]): string[] {
    const { colors } = this.theme;
    const width = widest(entries.map(([keys]) => keys));
    const lines = entries.map(([keys, meaning]) => ` ${colors.cyan(padEnd(keys, width))}  ${meaning}`);
    return [` ${colors.bold(heading)}`, ...lines];
  }
}
