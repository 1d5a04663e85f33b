import { alignColumns } from "../../display/columns";
import { formatTime } from "../../display/format";
import { tildePath } from "../../platform/host";
import { oneLine } from "../../session/text";
import { collectStats, type Tally } from "../../stats/stats";
import { defineCommand, jsonOption } from "../command";
import { filterFrom, filterOptions, limitFrom } from "../filters";
import { print, printJson } from "../output";
import { withCatalog } from "../sessions";

const TOP_DIRECTORIES = 10;

function table(heading: string, rows: [string, Tally][]): string {
  const day = (time: string | null): string => (time ? formatTime(Date.parse(time)).slice(0, 10) : "-");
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

export const stats = defineCommand({
  options: {
    ...filterOptions,
    limit: { value: "N", help: `the top N directories, or all (${TOP_DIRECTORIES})` },
    all: { help: "count hidden sessions too" },
    ...jsonOption,
  },
  examples: ["cw stats", "cw stats --tool claude --since 1mo"],
  run: ({ host, flags }) =>
    withCatalog(host, async (catalog) => {
      const limit = limitFrom(flags) ?? TOP_DIRECTORIES;
      const totals = await collectStats(catalog, { ...filterFrom(host, flags), hidden: flags.all });
      const directories = totals.directories.slice(0, limit);
      if (flags.json) printJson({ ...totals, directories });
      else {
        print(table("TOOL", [...totals.tools.map((row): [string, Tally] => [row.tool, row]), ["total", totals]]));
        const named = directories.map((row): [string, Tally] => [oneLine(tildePath(host, row.cwd)) || "?", row]);
        if (named.length > 0) print(`\n${table("DIRECTORY", named)}`);
      }
      return 0;
    }),
});
