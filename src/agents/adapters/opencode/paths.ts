import { join, resolve } from "node:path";
import { type Host, xdgDir } from "../../../platform/host";

export function dataFolder(host: Host): string {
  return join(xdgDir(host, "DATA"), "opencode");
}

/** The database that the program would open if it were started now. */
export function activeDatabase(host: Host): string {
  const chosen = host.env.OPENCODE_DB;
  return resolve(dataFolder(host), chosen && chosen !== ":memory:" ? chosen : "opencode.db");
}
