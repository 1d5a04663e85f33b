// Cline keeps the extension's tasks in each editor's storage or ~/.cline/data/tasks, and the CLI's in data/sessions.
import { dirname, join } from "node:path";
import { stampOf } from "../../../platform/cursor";
import { expandPath, type Host } from "../../../platform/host";
import type { Source } from "../../../session/model";
import type { Agent } from "../../agent";
import { clineFormat, discoverTasks, readTask, taskParent } from "../../formats/cline-tasks";
import { refuseResume, resumeById } from "../../kit/arguments";
import { extensionFolders } from "../../kit/editors";
import { child, type StoreScan } from "../../kit/scan";

function movedSessions(host: Host): string[] {
  return host.env.CLINE_SESSION_DATA_DIR ? [expandPath(host, host.env.CLINE_SESSION_DATA_DIR)] : [];
}

function isFromCli(source: Source | null): boolean {
  return source?.path.endsWith(".messages.json") ?? false;
}

function discover(scan: StoreScan): void {
  discoverTasks(scan);
  for (const folder of scan.folders) {
    const sessions = movedSessions(scan.host).includes(folder) ? folder : child(folder, "sessions");
    for (const id of scan.list(sessions)) {
      const source = scan.addFile(id, join(sessions, id, `${id}.messages.json`));
      if (source) source.stamp += stampOf(scan.stat(join(sessions, id, `${id}.json`)));
    }
  }
}

export const cline: Agent = {
  name: "cline",
  label: "Cline",
  support: "documented",
  program: "cline",
  roots: (host) => [join(host.env.CLINE_DIR || join(host.home, ".cline"), "data")],
  rootVariable: "CLINE_DATA_DIR",
  extraFolders: (host) => [...movedSessions(host), ...extensionFolders(host, "saoudrizwan.claude-dev")],
  discover,
  parentOf: taskParent,
  formats: [clineFormat],
  read: async (source, out) =>
    isFromCli(source) ? (await import("./read")).readClineCli(source, out) : readTask(source, out),
  resume: (session, start) =>
    isFromCli(session.source)
      ? resumeById(["cline", "--id"], session, start)
      : refuseResume(session, "Cline's editor extension"),
  files: (source) => [dirname(source.path)],
};
