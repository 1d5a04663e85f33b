// Copilot Chat in VS Code keeps <User>/workspaceStorage/<hash>/chatSessions/<id>.json or .jsonl.
import { join } from "node:path";
import type { Agent } from "../../agent";
import { otherUserFolders, userFolder } from "../../kit/editors";
import { child, type StoreScan } from "../../kit/scan";

function discover(scan: StoreScan): void {
  for (const user of scan.folders) {
    const workspaces = child(user, "workspaceStorage");
    const folders = [
      ...scan.list(workspaces).map((hash) => child(child(workspaces, hash), "chatSessions")),
      ...["emptyWindowChatSessions", "transferredChatSessions"].map((name) => join(user, "globalStorage", name)),
    ];
    // Most workspaces have no chat, and a failed listing costs far more than a look.
    for (const folder of folders) if (scan.stat(folder)) scan.addFiles(folder, /^(.+)\.jsonl?$/);
  }
}

export const copilotChat: Agent = {
  name: "copilot-chat",
  label: "Copilot Chat",
  support: "documented",
  roots: (host) => [userFolder(host)],
  extraFolders: otherUserFolders,
  discover,
  read: async (source, out) => (await import("./read")).readCopilotChat(source, out),
  // A session that was converted to a log may have left its older file behind.
  files: ({ path }) => [path, path.endsWith("l") ? path.slice(0, -1) : `${path}l`],
};
