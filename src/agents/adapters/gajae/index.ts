// gajae-code keeps ~/.gjc/agent/sessions, in pi's format.
import { join, resolve } from "node:path";
import { type Host, xdgDir } from "../../../platform/host";
import type { Agent } from "../../agent";
import { discoverPiSessions, piFormat, readPi } from "../../formats/pi";

function roots(host: Host): string[] {
  const { GJC_CODING_AGENT_DIR: moved, GJC_CONFIG_DIR: config } = host.env;
  const folders = moved ? [moved] : [resolve(host.home, config || ".gjc", "agent"), join(xdgDir(host, "DATA"), "gjc")];
  return folders.map((folder) => join(folder, "sessions"));
}

export const gajae: Agent = {
  name: "gajae",
  label: "gajae-code",
  support: "documented",
  roots,
  transcriptFolder: ".",
  discover: discoverPiSessions,
  formats: [piFormat],
  read: readPi,
  files: ({ path }) => [path, path.replace(/\.jsonl$/, "")],
};
