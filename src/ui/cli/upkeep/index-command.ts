import { archivePath } from "../../../catalog/archive";
import { indexPath } from "../../../catalog/search";
import { indexEverything } from "../../../features/upkeep/indexing";
import { statOf } from "../../../platform/files";
import { formatBytes, plural } from "../../../platform/format";
import { defineCommand, jsonOption, yesOption } from "../command";
import { print, printJson } from "../output";
import { withCatalog } from "../sessions";

export const index = defineCommand({
  details:
    "Search and the background process do this by themselves. It reads only what is new, and an interrupted run keeps\n" +
    "its work. Once everything is searchable, a large backlog of originals is left to the background process.",
  options: { wait: { help: "return only when the originals are kept too" }, ...jsonOption, ...yesOption },
  examples: ["cw index", "cw index --wait"],
  async run({ host, flags }) {
    const counts = await withCatalog(
      host,
      async (catalog) => {
        const indexed = await indexEverything(catalog, flags);
        const problems = catalog.problems.map((problem) => ({ tool: "cw", ...problem }));
        return { ...indexed, problems };
      },
      "Indexing",
    );
    const [archiveBytes = 0, indexBytes = 0] = [archivePath(host), indexPath(host)].map((path) => statOf(path)?.size);
    if (flags.json) printJson({ ...counts, archiveBytes, indexBytes });
    else {
      const sizes = `archive ${formatBytes(archiveBytes)}, index ${formatBytes(indexBytes)}`;
      print(`${plural(counts.sessions, "session")} indexed, ${counts.refreshed} of them just now (${sizes})`);
      const next = counts.inBackground
        ? "are being kept in the background"
        : "are not kept yet; cw index --wait keeps them";
      if (counts.awaitingOriginals > 0)
        print(`The originals of ${plural(counts.awaitingOriginals, "session")} ${next}`);
    }
    return counts.problems.length > 0 ? 1 : 0;
  },
});
