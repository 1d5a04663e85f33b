import { archivedCount, archivePath } from "../../../catalog/archive";
import { indexPath } from "../../../catalog/search";
import { statOf } from "../../../platform/files";
import { formatBytes, plural } from "../../../platform/format";
import { defineCommand, jsonOption, yesOption } from "../command";
import { print, printJson } from "../output";
import { withCatalog } from "../sessions";

export const index = defineCommand({
  details:
    "Search does this by itself. Run it to keep sessions that an agent would delete before your next search.\n" +
    "It reads only what is new, and an interrupted run keeps its work.",
  options: { ...jsonOption, ...yesOption },
  examples: ["cw index"],
  async run({ host, flags }) {
    const counts = await withCatalog(
      host,
      async (catalog) => {
        const { refreshed } = await catalog.refresh({ requireWritable: true });
        const problems = catalog.problems.map((problem) => ({ tool: "cw", ...problem }));
        return { sessions: archivedCount(catalog), refreshed, problems };
      },
      "Indexing",
    );
    const [archiveBytes = 0, indexBytes = 0] = [archivePath(host), indexPath(host)].map((path) => statOf(path)?.size);
    if (flags.json) printJson({ ...counts, archiveBytes, indexBytes });
    else {
      const sizes = `archive ${formatBytes(archiveBytes)}, index ${formatBytes(indexBytes)}`;
      print(`${plural(counts.sessions, "session")} indexed, ${counts.refreshed} of them just now (${sizes})`);
    }
    return counts.problems.length > 0 ? 1 : 0;
  },
});
