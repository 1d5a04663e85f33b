import { archivePath, type Salvaged, salvageArchive } from "../../../catalog/archive";
import { indexPath } from "../../../catalog/search";
import { indexEverything } from "../../../features/upkeep/indexing";
import { UsageError } from "../../../platform/errors";
import { formatBytes, plural } from "../../../platform/format";
import { expandPath, type Host, tildePath } from "../../../platform/host";
import { databaseBytes } from "../../../platform/sqlite";
import { defineCommand, jsonOption, yesOption } from "../command";
import { print, printJson, tell } from "../output";
import { withCatalog } from "../sessions";

function describeSalvage(host: Host, { path, sessions, partial, unidentified, forgotten }: Salvaged): string {
  return [
    `Salvaged ${plural(sessions, "session")}${partial > 0 ? `, ${partial} of them in part` : ""}.`,
    unidentified > 0 && `Parts of ${unidentified} more were found, but not which sessions they are.`,
    `The damaged archive stays in ${tildePath(host, path)} until you remove it.`,
    forgotten !== undefined &&
      `It named ${plural(forgotten, "forgotten session")}. The damage may have cost others, so look through cw full, and forget those again.`,
  ]
    .filter(Boolean)
    .join("\n");
}

export const index = defineCommand({
  usage: "[--salvage [FILE]]",
  details:
    "Search and the background process do this by themselves. It reads only what is new, and an interrupted run keeps\n" +
    "its work. Once everything is searchable, a large backlog of originals is left to the background process.",
  options: {
    salvage: { help: "first take what is still whole from a damaged archive, or from FILE" },
    wait: { help: "return only when the originals are kept too" },
    ...jsonOption,
    ...yesOption,
  },
  examples: ["cw index", "cw index --wait", "cw index --salvage"],
  async run({ host, flags, words }) {
    const [file, extra] = flags.salvage ? words : [undefined, ...words];
    if (extra !== undefined) throw new UsageError(`unexpected "${extra}"`, "only --salvage takes a file");
    const counts = await withCatalog(
      host,
      async (catalog) => {
        const salvaged = flags.salvage ? await salvageArchive(catalog, file && expandPath(host, file)) : undefined;
        if (salvaged) tell(describeSalvage(host, salvaged));
        const indexed = await indexEverything(catalog, flags);
        const problems = catalog.problems.map((problem) => ({ tool: "cw", ...problem }));
        return { ...indexed, salvaged, problems };
      },
      "Indexing",
    );
    const [archiveBytes, indexBytes] = [databaseBytes(archivePath(host)), databaseBytes(indexPath(host))];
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
