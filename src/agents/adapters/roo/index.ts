// Roo Code is an editor extension that keeps its tasks as Cline does.
import { dirname } from "node:path";
import type { Agent } from "../../agent";
import { clineFormat, discoverTasks, readTask, taskParent } from "../../formats/cline-tasks";
import { extensionFolder, otherUserFolders, userFolder } from "../../kit/editors";

const EXTENSION = "rooveterinaryinc.roo-cline";

export const roo: Agent = {
  name: "roo",
  label: "Roo Code",
  support: "documented",
  roots: (host) => [extensionFolder(userFolder(host), EXTENSION)],
  extraFolders: (host) => otherUserFolders(host).map((user) => extensionFolder(user, EXTENSION)),
  discover: discoverTasks,
  parentOf: taskParent,
  formats: [clineFormat],
  read: readTask,
  files: (source) => [dirname(source.path)],
};
