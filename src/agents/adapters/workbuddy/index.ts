// The WorkBuddy desktop apps (known from public readers of 5.8) keep ~/.workbuddy[-ai]/projects/<slug>/<id>.jsonl.

import { basename, join } from "node:path";
import { CwError } from "../../../platform/errors";
import { urlLaunch } from "../../../platform/open-url";
import type { Agent } from "../../agent";
import { buddyFormat, readBuddy } from "../../formats/buddy";
import { discoverProjects, sessionFolder, toolResultFiles } from "../../formats/claude-family";
import { refuseAllFlags } from "../../kit/arguments";

/** Each edition registers its own URL scheme, and cannot open the other's sessions. */
const STANDARD = { folder: ".workbuddy", scheme: "workbuddy", app: "WorkBuddy" };
const AI = { folder: ".workbuddy-ai", scheme: "workbuddy-ai", app: "WorkBuddyAI" };

export const workbuddy: Agent = {
  name: "workbuddy",
  label: "WorkBuddy",
  support: "documented",
  roots: (host) => [STANDARD, AI].map(({ folder }) => join(host.home, folder)),
  transcriptFolder: "projects",
  discover: discoverProjects,
  formats: [buddyFormat],
  read: readBuddy,
  sideFiles: toolResultFiles,
  async resume(session, start, host) {
    refuseAllFlags("WorkBuddy", start);
    if (start.prompt) {
      throw new CwError(
        "WorkBuddy takes no prompt from a terminal",
        `cw ${session.id} claude continues the session there`,
      );
    }
    const { scheme, app } = basename(session.root) === AI.folder ? AI : STANDARD;
    const installed = host.env.LOCALAPPDATA && join(host.env.LOCALAPPDATA, "Programs", app, `${app}.exe`);
    const launch = await urlLaunch(host, `${scheme}://chat/${encodeURIComponent(session.id)}`, installed);
    return { ...launch, detached: true, notice: `opening ${session.id} in ${app}; it lives in ${session.cwd}` };
  },
  files: (source) => [
    source.path,
    ...["", ".meta.json", ".file-rollback.ndjson"].map((end) => sessionFolder(source) + end),
  ],
};
