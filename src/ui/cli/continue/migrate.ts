import { sessionJson } from "../../../catalog/sessions";
import { migrate as migrateSession } from "../../../features/tidy/migrate";
import { UsageError } from "../../../platform/errors";
import { expandPath } from "../../../platform/host";
import { defineCommand, jsonOption, yesOption } from "../command";
import { print, printJson } from "../output";
import { takeSession, withCatalog } from "../sessions";

export const migrate = defineCommand({
  usage: "REF DIR",
  details:
    "For a project that has moved. The session's own records are copied to a new session in DIR; the original stays.",
  options: { ...jsonOption, ...yesOption },
  examples: ["cw migrate 3 ~/projects/new-name"],
  run: ({ host, flags, words }) =>
    withCatalog(host, async (catalog) => {
      const { session, rest } = await takeSession(catalog, words);
      if (rest.length !== 1)
        throw new UsageError("name one directory after the session", "as in cw migrate 3 ~/projects/new-name");
      const copy = await migrateSession(catalog, session, expandPath(host, rest[0] as string));
      if (flags.json) printJson(sessionJson(copy));
      else print(`Copied to ${copy.tool} ${copy.id}; cw ${copy.id} resumes it.`);
    }),
});
