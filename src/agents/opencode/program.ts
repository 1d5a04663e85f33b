// 1.x and 2.x are both `opencode`, share one database, and each see only their own tables in it.
import { join, resolve } from "node:path";
import { CwError } from "../../platform/errors";
import { type Env, type Host, xdgDir } from "../../platform/host";
import { capture } from "../../platform/process";
import type { SessionTable } from "../opencode-format";

export const VERSION_OF: Record<SessionTable, string> = { session: "1.x", session_v2: "2.x" };

export function dataFolder(host: Host): string {
  return join(xdgDir(host, "DATA"), "opencode");
}

/** The database that the program would open if it were started now. */
export function activeDatabase(host: Host): string {
  const chosen = host.env.OPENCODE_DB;
  return resolve(dataFolder(host), chosen && chosen !== ":memory:" ? chosen : "opencode.db");
}

export function databaseEnvironment(database: string, host: Host): Env {
  return database === activeDatabase(host) ? {} : { OPENCODE_DB: database };
}

/** The table that the installed version uses. Asking takes up to a second, so it is done only where it matters. */
export async function installedTable(host: Host): Promise<SessionTable> {
  const { stdout } = await capture(host, { argv: ["opencode", "--version"], cwd: host.home });
  const major = /(\d+)\.\d+/.exec(stdout)?.[1];
  if (!major) throw new CwError("opencode --version gave no version", "check that opencode runs by itself");
  return Number(major) >= 2 ? "session_v2" : "session";
}
