// Kilo Code has had an OpenCode store in ~/.local/share/kilo since 2026. Before that it kept tasks as Cline does.
import { basename, dirname, join } from "node:path";
import { xdgDir } from "../../../platform/host";
import type { Source } from "../../../session/model";
import type { Agent } from "../../agent";
import { clineFormat, discoverTasks, readTask, taskParent } from "../../formats/cline-tasks";
import { discoverOpenCode, openCodeFormat, openCodeParent, readOpenCode } from "../../formats/opencode";
import { extensionFolders } from "../../kit/editors";

function isTask(source: Source): boolean {
  return basename(dirname(source.path)) === source.id;
}

export const kilo: Agent = {
  name: "kilo",
  label: "Kilo Code",
  support: "documented",
  roots: (host) => [join(xdgDir(host, "DATA"), "kilo")],
  extraFolders: (host) => extensionFolders(host, "kilocode.kilo-code"),
  discover(scan) {
    discoverOpenCode(scan);
    discoverTasks(scan);
  },
  parentOf: (source) => (isTask(source) ? taskParent : openCodeParent)(source),
  formats: [clineFormat, openCodeFormat],
  read: (source, out) => (isTask(source) ? readTask : readOpenCode)(source, out),
  files: (source) => (isTask(source) ? [dirname(source.path)] : []),
};
