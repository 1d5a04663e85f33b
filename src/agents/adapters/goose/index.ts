// Goose keeps ~/.local/share/goose/sessions/sessions.db, on macOS too.
import { join } from "node:path";
import { type Host, xdgDir } from "../../../platform/host";
import type { Agent } from "../../agent";
import { discoverSessionTables } from "../../formats/session-tables";
import { resumeById } from "../../kit/arguments";
import { applicationFolder } from "../../kit/editors";
import { hintedParent } from "../../kit/scan";

function dataFolder(host: Host): string {
  if (host.env.GOOSE_PATH_ROOT) return join(host.env.GOOSE_PATH_ROOT, "data");
  if (host.platform === "win32") return join(applicationFolder(host), "Block", "goose", "data");
  return join(xdgDir(host, "DATA"), "goose");
}

export const goose: Agent = {
  name: "goose",
  label: "Goose",
  support: "documented",
  program: "goose",
  roots: (host) => [dataFolder(host)],
  discover: (scan) =>
    discoverSessionTables(scan, join(scan.root, "sessions", "sessions.db"), {
      updated: "updated_at",
      state: ["name", "description", "user_set_name", "working_dir", "archived_at"],
      parent: {
        sql: "iif(s.session_type = 'sub_agent', s.parent_session_id, NULL)",
        columns: ["session_type", "parent_session_id"],
      },
      messages: "messages",
      time: "created_timestamp",
      content: "content_json",
    }),
  parentOf: hintedParent,
  read: async (source, out) => (await import("./read")).readGoose(source, out),
  resume: (session, start) => resumeById(["goose", "session", "--resume", "--session-id"], session, start),
};
