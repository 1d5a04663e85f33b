// This draws a session as a line of the list.
import { canRebuild } from "../../agents/registry";
import { findSpans, type Pattern, type Span } from "../../catalog/search";
import type { Host } from "../../platform/host";
import { type Session, topicText } from "../../session/model";
import { highlight, PLAIN, toolColor } from "../display/colors";
import { clipLabel, padEnd, padStart, widest } from "../display/columns";
import { hitMarks, matchedText } from "../display/hits";
import { vaultSuffix } from "../display/marks";
import { fitTopic, routeText, subjectOf } from "../display/sessions";
import { clamp, fit, inverse } from "./layout";
import type { SessionList } from "./session-list";
import type { Theme } from "./theme";
import type { Row, SoughtText } from "./work/tasks";

export interface RowStyle {
  host: Host;
  theme: Theme;
  width: number;
  words: string[];
  isHere(directory: string): boolean;
}

type Subject = Pick<Session, "title" | "topic">;

const GAP = "  ";
/** A narrow list has no room for the project, and only a very wide one has a snippet beside a title. */
const NARROW = 60;
const WIDE = 150;
/** These ages give the longest text of each unit. Which of them is widest depends on the language. */
const LONGEST_AGES = [0, 59 * 60e3, 23 * 3600e3, ...[29, 330, 3650].map((days) => days * 86400e3)];

/** Gives a mark when the agent has deleted the session. */
export function lossOf(session: Session): "kept" | "unrestorable" | undefined {
  if (session.source || session.hidden === "prompts-only") return undefined;
  return canRebuild(session) ? "kept" : "unrestorable";
}

const termsOf = new WeakMap<string[], Pattern[]>();

function spansOfWords(text: string, { words }: RowStyle): Span[] {
  const termOf = (word: string): Pattern => ({ pattern: new RegExp(RegExp.escape(word)) });
  return findSpans(
    text,
    termsOf.getOrInsertComputed(words, () => words.map(termOf)),
  );
}

function markWords(text: string, style: RowStyle): string {
  return highlight(text, spansOfWords(text, style), style.theme.colors);
}

/** Where a title matches only past its cut, the words from there on take the place of its clue. */
function showingMatch(subject: Subject, width: number, style: RowStyle): Subject {
  const whole = topicText(subject);
  const [start] = spansOfWords(whole, style)[0] ?? [];
  if (start === undefined || spansOfWords(fitTopic(subject, width), style).length > 0) return subject;
  const clue = `…${whole.slice(Math.max(whole.lastIndexOf(" ", start) + 1, start - 4))}`.toWellFormed();
  return { ...subject, topic: { text: subject.topic?.text ?? subject.title, clue, clues: [] } };
}

function titleCell({ session, vault }: Row, width: number, style: RowStyle): string {
  const { colors, glyphs, words } = style.theme;
  const loss = lossOf(session);
  const { companion, account, hidden, hiddenByUser, pinned } = session;
  const marks = [
    companion && "[C]",
    account && `@${account}`,
    loss && `[${words.strings.marks[loss]}]`,
    hidden && `[${words.strings.marks[hidden]}]`,
    hiddenByUser && `[${words.strings.marks.hidden}]`,
  ].filter((mark) => typeof mark === "string");
  const route = routeText(session, ` ${glyphs.onto} `);
  const prefix = (pinned ? `${colors.yellow(glyphs.pinned)} ` : "") + (route ? colors.dim(`${route}: `) : "");
  const suffix =
    vaultSuffix(style.host, colors, vault) +
    marks.map((mark) => ` ${(loss === "unrestorable" ? colors.red : colors.yellow)(mark)}`).join("");
  const room = width - Bun.stringWidth(prefix + suffix);
  // A title has no line break, so one can part the text from its clue.
  const topic = fitTopic(showingMatch(subjectOf(session), room, style), room, (clue) => `\n${clue}`);
  const [text = "", clue] = topic.split("\n");
  return fit(prefix + markWords(text, style) + (clue ? colors.cyan(markWords(clue, style)) : "") + suffix, width);
}

