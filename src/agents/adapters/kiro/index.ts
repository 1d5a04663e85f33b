// Kiro has three stores: ~/.kiro/sessions/cli/<id>.jsonl, ~/.kiro/sessions/<hash>/sess_<uuid>/, and the database
// kiro-cli/data.sqlite3.
import { basename, dirname, join } from "node:path";
import { stampOf } from "../../../platform/cursor";
import { columnsOf, openForeignDatabase } from "../../../platform/sqlite";
import type { Source } from "../../../session/model";
import type { Agent } from "../../agent";
import { resumeById } from "../../kit/arguments";
import { localDataFolder } from "../../kit/editors";
import { child, type SharedSource, type StoreScan } from "../../kit/scan";

function conversationsIn(path: string): SharedSource[] {
  using db = openForeignDatabase(path);
  // The database also holds the login, so it exists before any conversation does.
  if (columnsOf(db, "conversations_v2").size === 0) return [];
  const sql = `SELECT conversation_id AS id, max(updated_at) AS mtime, max(updated_at) AS stamp, 200000 AS size
    FROM conversations_v2 GROUP BY 1`;
  return db.query<SharedSource, []>(sql).all();
}

function discover(scan: StoreScan): void {
  const sessions = child(scan.root, "sessions");
  for (const source of scan.addFiles(child(sessions, "cli"), /^(.+)\.jsonl$/))
    source.stamp += stampOf(scan.stat(source.path.slice(0, -1)));
  for (const workspace of scan.list(sessions).filter((name) => name !== "cli")) {
    for (const id of scan.list(child(sessions, workspace))) {
      const source = scan.addFile(id, join(sessions, workspace, id, "messages.jsonl"));
      if (source) source.stamp += stampOf(scan.stat(join(sessions, workspace, id, "session.json")));
    }
  }
  for (const path of scan.folders.map((folder) => child(folder, "data.sqlite3")))
    scan.addShared(path, () => conversationsIn(path));
}

function files({ path }: Source): string[] {
  if (basename(path) === "messages.jsonl") return [dirname(path)];
  return path.endsWith(".jsonl") ? [path, path.slice(0, -1)] : [];
}

export const kiro: Agent = {
  name: "kiro",
  label: "Kiro",
  support: "documented",
  program: "kiro-cli",
  roots: (host) => [join(host.home, ".kiro")],
  rootVariable: "KIRO_HOME",
  extraFolders: (host) => [join(localDataFolder(host), "kiro-cli")],
  transcriptFolder: "sessions",
  discover,
  read: async (source, out) => (await import("./read")).readKiro(source, out),
  resume: (session, start) => resumeById(["kiro-cli", "chat", "--resume-id"], session, start),
  files,
};
