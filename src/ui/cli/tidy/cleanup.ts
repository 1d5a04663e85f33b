import { sessionJson } from "../../../catalog/sessions";
import { diskUsage, findLeftovers } from "../../../features/tidy/cleanup";
import { deleteSessions } from "../../../features/tidy/delete";
import { formatBytes, plural } from "../../../platform/format";
import { tildePath } from "../../../platform/host";
import { alignColumns } from "../../display/columns";
import { defineCommand, jsonOption, yesOption } from "../command";
import { print, printJson } from "../output";
import { withCatalog } from "../sessions";
import { question } from "../words";
import { agree, describeSession } from "./consent";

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
      return 0;
    }),
});