function snippetCell(hit: NonNullable<Row["hit"]>, room: number, { theme }: RowStyle): string {
  const { snippet, highlights } = hit;
  // A row has room for a sign alone, which the preview spells out.
  const sign = hitMarks(hit).length > 0 ? theme.colors.cyan(`${theme.glyphs.aside} `) : "";
  const width = room - Bun.stringWidth(sign);
  // Words go from the front until the first hit is in the column's first half, or all the hits fit.
  const [start = 0, end = 0] = highlights[0] ?? [];
  const lead = Math.max(width / 2, width - 2 - Bun.stringWidth(snippet.slice(end, highlights.at(-1)?.[1])) - 10);
  const wordStarts = [0, ...[...snippet.slice(0, start).matchAll(/ /g)].map(({ index }) => index + 1)];
  const skip = wordStarts.find((at) => Bun.stringWidth(snippet.slice(at, end)) <= lead) ?? start;
  const spans = highlights.map(([from, to]): Span => [from - skip, to - skip]);
  // A reply is Markdown, whose commonest marks only take room here.
  const rest = (text: string): string =>
    theme.colors.dim(hit.where === "assistant" ? text.replace(/`|\*\*/g, "") : text);
  return sign + (skip ? theme.colors.dim("…") : "") + highlight(snippet.slice(skip), spans, theme.colors, rest);
}

/** Gives the part of a row that varies: its project, its title and any hit that goes beside them. */
function subjectCells(row: Row, hit: Row["hit"], room: number, projectWidth: number, style: RowStyle): string {
  const { theme, width, isHere } = style;
  let place = " ";
  if (projectWidth > 0 && width >= NARROW) {
    const mark = isHere(row.session.cwd) ? theme.colors.green(theme.glyphs.here) : " ";
    // The parent folder, which tells two projects of one name apart, goes before any of the name does.
    const label = Bun.stringWidth(row.project) > projectWidth ? row.project.replace(/^[^/]+\//, "") : row.project;
    place = `${mark} ${padEnd(markWords(clipLabel(label, projectWidth), style), projectWidth)}${GAP}`;
  }
  const left = room - Bun.stringWidth(place);
  if (!hit) return place + titleCell(row, left, style);
  const title = Math.floor(left * 0.45);
  return place + titleCell(row, title, style) + GAP + snippetCell(hit, left - title - GAP.length, style);
}

/** The rows from this one on have a second line, for the snippet that they were found by. */
export function firstTallRow({ rows, text, titledCount }: SessionList, width: number): number {
  return text && width < WIDE ? titledCount : rows.length;
}

/** Gives what to mark in a row's transcript, for the text that found it. */
export function soughtIn({ hit }: Row, text: string): SoughtText | undefined {
  return text ? { text: hit ? matchedText(text, hit) : text, match: hit?.match ?? "words" } : undefined;
}

/** This is all that a row's lines depend on, beside the row and the filter's words. */
interface Placing {
  label: string;
  age: string;
  hasCursor: boolean;
  isChosen: boolean;
  snippet: "none" | "beside" | "below";
  widths: Record<"all" | "number" | "tool" | "age" | "project", number>;
}

function linesOf(row: Row, { label, age, hasCursor, isChosen, snippet, widths }: Placing, base: RowStyle): string[] {
  const { session, folded, hit } = row;
  const style = hasCursor ? { ...base, theme: { ...base.theme, colors: PLAIN } } : base;
  const { colors, glyphs, words, strings } = style.theme;
  const width = widths.all - 1;
  const activity = folded?.find((one) => one.activity === "open")?.activity ?? row.activity;
  const lead = [
    "",
    activity ? colors.green(glyphs[activity]) : " ",
    `${padStart(isChosen ? colors.bold(colors.magenta(glyphs.chosen)) : colors.dim(label), widths.number)} `,
    toolColor(colors, session.tool)(padEnd(session.tool, widths.tool)),
    colors.dim(padStart(age, widths.age)),
    "",
  ].join(" ");
  const subject = folded
    ? colors.dim((widths.project ? GAP : " ") + words.fill(strings.list.scriptRuns, { count: folded.length }))
    : subjectCells(row, snippet === "beside" ? hit : undefined, width - Bun.stringWidth(lead), widths.project, style);
  const line = `${fit(lead + subject, width)} `;
  const indent = " ".repeat(widths.number + 5);
  const below =
    snippet === "below" && `${fit(indent + (hit ? snippetCell(hit, width - indent.length, base) : ""), width)} `;
  return [hasCursor ? inverse(line) : line, ...(below ? [below] : [])];
}

/** A key changes few of the rows on show, so the others' lines are kept. */
const drawn = new WeakMap<Row, { stamp: string; lines: string[] }>();

/** Gives lines of exactly the style's width. Columns are sized for the whole list, so that they hold still while it scrolls. */
export function rowLines(list: SessionList, top: number, height: number, style: RowStyle): string[] {
  const { words } = style.theme;
  const { listing, chosen, titledCount } = list;
  const now = Date.now();
  const tallFrom = firstTallRow(list, style.width);
  const rows = list.rows.slice(top, top + Math.ceil((height + clamp(tallFrom - top, 0, height)) / 2));
  const widths = {
    all: style.width,
    number: String(list.rows.length).length,
    tool: widest([...new Set([...listing.tools.keys(), ...rows.map(({ session }) => session.tool)])]),
    age: widest(LONGEST_AGES.map((age) => words.age(now - age, now))),
    project: Math.min(listing.projectWidth, clamp(Math.floor(style.width * 0.17), 12, 28)),
  };
  const sizes = Object.values(widths).join();
  let number = 0;
  for (let at = 0; at < top; at++) if (!list.rows[at]?.folded) number++;
  return rows.flatMap((row, at) => {
    const { session, folded } = row;
    const placing: Placing = {
      label: folded ? "+" : String(++number),
      age: words.age(session.updated, now),
      hasCursor: top + at === list.index,
      isChosen: (folded ?? [row]).every((one) => chosen.has(one.session.key)),
      snippet: top + at >= tallFrom ? "below" : top + at >= titledCount ? "beside" : "none",
      widths,
    };
    // A row that was found by what is inside it is replaced when the next search answers.
    const marked = placing.snippet === "none" ? list.text : "";
    const { label, age, hasCursor, isChosen, snippet } = placing;
    const stamp = [
      sizes,
      label,
      age,
      hasCursor,
      isChosen,
      snippet,
      session.pinned,
      session.hiddenByUser,
      marked,
    ].join();
    if (drawn.get(row)?.stamp !== stamp) drawn.set(row, { stamp, lines: linesOf(row, placing, style) });
    return drawn.get(row)?.lines ?? [];
  });
}
