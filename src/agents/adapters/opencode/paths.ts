import { join, resolve } from "node:path";
import { type Host, xdgDir } from "../../../platform/host";

export function dataFolder(host: Host): string {
  return join(xdgDir(host, "DATA"), "opencode");
}

/** The active database is the one that OpenCode would open if it were started now. */
export function activeDatabase(host: Host): string {
  const chosen = host.env.OPENCODE_DB;
  return resolve(dataFolder(host), chosen && chosen !== ":memory:" ? chosen : "opencode.db");
}
