// Cursor keeps a session in the editor's state.vscdb or the CLI's ~/.cursor/chats/<hash>/<id>/store.db, and may also
// write it, without times or tool results, under ~/.cursor/projects/<slug>/agent-transcripts.
import { basename, join } from "node:path";
import { stampOf } from "../../../platform/cursor";
import type { Source } from "../../../session/model";
import type { Transcript } from "../../../session/transcript";
import type { Agent } from "../../agent";
import { contentBlocksFormat } from "../../formats/content-blocks";
import { refuseResume, resumeById } from "../../kit/arguments";
import { userFolder } from "../../kit/editors";
import { child, hintedParent, type StoreScan } from "../../kit/scan";
import { composersIn } from "./composers";

const EDITOR_DATABASE = "state.vscdb";
const CLI_DATABASE = "store.db";

function discoverChats(scan: StoreScan): void {
  const chats = child(scan.root, "chats");
  for (const hash of scan.list(chats)) {
    for (const id of scan.list(child(chats, hash))) {
      const source = scan.addFile(id, join(chats, hash, id, CLI_DATABASE));
      const log = source && scan.stat(`${source.path}-wal`);
      if (!log?.size || !source) continue;
      source.stamp += stampOf(log);
      source.mtime = Math.max(source.mtime, log.mtimeMs);
    }
  }
}

/** A transcript is `<id>.jsonl`, `<id>.txt` or `<id>/<id>.jsonl`, with its subagents' in `<id>/subagents`. */
function discoverTranscripts(scan: StoreScan, folder: string, known: Set<string>, parent?: string): void {
  for (const name of scan.list(folder)) {
    const id = /^(.+)\.(?:jsonl|txt)$/.exec(name)?.[1];
    const path = child(folder, name);
    if (name === "subagents")
      scan.deferRuns(basename(folder), () => discoverTranscripts(scan, path, known, basename(folder)));
    else if (!id) discoverTranscripts(scan, path, known, parent);
    else if (!known.has(id)) scan.addFile(id, path, parent);
  }
}

function discover(scan: StoreScan): void {
  for (const path of scan.folders.map((folder) => join(folder, "globalStorage", EDITOR_DATABASE)))
    scan.addShared(path, (_, earlier) => composersIn(path, earlier));
  discoverChats(scan);
  const known = new Set(scan.sources.map((source) => source.id));
  const projects = child(scan.root, "projects");
  for (const slug of scan.list(projects)) discoverTranscripts(scan, join(projects, slug, "agent-transcripts"), known);
}

async function read(source: Source, out: Transcript): Promise<void> {
  const file = basename(source.path);
  if (file === EDITOR_DATABASE) (await import("./read-editor")).readComposer(source, out);
  else if (file === CLI_DATABASE) (await import("./read-cli")).readChat(source, out);
  else await (await import("./read-transcript")).readTranscript(source, out);
}

export const cursor: Agent = {
  name: "cursor",
  label: "Cursor",
  support: "documented",
  program: "cursor-agent",
  roots: (host) => [join(host.home, ".cursor")],
  rootVariable: "CURSOR_CONFIG_DIR",
  extraFolders: (host) => [userFolder(host, "Cursor")],
  discover,
  parentOf: hintedParent,
  formats: [contentBlocksFormat],
  read,
  resume: (session, prompt) =>
    session.source?.path.endsWith(CLI_DATABASE)
      ? resumeById(["cursor-agent", "--resume"], session, prompt)
      : refuseResume(session, "Cursor's editor"),
};
