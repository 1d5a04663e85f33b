import { padEnd, widest } from "../display/columns";
import { type Action, dispatch, keyName, keysWhile, MOVEMENT, type Scrollable } from "./keys";
import { clamp, fill } from "./layout";
import { LIST_ACTIONS, SESSION_ACTIONS } from "./list-view";
import type { HelpTopic } from "./picker";
import { GUESS_MARK } from "./rail-text";
import { RAIL_ACTIONS } from "./rail-view";
import type { Screen, View } from "./screen";
import type { Theme } from "./theme";
import { TRANSCRIPT_ACTIONS } from "./transcript-view";

type HelpLine = [keys: string, meaning: string];

const COLUMN_GAP = 3;

type KeysOf = (action: Action<never>) => string[];

function helpLinesOf(actions: Action<never>[], theme: Theme, keysOf: KeysOf = ({ keys }) => keys): HelpLine[] {
  // Whoever reads this page has found its key, and the line is needed to fit 24 rows.
  const listed = actions.filter((action) => action.help !== "help" && keysOf(action).length > 0);
  // For the same reason, actions with the same words share a line.
  return Array.from(
    Map.groupBy(listed, ({ help }) => help),
    ([help, group]) => [
      [...new Set(group.flatMap(keysOf))].map((key) => keyName(key, theme)).join(" "),
      theme.strings.actions[help],
    ],
  );
}

interface Content {
  columns: [heading: string, actions: Action<never>[]][];
  keysOf?: KeysOf;
  footnote?: string;
  marks: HelpLine[];
}

function sessionsHelp(theme: Theme): Content {
  const { glyphs, words, strings } = theme;
  const { help, legend, preview } = strings;
  return {
    columns: [
      [help.session, SESSION_ACTIONS],
      [help.list, LIST_ACTIONS],
    ],
    // The page has room for one key of each action, which is the one that works at any time.
    keysOf: (action) => keysWhile(action, "begun").slice(0, 1),
    footnote: words.fill(help.letters, { key: keyName("ctrl+f", theme) }),
    marks: [
      [`${glyphs.open} ${glyphs.recent}`, `${legend.open}; ${legend.recent}`],
      [`${glyphs.here} ${glyphs.pinned}`, `${legend.here}; ${legend.pinned}`],
      [`${glyphs.note} ${glyphs.page}`, `${preview.note.fresh}; ${legend.page}`],
      ...(["kept", "unrestorable"] as const).map((mark): HelpLine => [`[${words.strings.marks[mark]}]`, legend[mark]]),
    ],
  };
}

function transcriptHelp({ strings: { help } }: Theme): Content {
  return {
    columns: [
      [help.transcript, TRANSCRIPT_ACTIONS],
      [help.movement, MOVEMENT],
    ],
    marks: [],
  };
}

function railHelp({ glyphs, words, strings: { help } }: Theme): Content {
  const { rail, page } = words.strings;
  return {
    columns: [
      [page.pages.rail, RAIL_ACTIONS],
      [help.movement, MOVEMENT],
    ],
    marks: [
      ...(["working", "asking", "finished"] as const).map((state): HelpLine => [glyphs[state], rail.states[state]]),
      [GUESS_MARK, rail.inferredLegend],
    ],
  };
}

const CONTENTS = { sessions: sessionsHelp, transcript: transcriptHelp, rail: railHelp };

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
    const { columns, keysOf, footnote, marks } = CONTENTS[this.topic](this.theme);
    const [left = [], right = []] = columns.map(([heading, actions]) =>
      this.section(heading, helpLinesOf(actions, this.theme, keysOf)),
    );
    const leftWidth = widest(left) + COLUMN_GAP;
    const keys =
      leftWidth + widest(right) > width
        ? [...left, "", ...right]
        : fill(left, Math.max(left.length, right.length)).map(
            (line, at) => padEnd(line, leftWidth) + (right[at] ?? ""),
          );
    const lines = [
      ...keys,
      ...(footnote ? ["", ` ${colors.dim(footnote)}`] : []),
      ...(marks.length > 0 ? ["", ...this.section(help.marks, marks)] : []),
    ];
    this.page = Math.max(1, height - 2);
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
