import type { Catalog } from "../../../catalog/catalog";
import { isRowNumber, sessionJson, UnknownReference } from "../../../catalog/sessions";
import { checkMigration, migrate as migrateSession } from "../../../features/tidy/migrate";
import {
  type Left,
  type Migration,
  migrateProject,
  planProjectMigration,
} from "../../../features/tidy/migrate-project";
import { UsageError } from "../../../platform/errors";
import { isDirectory } from "../../../platform/files";
import { plural } from "../../../platform/format";
import { expandPath, type Host, tildePath } from "../../../platform/host";
import type { Session } from "../../../session/model";
import { defineCommand, type Flags, jsonOption, yesOption } from "../command";
import { print, printJson, warn } from "../output";
import { showProgress } from "../progress";
import { takeSession, withCatalog } from "../sessions";
import { describeSession } from "../tidy/consent";

const options = {
  "dry-run": { help: "print what would be copied, and do nothing" },
  ...jsonOption,
  ...yesOption,
} as const;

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

function printMigration(host: Host, { session, directory }: Migration): void {
  print(`Would copy to ${tildePath(host, directory)}: ${describeSession(session)}`);
}

function migrationJson({ session, directory }: Migration): object {
  return { ...sessionJson(session), to: directory };
}

function reportLeft(left: Left[], verb: string): number {
  for (const { session, reason } of left) warn(`${verb} ${describeSession(session)}: ${reason}`);
  return left.length > 0 ? 1 : 0;
}

async function migrateFolder(
  catalog: Catalog,
  from: string,
  to: string,
  flags: Flags<typeof options>,
): Promise<number> {
  const { host } = catalog;
  const plan = await planProjectMigration(catalog, expandPath(host, from), expandPath(host, to));
  if (flags["dry-run"]) {
    if (flags.json) printJson(plan.migrations.map(migrationJson));
    else if (plan.migrations.length === 0) print("Would copy no session.");
    else for (const migration of plan.migrations) printMigration(host, migration);
    return reportLeft(plan.left, "would leave");
  }
  using progress = showProgress("Copying sessions");
  const { copies, left } = await migrateProject(catalog, plan, progress.update);
  progress[Symbol.dispose]();
  if (flags.json) printJson(copies.map(sessionJson));
  else print(`Copied ${plural(copies.length, "session")} to ${tildePath(host, plan.to)}.`);
  return reportLeft(left, "left");
}

export const migrate = defineCommand({
  usage: "REF DIR | OLD_DIR NEW_DIR",
  details:
    "For a project that has moved. A session's own records are copied to a new session in DIR, and the original folds\n" +
    "into its thread. With two directories it does that for the whole project, whose memories and notes follow.",
  options,
  examples: ["cw migrate ~/projects/old-name ~/projects/new-name", "cw migrate 3 ~/projects/new-name"],
  run: ({ host, flags, words }) =>
    withCatalog(host, async (catalog) => {
      const [from = "", to = ""] = words;
      const taken = await sessionUnlessFolder(catalog, words);
      if (!taken) return migrateFolder(catalog, from, to, flags);
      const { session, rest } = taken;
      if (rest.length !== 1)
        throw new UsageError("name one directory after the session", "as in cw migrate 3 ~/projects/new-name");
      const directory = expandPath(host, rest[0] as string);
      if (flags["dry-run"]) {
        checkMigration(session, directory);
        if (flags.json) printJson(migrationJson({ session, directory }));
        else printMigration(host, { session, directory });
        return 0;
      }
      const copy = await migrateSession(catalog, session, directory);
      if (flags.json) printJson(sessionJson(copy));
      else print(`Copied to ${copy.tool} ${copy.id}; cw ${copy.id} resumes it.`);
      return 0;
    }),
});
