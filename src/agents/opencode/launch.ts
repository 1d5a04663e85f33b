import { existsSync } from "node:fs";
import { CwError } from "../../platform/errors";
import { isDirectory } from "../../platform/files";
import { expandPath, type Host } from "../../platform/host";
import { openForeignDatabase } from "../../platform/sqlite";
import type { Session, Source } from "../../session/model";
import type { LaunchFlags, LaunchPlan } from "../agent";
import { refuseFlag, when } from "../arguments";
import { isInDatabase, type SessionTable, sessionRows, sessionTables } from "../opencode-format";
import { promptFlag, splitPrompt } from "../prompt-flag";
import { activeDatabase, databaseEnvironment, installedTable, VERSION_OF } from "./program";

export async function launchOpenCode(flags: LaunchFlags, host: Host): Promise<LaunchPlan> {
  refuseFlag("opencode", "--add-dir", flags.addDirs.length > 0);
  const options = [
    ...when(flags.continue, "-c"),
    ...when(flags.model, "-m", flags.model),
    ...when(flags.yolo, "--auto"),
  ];
  if (flags.print) return { argv: ["opencode", "run", ...options, ...flags.rest] };
  if (flags.model)
    refuseFlag("OpenCode 2's screen", "-m", (await installedTable(host)) === "session_v2", "add -p, or pick it there");
  // To its screen a plain word is a directory.
  const { prompt, others } = splitPrompt(flags);
  const words = isDirectory(expandPath(host, prompt)) ? flags.rest : [...promptFlag("--prompt", prompt), ...others];
  return { argv: ["opencode", ...options, ...words] };
}

/** The one version that has a session as it now stands; undefined when whichever is installed has. */
function neededTable({ path, id }: Source): SessionTable | undefined {
  using db = openForeignDatabase(path);
  const [current, other] = sessionRows(db, id);
  // Until 2.x has made its tables it has yet to copy the 1.x sessions, and it does so when it starts.
  const shared = other ? other.time_updated === current?.time_updated : !sessionTables(db).includes("session_v2");
  return shared ? undefined : current?.table;
}

/** Given an id that it lacks, 2.x would open an empty session, and either would open a stale copy, without a word. */
export async function resumeOpenCode({ id, source }: Session, prompt: string, host: Host): Promise<LaunchPlan> {
  const anew = `cw resume ${id} --cwd . continues it anew`;
  const argv = ["opencode", "-s", id, ...promptFlag("--prompt", prompt)];
  if (!source || !isInDatabase(source)) {
    if (!existsSync(activeDatabase(host))) return { argv };
    throw new CwError("OpenCode's database lacks this session, which is only in its older files", anew);
  }
  const needed = neededTable(source);
  const env = databaseEnvironment(source.path, host);
  const installed = needed || env.OPENCODE_DB ? await installedTable(host) : undefined;
  if (needed && needed !== installed)
    throw new CwError(`only OpenCode ${VERSION_OF[needed]} has this session as it now stands`, anew);
  // The background service of 2.x stays on the database that it started with.
  return { argv: [...argv, ...when(env.OPENCODE_DB && installed === "session_v2", "--standalone")], env };
}
