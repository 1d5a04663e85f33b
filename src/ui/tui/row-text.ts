// This draws a session as a line of the list, and as the pane under it.
import { canRebuild } from "../../agents/registry";
import { findSpans, type Span } from "../../catalog/search";
import { type Host, tildePath } from "../../platform/host";
import type { Session } from "../../session/model";
import { withoutMarkdown } from "../../session/plain-line";
import { oneLine } from "../../session/text";
import { highlight, PLAIN, toolColor } from "../display/colors";
import { clip, padEnd, padStart, widest } from "../display/columns";
import { hitMarks, hitMarksText } from "../display/hits";
import { vaultSuffix } from "../display/marks";
import { fitTopic, projectLabel } from "../display/sessions";
import { clamp, fill, fit, inverse, spread, wrap } from "./layout";
import type { Theme } from "./theme";
import type { Row } from "./work/tasks";

export interface RowStyle {
  host: Host;
  theme: Theme;
  width: number;
  words: string[];
  isHere(directory: string): boolean;
}

const GAP = "  ";
/** A narrow window has room for the title alone, and only a wide one for both a directory and a snippet. */
const NARROW = 60;
const WIDE = 100;
/** These ages give the longest text of each unit. Which of them is widest depends on the language. */
const LONGEST_AGES = [0, 59 * 60e3, 23 * 3600e3, ...[29, 330, 3650].map((days) => days * 86400e3)];

/** Gives a mark when the agent has deleted the session. */
function lossOf(session: Session): "kept" | "unrestorable" | undefined {
  if (session.source || session.hidden === "prompts-only") return undefined;
  return canRebuild(session) ? "kept" : "unrestorable";
}

function directoryOf(host: Host, { cwd }: Session): string {
  return oneLine(tildePath(host, cwd), 1000);
}

function markWords(text: string, { words, theme }: RowStyle): string {
  const terms = words.map((word) => ({ pattern: new RegExp(RegExp.escape(word)) }));
  return terms.length > 0 ? highlight(text, findSpans(text, terms), theme.colors) : text;
}

function titleCell({ session, vault }: Row, width: number, style: RowStyle): string {
  const { colors, words } = style.theme;
  const loss = lossOf(session);
  const { companion, account, hidden } = session;
  const marks = [
    companion && "[C]",
    account && `@${account}`,
    loss && `[${words.strings.marks[loss]}]`,
    hidden && `[${words.strings.marks[hidden]}]`,
  ].filter(Boolean);
  const suffix =
    vaultSuffix(style.host, colors, vault) +
    marks.map((mark) => ` ${(loss === "unrestorable" ? colors.red : colors.yellow)(mark)}`).join("");
  return fit(markWords(fitTopic(session, width - Bun.stringWidth(suffix)), style) + suffix, width);
}

function snippetCell(hit: NonNullable<Row["hit"]>, room: number, { theme }: RowStyle): string {
  const { snippet, highlights } = hit;
  // A row has room for a sign alone, which the preview spells out.
  const sign = hitMarks(hit).length > 0 ? theme.colors.cyan(`${theme.glyphs.aside} `) : "";
  const width = room - Bun.stringWidth(sign);
  // In a narrow column, words go from the front until the first hit fits between two ellipses.
  const [start = 0, end = 0] = highlights[0] ?? [];
  const wordStarts = [0, ...[...snippet.slice(0, start).matchAll(/ /g)].map(({ index }) => index + 1)];
  const skip = wordStarts.find((at) => Bun.stringWidth(snippet.slice(at, end)) <= width - 2) ?? start;
  const spans = highlights.map(([from, to]): Span => [from - skip, to - skip]);
  return (
    sign + (skip ? theme.colors.dim("…") : "") + highlight(snippet.slice(skip), spans, theme.colors, theme.colors.dim)
  );
}

/** Gives the part of a row that varies: where it was, its title and, if only its content matched, what did. */
function subjectCells(row: Row, room: number, style: RowStyle): string {
  const { host, theme, width, words, isHere } = style;
  const { session, hit, searchable } = row;
  const inside = hit?.where !== "title" && !words.every((word) => searchable.includes(word)) && hit;
  let place = "";
  if (width >= (inside ? WIDE : NARROW)) {
    const mark = isHere(session.cwd) ? theme.colors.green(theme.glyphs.here) : " ";
    const columns = clamp(Math.floor(width * 0.14), 12, 24);
    place = `${mark} ${padEnd(markWords(clip(projectLabel(host, session), columns), style), columns)} `;
  }
  const left = room - Bun.stringWidth(place) - 1;
  if (!inside || width < NARROW) return `${place} ${titleCell(row, left, style)}`;
  const title = Math.floor(left * 0.45);
  return `${place} ${titleCell(row, title, style)}${GAP}${snippetCell(inside, left - title - GAP.length, style)}`;
}

