import { activityProbe, sessionJson } from "../../../catalog/sessions";
import { diskUsage, findLeftovers } from "../../../features/tidy/cleanup";
import { checkDeletable, deleteSessions } from "../../../features/tidy/delete";
import { formatBytes, plural } from "../../../platform/format";
import { tildePath } from "../../../platform/host";
import { alignColumns } from "../../display/columns";
import { defineCommand, jsonOption, yesOption } from "../command";
import { print, printJson } from "../output";
import { everyReference, everySession, withCatalog } from "../sessions";
import { question } from "../words";
import { agree, describeSession, usesForeignListing } from "./consent";

export const cleanup = defineCommand({
  details: "Sessions in which nothing was said go to the trash, from which cw restore brings them back.",
  options: { "dry-run": { help: "show what would go, and move nothing" }, ...jsonOption, ...yesOption },
  examples: ["cw cleanup --dry-run", "cw cleanup -y"],
  run: ({ host, flags }) =>
    withCatalog(host, async (catalog) => {
      const dryRun = flags["dry-run"] ?? false;
      const sessions = await findLeftovers(catalog);
      const count = plural(sessions.length, "empty session");
      if (!dryRun && sessions.length > 0) {
        await agree(await question("trashEmpty", { count: sessions.length }), sessions, {
          yes: flags.yes,
          foreign: false,
        });
        await deleteSessions(catalog, sessions);
      }
      const usage = diskUsage(host);
      if (flags.json) printJson({ dryRun, sessions: sessions.map(sessionJson), usage });
      else {
        if (dryRun) for (const session of sessions) print(`  ${describeSession(session)}`);
        print(
          sessions.length === 0
            ? "There are no empty sessions.\n"
            : `${dryRun ? "Would move" : "Moved"} ${count} to the trash.\n`,
        );
        print(alignColumns(usage.map(({ name, path, bytes }) => [name, formatBytes(bytes), tildePath(host, path)])));
      }
    }),
});

export const remove = defineCommand({
  usage: "REF...",
  details:
    "Every file of each session goes to cw's trash, and cw restore brings it back. A running session is refused.",
  options: { force: { help: "delete a session that was active in the last five minutes" }, ...yesOption },
  examples: ["cw delete 7", "cw delete 3 4 327e2ad9 -y", "cw 7 delete"],
  run: ({ host, flags, words }) =>
    withCatalog(host, async (catalog) => {
      catalog.includesForgotten = true;
      const sessions = await everySession(catalog, words);
      await checkDeletable(sessions, activityProbe(host), flags.force);
      const foreign = usesForeignListing(catalog, everyReference(words));
      await agree(await question("trash", { count: sessions.length }), sessions, { yes: flags.yes, foreign });
      await deleteSessions(catalog, sessions, flags.force);
      for (const { tool, id } of sessions) print(`Deleted ${tool} ${id}; cw restore ${id} undoes it.`);
    }),
});
