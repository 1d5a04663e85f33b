import { parseTools } from "../../../catalog/sessions";
import { type StoreSurvey, surveyStore } from "../../../features/upkeep/health/stores";
import { formatAge, formatBytes } from "../../../platform/format";
import { alignColumns } from "../../display/columns";
import { placesByTool, type ToolPlaces } from "../../display/places";
import { defineCommand, jsonOption } from "../command";
import { toolOption } from "../filters";
import { print, printJson } from "../output";
import { withCatalog } from "../sessions";

function rowOf({ tool, found, where }: ToolPlaces<StoreSurvey>): string[] {
  if (found.length === 0) return [tool, "not found", "", "", where];
  const total = (field: "transcripts" | "bytes"): number => found.reduce((sum, store) => sum + store[field], 0);
  const changed = Math.max(...found.map(({ modified }) => (modified ? Date.parse(modified) : 0)));
  return [tool, `${total("transcripts")}`, formatBytes(total("bytes")), changed ? formatAge(changed) : "", where];
}

export const scan = defineCommand({
  details: "The first thing to run when a session seems to be missing. With --tool, each store has a line of its own.",
  options: { ...toolOption, ...jsonOption },
  examples: ["cw scan", "cw scan --json"],
  run: ({ host, flags }) =>
    withCatalog(host, async (catalog) => {
      const surveys = catalog
        .stores({ tools: parseTools(flags.tool), subagents: true })
        .map((store) => surveyStore(catalog, store));
      if (flags.json) printJson(surveys);
      else {
        const rows = (flags.tool ? surveys.map((survey) => [survey]) : [surveys])
          .flatMap((stores) => placesByTool(host, stores))
          .map(rowOf);
        print(alignColumns([["TOOL", "TRANSCRIPTS", "SIZE", "CHANGED", "STORE"], ...rows]));
      }
    }),
});
