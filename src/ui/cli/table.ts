import type { Catalog } from "../../catalog/catalog";
import { sameDirectoryAs, shortIds } from "../../catalog/sessions";
import { vaultMarker } from "../../features/knowledge/notes/marks";
import { tildePath } from "../../platform/host";
import type { Session } from "../../session/model";
import { oneLine } from "../../session/text";
import { drawsUnicode, type Palette, PLAIN, palette, toolColor } from "../display/colors";
import { clip, clipStart, padEnd, padStart, widest } from "../display/columns";
import { vaultSuffix } from "../display/marks";
import { leftOff } from "../display/sessions";
import type { Wording } from "../i18n/wording";
import { outputWidth } from "./output";
import { userWords } from "./words";

export interface TableRow {
  session: Session;
  /** `detail` is the line under the row, already styled. */
  detail?: string;
  /** `heading` is a line above the row, which starts a section. */
  heading?: string;
  /** Text in place of what the session would give. */
  cells?: Partial<Cells>;
}

export interface TableOptions {
  plain?: boolean;
  fullIds?: boolean;
  header?: Partial<Cells>;
}

interface Cells {
  number: string;
  tool: string;
  when: string;
  id: string;
  directory: string;
  turns: string;
  title: string;
  vaultMarks: string;
  marks: string;
  /** `why` is a last column, for the judge's reasons. It is there when the header names it. */
  why: string;
}

const GAP = 2;
const MAX_DIRECTORY = 32;
const MIN_DIRECTORY = 12;
const MIN_TITLE = 30;
const WHY_SHARE = 0.5;

export function leftOffLine(session: Session, colors: Palette): string | undefined {
  const words = leftOff(session);
  return words && colors.dim(words);
}

function marksOf({ source, hidden, companion, account, machine }: Session, words: Wording): string {
  const text = words.strings.marks;
  const whereabouts = machine
    ? `[${words.fill(text.machine, { machine })}]`
    : !source && hidden !== "prompts-only" && `[${text.kept}]`;
  const marks = [companion && "[C]", account && `@${account}`, whereabouts, hidden && `[${text[hidden]}]`];
  return marks.map((mark) => (mark ? ` ${mark}` : "")).join("");
}

/** The directory shrinks first, then turns go, then the directory, before the title loses its room. */
function fitColumns(room: number, wanted: { directory: number; turns: number; title: number }): typeof wanted {
  const title = Math.min(wanted.title, MIN_TITLE);
  const least = Math.min(wanted.directory, MIN_DIRECTORY);
  const turns = room - title - least - GAP >= wanted.turns + GAP ? wanted.turns : 0;
  const left = room - (turns && turns + GAP);
  const spare = Math.max(left - GAP - Math.min(wanted.title, 2 * MIN_TITLE), least);
  const directory = left - least - GAP < title * 0.6 ? 0 : Math.min(wanted.directory, spare);
  return { directory, turns, title: left - (directory && directory + GAP) };
}

export async function sessionTable(catalog: Catalog, rows: TableRow[], options: TableOptions = {}): Promise<string[]> {
  const { host } = catalog;
  const colors = options.plain ? PLAIN : await palette(host);
  const width = outputWidth(host);
  const [hereMark, detailMark] = drawsUnicode(host) ? ["▸", "↳"] : [">", "-"];
  const isHere = sameDirectoryAs(host.cwd);
  const inVault = vaultMarker(catalog);
  const ids = shortIds(
    catalog,
    rows.map((row) => row.session),
  );

  const words = await userWords();
  const { columns } = words.strings.listing;
  const header: Cells = { ...columns, number: "#", vaultMarks: "", marks: "", why: "", ...options.header };
  const body = rows.map(
    ({ session, cells }, at): Cells => ({
      number: String(at + 1),
      tool: session.tool,
      when: session.updated ? words.age(session.updated) : "?",
      id: oneLine((!options.fullIds && ids.get(session.id)) || session.id),
      directory: oneLine(tildePath(host, session.cwd), 1000) || "?",
      turns: session.machine && !session.turns ? "?" : String(session.turns),
      title: session.title,
      vaultMarks: vaultSuffix(host, colors, inVault(session)),
      marks: marksOf(session, words),
      why: "",
      ...cells,
    }),
  );
  const natural = (column: keyof Cells): number => widest([header, ...body].map((cells) => cells[column]));
  const fixed = { number: natural("number"), tool: natural("tool"), when: natural("when"), id: natural("id") };
  const room = width - 2 - Object.values(fixed).reduce((sum, columns) => sum + columns + GAP, 0);
  const whyRoom = header.why ? Math.min(natural("why") + GAP, Math.floor(room * WHY_SHARE)) : 0;
  const fitted = fitColumns(room - whyRoom, {
    directory: Math.min(natural("directory"), Number.isFinite(width) ? MAX_DIRECTORY : width),
    turns: natural("turns"),
    title: natural("title"),
  });

  const titleCell = ({ title, vaultMarks, marks }: Cells, style: Palette): string =>
    clip(title, fitted.title - Bun.stringWidth(vaultMarks + marks)) + vaultMarks + (marks && style.dim(marks));
  const paddedTitle = header.why ? widest([header, ...body].map((cells) => titleCell(cells, PLAIN))) : 0;
  const line = (cells: Cells, style: Palette): string =>
    [
      padStart(cells.number, fixed.number),
      toolColor(style, cells.tool)(padEnd(cells.tool, fixed.tool)),
      style.dim(padEnd(cells.when, fixed.when)),
      style.dim(padEnd(cells.id, fixed.id)),
      fitted.directory > 0 && padEnd(clipStart(cells.directory, fitted.directory), fitted.directory),
      fitted.turns > 0 && style.dim(padStart(cells.turns, fitted.turns)),
      padEnd(titleCell(cells, style), paddedTitle),
      cells.why && style.dim(cells.why),
    ]
      .filter(Boolean)
      .join(" ".repeat(GAP));

  const lines = [colors.bold(`  ${line(header, PLAIN)}`)];
  for (const [at, { session, detail, heading }] of rows.entries()) {
    if (heading) lines.push(colors.bold(heading));
    lines.push(
      `${!session.machine && isHere(session.cwd) ? colors.green(hereMark) : " "} ${line(body[at] as Cells, colors)}`,
    );
    if (detail) lines.push(`${" ".repeat(2 + fixed.number + GAP)}${colors.dim(detailMark)} ${detail}`);
  }
  return lines.map((text) => clip(text, width));
}
