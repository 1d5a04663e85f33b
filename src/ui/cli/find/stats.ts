import { parseFilter } from "../../../catalog/sessions";
import { type Day, type Stats, statsWithTokens, type Tally } from "../../../features/insight/stats/stats";
import { formatDay } from "../../../platform/format";
import { type Host, tildePath } from "../../../platform/host";
import { oneLine } from "../../../session/text";
import { alignColumns } from "../../display/columns";
import { defineCommand, jsonOption } from "../command";
import { filterOptions, limitFrom } from "../filters";
import { print, printJson } from "../output";
import { withCatalog } from "../sessions";
import { tokenTables } from "./token-tables";

const TOP_ROWS = 10;

function table(heading: string, rows: [string, Tally][]): string {
  const day = (time: string | null): string => (time ? formatDay(Date.parse(time)) : "-");
  return alignColumns([
    [heading, "SESSIONS", "TURNS", "OLDEST", "NEWEST"],
    ...rows.map(([name, { sessions, turns, oldest, newest }]) => [
      name,
      `${sessions}`,
      `${turns}`,
      day(oldest),
      day(newest),
    ]),
  ]);
}

function dayTable(days: Day[]): string {
  return alignColumns([
    ["DAY", "SESSIONS", "TURNS", "TOOLS"],
    ...days.map(({ day, sessions, turns, tools }) => [day, `${sessions}`, `${turns}`, Object.keys(tools).join(", ")]),
  ]);
}

function tables(host: Host, totals: Stats): string[] {
  const named = (path: string, row: Tally): [string, Tally] => [oneLine(tildePath(host, path)) || "?", row];
  const tools = table("TOOL", [...totals.tools.map((row): [string, Tally] => [row.tool, row]), ["total", totals]]);
  if (totals.sessions === 0) return [tools];
  const projects = totals.projects.map((row) => named(row.root, row));
  const directories = totals.directories.map((row) => named(row.cwd, row));
  const places = [table("PROJECT", projects), table("DIRECTORY", directories)];
  const directoriesAddNothing = Bun.deepEquals(
    totals.projects.map(({ root, sessions }) => [root, sessions]),
    totals.directories.map(({ cwd, sessions }) => [cwd, sessions]),
  );
  return [tools, ...places.slice(0, directoriesAddNothing ? 1 : 2), dayTable(totals.days)];
}

export const stats = defineCommand({
  details:
    "A project is a git repository with all its worktrees, else a directory.\n" +
    "A session and its turns count on the day when it was last active.\n" +
    "Tokens count when they were spent, once each, those of subagents and rewound turns included.\n" +
    "COST is what the agents recorded, and an estimate at list prices (~) for the rest.",
  options: {
    ...filterOptions,
    limit: { value: "N", help: `N projects, directories, models, days and sessions, or all (${TOP_ROWS})` },
    all: { help: "count hidden sessions too" },
    ...jsonOption,
  },
  examples: ["cw stats", "cw stats --tool claude --since 1mo"],
  run: ({ host, flags }) =>
    withCatalog(
      host,
      async (catalog) => {
        const limit = limitFrom(flags) ?? TOP_ROWS;
        const totals = await statsWithTokens(
          catalog,
          { ...(await parseFilter(catalog, flags)), hidden: flags.all },
          limit,
        );
        const { tokens } = totals;
        const shown = {
          ...totals,
          projects: totals.projects.slice(0, limit),
          directories: totals.directories.slice(0, limit),
          days: totals.days.slice(0, limit),
          tokens: {
            ...tokens,
            models: tokens.models.slice(0, limit),
            projects: tokens.projects.slice(0, limit),
            days: tokens.days.slice(0, limit),
          },
        };
        if (flags.json) printJson(shown);
        else print([...tables(host, shown), ...(await tokenTables(catalog, shown.tokens))].join("\n\n"));
        return 0;
      },
      "Indexing",
    ),
});
