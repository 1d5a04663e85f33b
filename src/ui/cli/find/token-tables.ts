import type { TokenStats, Tokens } from "../../../features/insight/stats/tokens";
import { type Host, tildePath } from "../../../platform/host";
import { oneLine } from "../../../session/text";
import { drawsUnicode, palette } from "../../display/colors";
import { clipStart, padEnd, padStart, widest } from "../../display/columns";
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

function formatCost(cost: number | null): string {
  if (cost === null) return "-";
  return cost < 0.005 ? "<$0.01" : `$${cost.toFixed(2)}`;
}

/** Anything above nothing shows. */
function bar(columns: number, unicode: boolean): string {
  if (!unicode) return "#".repeat(Math.ceil(columns));
  const eighths = Math.ceil(columns * 8);
  return "█".repeat(Math.floor(eighths / 8)) + EIGHTHS[eighths % 8];
}

/** Tables whose columns line up with each other's, with a bar for each row's total. None when there are no tokens. */
export async function tokenTables(host: Host, stats: TokenStats): Promise<string[]> {
  if (stats.tools.length === 0) return [];
  const colors = await palette(host);
  const tables: [heading: string, rows: Row[]][] = [
    ["BY TOOL", [...stats.tools.map((row): Row => [row.tool, row]), ["total", stats]]],
    ["BY MODEL", stats.models.map((row) => [row.model || "?", row])],
    ["BY PROJECT", stats.projects.map((row) => [oneLine(tildePath(host, row.root)) || "?", row])],
    ["BY DAY", stats.days.map((row) => [row.day, row])],
  ];
  const costed = stats.cost !== null;
  const headings = ["INPUT", "OUTPUT", "CACHE R", "CACHE W", "TOKENS", ...(costed ? ["COST"] : [])];
  const figures = ({ input, output, cacheRead, cacheWrite, total, cost }: Tokens): string[] => [
    ...[input, output, cacheRead, cacheWrite, total].map(formatCount),
    ...(costed ? [formatCost(cost)] : []),
  ];
  const widths = figures(stats).map((figure, at) => widest([figure, headings[at] as string, "<$0.01"]));
  const room = outputWidth(host) - widths.reduce((sum, width) => sum + width + 2, 2);
  const names = tables.flatMap(([heading, rows]) => [heading, ...rows.map(([name]) => name)]);
  const nameWidth = Math.min(widest(names), MAX_NAME, Math.max(MIN_NAME, room - MIN_BAR));
  const barWidth = Math.max(0, Math.min(MAX_BAR, room - nameWidth));
  const line = (name: string, cells: string[]): string =>
    [padEnd(clipStart(name, nameWidth), nameWidth), ...cells.map((cell, at) => padStart(cell, widths[at] ?? 0))].join(
      "  ",
    );

  return tables.map(([heading, rows]) => {
    const most = rows.reduce((top, [, tokens]) => (tokens === stats ? top : Math.max(top, tokens.total)), 1);
    const body = rows.map(([name, tokens]) => {
      const drawn = tokens === stats ? "" : bar((barWidth * tokens.total) / most, drawsUnicode(host));
      return line(name, figures(tokens)) + (drawn && `  ${colors.cyan(drawn)}`);
    });
    return [line(heading, headings), ...body].join("\n");
  });
}