export interface VisibleRows {
  rows: Row[];
  /** `top` holds the positions, in the whole list, of the first of the rows and of the selected one. */
  top: number;
  selected: number;
  /** Columns are sized for the whole list, so that they hold still while it scrolls. */
  total: number;
  tools: string[];
}

export function rowLines({ rows, top, selected, total, tools }: VisibleRows, base: RowStyle): string[] {
  const { words } = base.theme;
  const now = Date.now();
  const widths = {
    number: String(total).length,
    tool: widest([...tools, ...rows.map(({ session }) => session.tool)]),
    age: widest(LONGEST_AGES.map((age) => words.age(now - age, now))),
  };
  const width = base.width - 1;
  return rows.map((row, at) => {
    const { session, activity } = row;
    const isSelected = top + at === selected;
    const style = isSelected ? { ...base, theme: { ...base.theme, colors: PLAIN } } : base;
    const { colors, glyphs } = style.theme;
    const lead = [
      "",
      activity ? colors.green(glyphs[activity]) : " ",
      `${colors.dim(padStart(String(top + at + 1), widths.number))} `,
      toolColor(colors, session.tool)(padEnd(session.tool, widths.tool)),
      colors.dim(padStart(words.age(session.updated), widths.age)),
      "",
    ].join(" ");
    const line = fit(lead + subjectCells(row, width - Bun.stringWidth(lead), style), width);
    return isSelected ? inverse(`${line} `) : line;
  });
}

export function previewLines({ session, activity, hit, vault }: Row, height: number, style: RowStyle): string[] {
  const { colors, glyphs, words, strings } = style.theme;
  const width = style.width - 2;
  const loss = lossOf(session);
  const facts = (...values: (string | null)[]): string =>
    values.flatMap((value) => (value ? [oneLine(value, 1000)] : [])).join(glyphs.separator);
  const state = activity ? colors.green(`${glyphs[activity]} ${strings.legend[activity]}`) : "";
  const heading = [
    spread(colors.bold(session.title), state, width),
    colors.dim(
      facts(
        session.id,
        words.counted("turns", session.turns),
        words.time(session.updated),
        vault.note && strings.preview.note[vault.note],
      ),
    ),
    loss
      ? colors.yellow(strings.legend[loss])
      : colors.dim(facts(directoryOf(style.host, session), session.branch, session.model)),
  ];

  const { preview } = strings;
  const marks = hit ? hitMarksText(hit, words) : "";
  const found =
    hit && hit.where !== "title" && (marks && colors.cyan(marks)) + highlight(hit.snippet, hit.highlights, colors);
  const parts = [
    [colors.yellow(preview.hit), found],
    [colors.magenta(preview.summary), hit?.where !== "summary" && session.summary],
    [colors.blue(preview.pages), vault.pages.join(glyphs.separator)],
    [colors.green(preview.lastPrompt), !found && session.lastPrompt],
    [colors.cyan(preview.lastWords), session.lastWords && withoutMarkdown(session.lastWords)],
  ].filter((part): part is [string, string] => Boolean(part[1]));
  const labelWidth =
    widest([preview.hit, preview.lastPrompt, preview.lastWords, ...parts.map(([label]) => label)]) + GAP.length;
  const textWidth = width - labelWidth;
  const body: string[] = [];
  for (const [at, [label, text]] of parts.entries()) {
    const room = Math.max(1, height - heading.length - body.length - (parts.length - 1 - at));
    const lines = wrap(text, textWidth);
    const shown = [...lines.slice(0, room - 1), clip(lines.slice(room - 1).join(" "), textWidth)].slice(
      0,
      lines.length,
    );
    body.push(...shown.map((line, row) => padEnd(row === 0 ? label : "", labelWidth) + line));
  }
  return fill([...heading, ...body], height).map((line) => ` ${clip(line, width)}`);
}
