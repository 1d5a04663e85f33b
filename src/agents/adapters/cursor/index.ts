// Cursor keeps a session in the editor's state.vscdb or the CLI's ~/.cursor/chats/<hash>/<id>/store.db, and may also
// write it, without times or tool results, under ~/.cursor/projects/<slug>/agent-transcripts. Different variables move
// chats/ and projects/.
import { basename, join } from "node:path";
import { stampOf } from "../../../platform/cursor";
import { expandPath, type Host, xdgDir } from "../../../platform/host";
import type { Session, Source } from "../../../session/model";
import type { Transcript } from "../../../session/transcript";
import type { Agent, LaunchPlan, Start } from "../../agent";
import { contentBlocksFormat } from "../../formats/content-blocks";
import { refuseResume, resumeById } from "../../kit/arguments";
import { userFolder } from "../../kit/editors";
import { child, hintedParent, type StoreScan } from "../../kit/scan";
import { composersIn } from "./composers";

const EDITOR_DATABASE = "state.vscdb";
const CLI_DATABASE = "store.db";

function defaultFolder(host: Host): string {
  return join(host.home, ".cursor");
}

function xdgFolder(host: Host): string {
  return join(xdgDir(host, "CONFIG"), "cursor");
}

/** The CLI looks for chats/ in this folder alone, on every OS. */
function configFolder(host: Host): string {
  const { CURSOR_CONFIG_DIR, XDG_CONFIG_HOME } = host.env;
  return expandPath(host, CURSOR_CONFIG_DIR || (XDG_CONFIG_HOME ? xdgFolder(host) : defaultFolder(host)));
}

/** This folder holds projects/. */
function dataFolder(host: Host): string {
  return expandPath(host, host.env.CURSOR_DATA_DIR || defaultFolder(host));
}

function discoverChats(scan: StoreScan, folder: string): void {
  const chats = child(folder, "chats");
  const data = dataFolder(scan.host);
  for (const hash of scan.list(chats)) {
    for (const id of scan.list(child(chats, hash))) {
      const source = scan.addFile(id, join(chats, hash, id, CLI_DATABASE));
      if (source && data !== scan.root) source.hints = { data };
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
    if (!id && !scan.mayEnter(path)) continue;
    if (name === "subagents")
      scan.deferRuns(basename(folder), () => discoverTranscripts(scan, path, known, basename(folder)));
    else if (!id) discoverTranscripts(scan, path, known, parent);
    else if (!known.has(id)) scan.addFile(id, path, parent);
  }
}

function discover(scan: StoreScan): void {
  for (const path of scan.folders.map((folder) => join(folder, "globalStorage", EDITOR_DATABASE)))
    scan.addShared(path, (_, earlier) => composersIn(path, earlier));
  for (const folder of scan.folders) discoverChats(scan, folder);
  const known = new Set(scan.sources.map((source) => source.id));
  for (const projects of scan.folders.map((folder) => child(folder, "projects")))
    for (const slug of scan.list(projects)) discoverTranscripts(scan, join(projects, slug, "agent-transcripts"), known);
}

function resume(session: Session, start: Start, host: Host): LaunchPlan {
  if (!session.source?.path.endsWith(CLI_DATABASE)) refuseResume(session, "Cursor's editor");
  const plan = resumeById(["cursor-agent", "--resume"], session, start);
  const folder = join(session.source.path, "..", "..", "..", "..");
  return folder === configFolder(host) ? plan : { ...plan, env: { CURSOR_CONFIG_DIR: folder } };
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
  roots: (host) => [defaultFolder(host)],
  rootVariable: "CURSOR_CONFIG_DIR",
  extraFolders: (host) => [xdgFolder(host), dataFolder(host), userFolder(host, "Cursor")],
  discover,
  parentOf: hintedParent,
  formats: [contentBlocksFormat],
  read,
  // The stamp is that of a conversation's own row, and each message has another.
  editsInPlace: ({ path }) => basename(path) === EDITOR_DATABASE,
  resume,
};
