import { alignColumns } from "../../display/columns";
import { formatAge, formatBytes } from "../../display/format";
import { surveyStore } from "../../health/stores";
import { tildePath } from "../../platform/host";
import { defineCommand, jsonOption } from "../command";
import { toolOption, toolsFrom } from "../filters";
import { print, printJson } from "../output";
import { withCatalog } from "../sessions";

export const scan = defineCommand({
  details: "The first thing to run when a session seems to be missing.",
  options: { ...toolOption, ...jsonOption },
  examples: ["cw scan", "cw scan --json"],
  run: ({ host, flags }) =>
    withCatalog(host, async (catalog) => {
      const surveys = catalog
        .stores({ tools: toolsFrom(flags), subagents: true })
        .map((store) => surveyStore(catalog, store));
      if (flags.json) printJson(surveys);
      else {
        const rows = surveys
          .toSorted((a, b) => Number(b.exists) - Number(a.exists))
          .map(({ tool, root, exists, transcripts, bytes, modified }) => [
            tool,
            ...(exists ? [`${transcripts}`, formatBytes(bytes)] : ["not found", ""]),
            modified ? formatAge(Date.parse(modified)) : "",
            tildePath(host, root),
          ]);
        print(alignColumns([["TOOL", "TRANSCRIPTS", "SIZE", "CHANGED", "STORE"], ...rows]));
      }
      return 0;
    }),
});
