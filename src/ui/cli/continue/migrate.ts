import type { Catalog } from "../../../catalog/catalog";
import { isRowNumber, sessionJson, UnknownReference } from "../../../catalog/sessions";
import { migrate as migrateSession } from "../../../features/tidy/migrate";
import { migrateProject } from "../../../features/tidy/migrate-project";
import { UsageError } from "../../../platform/errors";
import { isDirectory } from "../../../platform/files";
import { plural } from "../../../platform/format";
import { expandPath, tildePath } from "../../../platform/host";
import type { Session } from "../../../session/model";
import { defineCommand, jsonOption, yesOption } from "../command";
import { print, printJson, warn } from "../output";
import { showProgress } from "../progress";
import { takeSession, withCatalog } from "../sessions";
import { describeSession } from "../tidy/consent";

/** The old folder is usually gone, so the first of two words is taken for it unless it names a session. */
async function sessionUnlessFolder(
  catalog: Catalog,
  words: string[],
): Promise<{ session: Session; rest: string[] } | undefined> {
  if (
    words.length === 2 &&
    isDirectory(expandPath(catalog.host, words[0] as string)) &&
    !isRowNumber(words[0] as string)
  )
    return undefined;
  return takeSession(catalog, words).catch((error: unknown) => {
    if (words.length === 2 && error instanceof UnknownReference) return undefined;
    throw error;
  });
}

async function migrateFolder(catalog: Catalog, from: string, to: string, json: boolean | undefined): Promise<number> {
  const { host } = catalog;
  using progress = showProgress("Copying sessions");
  const { copies, left } = await migrateProject(catalog, expandPath(host, from), expandPath(host, to), progress.update);
  progress[Symbol.dispose]();
  if (json) printJson(copies.map(sessionJson));
  else print(`Copied ${plural(copies.length, "session")} to ${tildePath(host, expandPath(host, to))}.`);
  for (const { session, reason } of left) warn(`left ${describeSession(session)}: ${reason}`);
  return left.length > 0 ? 1 : 0;
}

export const migrate = defineCommand({
  usage: "REF DIR | OLD_DIR NEW_DIR",
  details:
    "For a project that has moved. A session's own records are copied to a new session in DIR, and the original folds\n" +
    "into its thread. With two directories it does that for the whole project, whose memories and notes follow.",
  options: { ...jsonOption, ...yesOption },
  examples: ["cw migrate ~/projects/old-name ~/projects/new-name", "cw migrate 3 ~/projects/new-name"],
  run: ({ host, flags, words }) =>
    withCatalog(host, async (catalog) => {
      const [from = "", to = ""] = words;
      const taken = await sessionUnlessFolder(catalog, words);
      if (!taken) return migrateFolder(catalog, from, to, flags.json);
      const { session, rest } = taken;
      if (rest.length !== 1)
        throw new UsageError("name one directory after the session", "as in cw migrate 3 ~/projects/new-name");
      const copy = await migrateSession(catalog, session, expandPath(host, rest[0] as string));
      if (flags.json) printJson(sessionJson(copy));
      else print(`Copied to ${copy.tool} ${copy.id}; cw ${copy.id} resumes it.`);
      return 0;
    }),
});
