// This draws worktrees as the lines of the rail, and one as the pane under it.

import type { RailRow } from "../../features/worktrees/rail";
import { type Host, tildePath } from "../../platform/host";
import { shellQuote } from "../../platform/process";
import { oneLine } from "../../session/text";
import { PLAIN, toolColor } from "../display/colors";
import { clip, clipStart, widest } from "../display/columns";
import { paint } from "../display/marks";
import { obstacleTexts } from "../display/obstacles";
import { changeTexts, isGuess, landingText, overlapTexts, stateText } from "../display/rail";
import { fill, fit, inverse, spread, wrap } from "./layout";
import type { Theme } from "./theme";

/** Follows a state that is inferred. */
export const GUESS_MARK = "~";

const GAP = "  ";
const COLUMNS = ["name", "state", "check", "landing", "overlap", "session"] as const;
const LONGEST_TEXT = 1000;
/** With less room than this, a session's column would show only its tool. */
const LEAST_SESSION_WIDTH = 12;

type Cells = Record<(typeof COLUMNS)[number], string>;

/** A `RailLine` is a line of the table. One with no row is a project's heading, or the space before it. */
export interface RailLine {
  text: string;
  row?: RailRow;
}

function cellsOf(row: RailRow, { colors, glyphs, words }: Theme): Cells {
  const { name, state, check, landing, overlap, session } = row;
  const { states, checks } = words.strings.rail;
  const none = colors.dim("-");
  return {
    name: `${paint(colors, state, glyphs[state])} ${name}`,
    state: paint(colors, state, states[state]) + (isGuess(row) ? colors.dim(GUESS_MARK) : ""),
    check: check === "none" ? none : paint(colors, check, checks[check]),
    landing: paint(colors, landing, landingText(words, row)),
    overlap: overlap.map((other) => other.name).join(", ") || none,
    session: session ? `${toolColor(colors, session.tool)(session.tool)} ${session.title}` : none,
  };
}

/** Gives a function that lays cells out. A state's column has room for any state, so the table holds still. */
function layoutFor(table: Cells[], { words }: Theme, width: number): (cells: Cells) => string {
  const { states, checks, landings } = words.strings.rail;
  const needed = (column: keyof Cells, others: string[] = []): number =>
    widest([...table.map((cells) => cells[column]), ...others]);
  const widths = [
    Math.min(needed("name"), Math.floor(width * 0.3)),
    needed(
      "state",
      Object.values(states).map((state) => state + GUESS_MARK),
    ),
    needed("check", Object.values(checks)),
    needed("landing", Object.values(landings)),
    Math.min(needed("overlap"), Math.floor(width * 0.15)),
  ];
  const rest = widths.reduce((left, taken) => left - taken - GAP.length, width);
  if (rest >= LEAST_SESSION_WIDTH) widths.push(rest);
  return (cells) => fit(widths.map((room, at) => fit(cells[COLUMNS[at] as keyof Cells], room)).join(GAP), width);
}

export function railTable(
  rows: RailRow[],
  selected: RailRow | undefined,
  { host, theme, width }: { host: Host; theme: Theme; width: number },
): { header: string; lines: RailLine[] } {
  const { colors, words } = theme;
  const { columns } = words.strings.rail;
  const headings = { ...columns, name: `  ${columns.name}` };
  const cells = rows.map((row) => cellsOf(row, row === selected ? { ...theme, colors: PLAIN } : theme));
  const layOut = layoutFor([headings, ...cells], theme, width - 2);
  const lines = rows.flatMap((row, at): RailLine[] => {
    const text = ` ${layOut(cells[at] as Cells)} `;
    const line = { text: row === selected ? inverse(text) : text, row };
    if (row.root === rows[at - 1]?.root) return [line];
    const place = clipStart(oneLine(tildePath(host, row.root), LONGEST_TEXT), width >> 1);
    const heading = { text: ` ${colors.bold(oneLine(row.project))}${GAP}${colors.dim(place)}` };
    return at === 0 ? [heading, line] : [{ text: "" }, heading, line];
  });
  return { header: ` ${colors.dim(layOut(headings))}`, lines };
}

export function detailLines(row: RailRow, theme: Theme, width: number, height: number): string[] {
  const { colors, glyphs, words } = theme;
  const { name, branch, base, port, state, since, landing, obstacles, session } = row;
  const room = width - 2;
  const activity = paint(colors, state, stateText(words, row)) + glyphs.separator + words.age(Date.parse(since));
  const facts = branch ? [`${branch} ${glyphs.onto} ${base}`, `PORT=${port}`, ...changeTexts(words, row)] : [];
  const quoted = { reference: shellQuote(row.reference), root: shellQuote(row.root) };
  const notes = [
    ...obstacleTexts(words, obstacles, quoted)
      .flatMap((reason) => wrap(oneLine(reason, LONGEST_TEXT), room))
      .map((line) => paint(colors, landing === "ready" || landing === "empty" ? "blocked" : landing, line)),
    ...overlapTexts(words, row).map((text) => oneLine(text, LONGEST_TEXT)),
  ];
  const latest = session
    ? [
        `${toolColor(colors, session.tool)(session.tool)} ${colors.dim(words.age(Date.parse(session.updated)))}${GAP}${session.title}`,
      ]
    : [];
  const head = [
    spread(colors.bold(name), activity, room),
    colors.dim(oneLine(facts.join(glyphs.separator), LONGEST_TEXT)),
  ];
  return fill([...head, ...latest, ...notes], height).map((line) => ` ${clip(line, room)}`);
}
