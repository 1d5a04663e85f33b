import type { Catalog } from "../../catalog/catalog";
import { sameDirectoryAs, shortIds } from "../../catalog/sessions";
import { vaultMarker } from "../../features/knowledge/notes/marks";
import { type Session, topicText } from "../../session/model";
import { nameOnOneLine } from "../../session/text";
import { drawsUnicode, type Palette, PLAIN, palette, toolColor } from "../display/colors";
import { clip, clipLabel, padEnd, padStart, widest } from "../display/columns";
import { vaultSuffix } from "../display/marks";
import { fitTopic, leftOff, projectLabels, routeText, subjectOf } from "../display/sessions";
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
  cells?: Partial<Omit<Cells, "title">>;
}

/** An aside is a line among the rows that has no number. */
export interface Aside {
  aside: string;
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
  project: string;
  turns: string;
  title: string;
  vaultMarks: string;
  marks: string;
  /** `why` is a last column, for the judge's reasons. It is there when the header names it. */
  why: string;
}

const GAP = 2;
/** The margin holds the mark of a session from the current directory. */
const MARGIN = 2;
/** A window narrower than this has one space between the columns that precede the title, and no room for a route. */
const WIDE = 100;
const PROJECT = { least: 10, most: 28 };
/** A title with less than the least room costs the project its column, and one with less than plenty costs the turns. */
const TITLE = { least: 20, plenty: 60 };
const WHY_SHARE = 0.5;

const GLYPHS = {
  unicode: { here: "▸", detail: "↳", pinned: "★", handedTo: " → " },
  ascii: { here: ">", detail: "-", pinned: "*", handedTo: " > " },
};

export function leftOffLine(session: Session, colors: Palette): string | undefined {
  const words = leftOff(session);
  return words && colors.dim(words);
}

function marksOf(session: Session, words: Wording): string {
  const { source, hidden, hiddenByUser, companion, account, machine, standing } = session;
  const text = words.strings.marks;
  const whereabouts = machine
    ? `[${words.fill(text.machine, { machine })}]`
    : !source && hidden !== "prompts-only" && `[${text.kept}]`;
  const compared = standing && `[${words.fill(text[standing.state], { machine: standing.machine })}]`;
  const why = hidden ?? (hiddenByUser && "hidden");
  const marks = [companion && "[C]", account && `@${account}`, whereabouts, compared, why && `[${text[why]}]`];
  return marks.map((mark) => (mark ? ` ${mark}` : "")).join("");
}

/** The turns go first, then the project shrinks, and then it goes, before the title loses its room. */
function fitColumns(
  room: number,
  gap: number,
  wanted: Record<"project" | "turns" | "title", number>,
): Pick<Layout, "project" | "turns"> {
  const taken = (width: number): number => width && width + gap;
  const spare = room - Math.min(wanted.title, TITLE.plenty);
  const turns = spare >= taken(wanted.project) + taken(wanted.turns) ? wanted.turns : 0;
  const shrunk = Math.min(wanted.project, Math.max(spare - gap, Math.floor(room / 4), PROJECT.least));
  const project = room - taken(shrunk) < Math.min(wanted.title, TITLE.least) ? 0 : shrunk;
  return { project, turns };
}

/** Three cells in four fit in this width. */
function usualWidth(cells: string[]): number {
  return cells.map((cell) => Bun.stringWidth(cell)).sort((a, b) => a - b)[Math.floor((cells.length - 1) * 0.75)] ?? 0;
}

/** A column of no width is left out. `titleEnd` is how far a row's title may reach. */
type Layout = Record<"number" | "tool" | "when" | "id" | "project" | "turns" | "gap" | "titleEnd", number>;

function layOut(header: Cells, body: Cells[], width: number): Layout {
  const gap = width < WIDE ? 1 : GAP;
  const natural = (column: keyof Cells): number => widest([header, ...body].map((cells) => cells[column]));
  const fixed = {
    number: natural("number"),
    tool: width < WIDE ? widest([header, ...body].map(({ tool }) => tool.replace(/.* [→>] /, ""))) : natural("tool"),
    when: natural("when"),
    id: Math.max(Bun.stringWidth(header.id), usualWidth(body.map(({ id }) => id))),
  };
  const room = width - MARGIN - (GAP - gap) - Object.values(fixed).reduce((sum, columns) => sum + columns + gap, 0);
  const why = header.why ? Math.min(natural("why") + GAP, Math.floor(room * WHY_SHARE)) : 0;
  const { project, turns } = fitColumns(room - why, gap, {
    project: header.project ? Math.min(natural("project"), Number.isFinite(width) ? PROJECT.most : width) : 0,
    turns: natural("turns"),
    title: natural("title"),
  });
  return { ...fixed, project, turns, gap, titleEnd: width - MARGIN - why };
}

