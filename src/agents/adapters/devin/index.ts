// Devin CLI keeps ~/.local/share/devin/cli/sessions.db.
import { join } from "node:path";
import { xdgDir } from "../../../platform/host";
import type { Agent } from "../../agent";
import { discoverSessionTables } from "../../formats/session-tables";
import { resumeById, when } from "../../kit/arguments";
import { applicationFolder } from "../../kit/editors";

export const devin: Agent = {
  name: "devin",
  label: "Devin CLI",
  support: "documented",
  program: "devin",
  roots: (host) =>
    [xdgDir(host, "DATA"), ...when(host.platform !== "linux", applicationFolder(host))].map((folder) =>
      join(folder, "devin"),
    ),
  discover: (scan) =>
    discoverSessionTables(scan, join(scan.root, "cli", "sessions.db"), {
      updated: "last_activity_at",
      state: ["title", "working_directory", "hidden"],
      messages: "message_nodes",
      time: "created_at",
      content: "chat_message",
    }),
  read: async (source, out) => (await import("./read")).readDevin(source, out),
  resume: (session, start) => resumeById(["devin", "--resume"], session, start),
};
