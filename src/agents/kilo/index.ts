// Kilo Code: its editor extension's tasks, which it keeps as Cline does.
import { join } from "node:path";
import { xdgDir } from "../../platform/host";
import type { Agent } from "../agent";
import { discoverTasks, folderFiles, readTask } from "../cline-tasks";
import { extensionFolders } from "../editors";

export const kilo: Agent = {
  name: "kilo",
  label: "Kilo Code",
  support: "documented",
  roots: (host) => [join(xdgDir(host, "DATA"), "kilo")],
  annexes: (host) => extensionFolders(host, "kilocode.kilo-code"),
  discover(scan) {
    for (const folder of scan.folders) discoverTasks(scan, folder);
  },
  read: readTask,
  files: folderFiles,
};
