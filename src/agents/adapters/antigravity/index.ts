// Antigravity's app, IDE and CLI each keep ~/.gemini/<client>/brain/<id>/.system_generated/logs/transcript.jsonl. A
// conversation with no such log is encrypted, and only its title and directory can be read.
import { basename, join } from "node:path";
import type { Agent } from "../../agent";
import { refuseResume, resumeById } from "../../kit/arguments";
import { storedTime } from "../../kit/documents";
import { child, hintedParent, type StoreScan, textStamp } from "../../kit/scan";
import { conversationSummaries, summariesPath } from "./summaries";

/** The CLI does not find the conversations that are in these clients' folders. */
const DESKTOP_CLIENTS = new Map([
  ["antigravity", "the Antigravity app"],
  ["antigravity-ide", "the Antigravity IDE"],
]);

function discover(scan: StoreScan): void {
  const brain = child(scan.root, "brain");
  const logged = new Map(
    scan
      .list(brain)
      .map((id) => [id, scan.addFile(id, join(brain, id, ".system_generated", "logs", "transcript.jsonl"))]),
  );
  const path = summariesPath(scan.root);
  for (const summary of scan.attempt(path, () => conversationSummaries(scan.root)) ?? []) {
    const { conversation_id: id, title, preview, workspace_uris, parent_conversation_id: parent } = summary;
    const stamp = textStamp([title, preview, workspace_uris, parent].join());
    const mtime = storedTime(summary.last_modified_time);
    const source = logged.get(id);
    const hints = { parent };
    if (source) Object.assign(source, { stamp: source.stamp + stamp, hints });
    else if (summary.step_count !== 0) scan.add({ id, path, stamp: stamp + mtime, mtime, size: 0, hints });
  }
}

export const antigravity: Agent = {
  name: "antigravity",
  label: "Antigravity",
  support: "documented",
  program: "agy",
  roots: (host) => [...DESKTOP_CLIENTS.keys(), "antigravity-cli"].map((folder) => join(host.home, ".gemini", folder)),
  discover,
  parentOf: hintedParent,
  read: async (source, out) => (await import("./read")).readAntigravity(source, out),
  resume: (session, start) => {
    const client = DESKTOP_CLIENTS.get(basename(session.root));
    return client ? refuseResume(session, client) : resumeById(["agy", "--conversation"], session, start);
  },
};