/** A long id or route pushes the rest of its own row along, until a later cell has room to spare. */
function leadOf(cells: Cells, layout: Layout, style: Palette, session?: Session): string {
  let lead = padStart(cells.number, layout.number);
  let edge = layout.number;
  const add = (text: string, width: number): void => {
    edge += layout.gap + width;
    lead = padEnd(lead + " ".repeat(layout.gap) + text, edge);
  };
  add(toolColor(style, session?.route ? session.tool : cells.tool)(cells.tool), layout.tool);
  add(session?.running ? style.bold(style.green(cells.when)) : style.dim(cells.when), layout.when);
  add(style.dim(cells.id), layout.id);
  if (layout.project > 0) add(clipLabel(cells.project, layout.project), layout.project);
  if (layout.turns > 0) add(style.dim(padStart(cells.turns, layout.turns)), layout.turns);
  return lead + " ".repeat(GAP);
}

export async function sessionTable(
  catalog: Catalog,
  entries: (TableRow | Aside)[],
  options: TableOptions = {},
): Promise<string[]> {
  const { host } = catalog;
  const colors = options.plain ? PLAIN : await palette(host);
  const width = outputWidth(host);
  const glyphs = GLYPHS[drawsUnicode(host) ? "unicode" : "ascii"];
  const words = await userWords();
  const { listing, marks } = words.strings;
  const rows = entries.filter((entry) => "session" in entry);
  const sessions = rows.map((row) => row.session);
  const [isHere, inVault] = [sameDirectoryAs(host.cwd), vaultMarker(catalog)];
  const [ids, projects] = [shortIds(catalog, sessions), projectLabels(host, sessions)];

  const header: Cells = { ...listing.columns, number: "#", vaultMarks: "", marks: "", why: "", ...options.header };
  // In a window, a project that every row shares is named once, in the header.
  const [shared] = Number.isFinite(width) && new Set(projects).size === 1 ? projects : [];
  if (shared)
    Object.assign(header, {
      project: "",
      title: `${header.title} (${words.fill(listing.inProject, { project: shared })})`,
    });
  const body = rows.map(
    ({ session, cells }, at): Cells => ({
      number: String(at + 1),
      tool: routeText(session, glyphs.handedTo) ?? session.tool,
      when: session.running ? marks.open : session.updated ? words.age(session.updated) : "?",
      id: nameOnOneLine((!options.fullIds && ids.get(session.id)) || session.id),
      project: projects[at] || "?",
      turns: session.machine && !session.turns ? "?" : String(session.turns),
      title: topicText(session),
      vaultMarks: vaultSuffix(host, colors, inVault(session)),
      marks: marksOf(session, words),
      why: "",
      ...cells,
    }),
  );
  const layout = layOut(header, body, width);
  const drawn = sessions.map((session, at) => {
    const cells = body[at] as Cells;
    const pin = session.pinned ? `${colors.yellow(glyphs.pinned)} ` : "";
    const lead = leadOf(cells, layout, colors, session) + pin;
    const suffix = cells.vaultMarks + (cells.marks && colors.dim(cells.marks));
    return lead + fitTopic(subjectOf(session), layout.titleEnd - Bun.stringWidth(lead + suffix), colors.cyan) + suffix;
  });
  const top = clip(leadOf(header, layout, PLAIN) + header.title, layout.titleEnd);
  const whyAt = header.why ? widest([top, ...drawn]) + GAP : 0;
  const withWhy = (line: string, why: string): string => (why ? padEnd(line, whyAt) + why : line);
  const underRow = (mark: string): string =>
    " ".repeat(MARGIN) + padStart(mark, layout.number) + " ".repeat(layout.gap);

  const lines = [colors.bold(" ".repeat(MARGIN) + withWhy(top, header.why))];
  let at = 0;
  for (const entry of entries) {
    if ("aside" in entry) {
      lines.push(colors.dim(underRow("+") + entry.aside));
      continue;
    }
    const { session, detail, heading } = entry;
    const [line, { why }] = [drawn[at] as string, body[at++] as Cells];
    const here = !session.machine && isHere(session.cwd) ? colors.green(glyphs.here) : "";
    if (heading) lines.push(colors.bold(heading));
    lines.push(padEnd(here, MARGIN) + withWhy(line, why && colors.dim(why)));
    if (detail) lines.push(`${underRow("")}${colors.dim(glyphs.detail)} ${detail}`);
  }
  return lines.map((text) => clip(text, width));
}
