import type { Catalog } from "../../../catalog/catalog";
import { shortIds } from "../../../catalog/sessions";
import type { Spend } from "../../../features/insight/stats/stats";
import type { Tokens } from "../../../features/insight/stats/tokens";
import { tildePath } from "../../../platform/host";
import { nameOnOneLine, oneLine } from "../../../session/text";
import { drawsUnicode, palette } from "../../display/colors";
import { alignColumns, clip, clipStart, padEnd, padStart, widest } from "../../display/columns";
import { costText, plainDollars } from "../../display/cost";
import { outputWidth } from "../output";

type Row = [name: string, tokens: Tokens];

const MAX_BAR = 20;
const MIN_BAR = 6;
const MIN_NAME = 16;
const MAX_NAME = 40;
const EIGHTHS = ["", ..."▏▎▍▌▋▊▉"];

/** Three digits: `987`, `9.87k`, `98.7M`. */
function formatCount(count: number): string {
  const rounded = Number(count.toPrecision(3));
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, rounded)) / 3));
  return power === 0 ? `${count}` : (rounded / 1000 ** power).toPrecision(3) + " kMBT"[power];
}

function formatCost(tokens: Tokens): string {
  return costText(tokens) || "no price";
}

/** Anything above nothing shows. */
function bar(columns: number, unicode: boolean): string {
  if (!unicode) return "#".repeat(Math.ceil(columns));
  const eighths = Math.ceil(columns * 8);
  return "█".repeat(Math.floor(eighths / 8)) + EIGHTHS[eighths % 8];
}

function sessionLines(catalog: Catalog, { sessions }: Spend): string[] {
  const ids = shortIds(
    catalog,
    sessions.map(({ id }) => ({ id })),
  );
  const costWidth = widest(sessions.map(formatCost));
  const rows = sessions.map((row) => [
    row.tool,
    nameOnOneLine(ids.get(row.id) ?? row.id),
    padStart(formatCount(row.total), "TOKENS".length),
    padStart(formatCost(row), costWidth),
    row.topic,
  ]);
  const lines = alignColumns([["BY SESSION", "ID", "TOKENS", padStart("COST", costWidth), "TITLE"], ...rows]).split(
    "\n",
  );
  return lines.map((line) => clip(line, outputWidth(catalog.host)));
}

/** Says what the costs include and what they lack. */
function notes({ cost, estimatedCost, unpricedTokens, unpricedModels, uncountedTools }: Spend): string[] {
  const recorded = cost ? ` The agents recorded ${plainDollars(cost)} of the total.` : "";
  return [
    estimatedCost && `~ is an estimate at the models' list prices.${recorded}`,
    unpricedTokens &&
      `${cost === null && estimatedCost === null ? "No cost is known for" : "+ is a partial sum. It lacks"} ${formatCount(unpricedTokens)} tokens of models with no price: ` +
        `${unpricedModels.map((model) => model || "?").join(", ")}.\n` +
        `To give one: cw config set prices.MODEL '{"input": 3, "output": 15}'`,
    uncountedTools.length && `No figure includes ${uncountedTools.join(", ")}, for which no tokens are recorded.`,
  ].filter((note) => typeof note === "string");
}

/** Tables whose columns line up with each other's, with a bar for each row's total. None when there are no tokens. */
export async function tokenTables(catalog: Catalog, stats: Spend): Promise<string[]> {
  const { host } = catalog;
  if (stats.tools.length === 0) return [];
  const colors = await palette(host);
  const costed = costText(stats) !== "";
  const tables: [heading: string, rows: Row[]][] = [
    ["BY TOOL", [...stats.tools.map((row): Row => [row.tool, row]), ["total", stats]]],
    ["BY MODEL", stats.models.map((row) => [row.model || "?", row])],
    ["BY PROJECT", stats.projects.map((row) => [oneLine(tildePath(host, row.root)) || "?", row])],
    ["BY DAY", stats.days.map((row) => [row.day, row])],
  ];
  const headings = ["INPUT", "OUTPUT", "CACHE R", "CACHE W", "TOKENS", ...(costed ? ["COST"] : [])];
  const figures = (tokens: Tokens): string[] => [
    ...[tokens.input, tokens.output, tokens.cacheRead, tokens.cacheWrite, tokens.total].map(formatCount),
    ...(costed ? [formatCost(tokens)] : []),
  ];
  const cells = [headings, ...tables.flatMap(([, rows]) => rows.map(([, tokens]) => figures(tokens)))];
  const widths = headings.map((_, at) => widest(cells.map((row) => row[at] as string)));
  const room = outputWidth(host) - widths.reduce((sum, width) => sum + width + 2, 2);
  const names = tables.flatMap(([heading, rows]) => [heading, ...rows.map(([name]) => name)]);
  const nameWidth = Math.min(widest(names), MAX_NAME, Math.max(MIN_NAME, room - MIN_BAR));
  const barWidth = Math.max(0, Math.min(MAX_BAR, room - nameWidth));
  const line = (name: string, cells: string[]): string =>
    [padEnd(clipStart(name, nameWidth), nameWidth), ...cells.map((cell, at) => padStart(cell, widths[at] ?? 0))].join(
      "  ",
    );

  const drawnTables = tables.map(([heading, rows]) => {
    const most = rows.reduce((top, [, tokens]) => (tokens === stats ? top : Math.max(top, tokens.total)), 1);
    const body = rows.map(([name, tokens]) => {
      const drawn = tokens === stats ? "" : bar((barWidth * tokens.total) / most, drawsUnicode(host));
      return line(name, figures(tokens)) + (drawn && `  ${colors.cyan(drawn)}`);
    });
    return [line(heading, headings), ...body].join("\n");
  });
  const legend = Bun.wrapAnsi(notes(stats).join("\n"), Math.min(outputWidth(host), 1000));
  return [...drawnTables, sessionLines(catalog, stats).join("\n"), legend].filter(Boolean);
}
