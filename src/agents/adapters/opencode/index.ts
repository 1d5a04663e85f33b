// OpenCode, checked against 1.19.5 and 2.2.5: ~/.local/share/opencode/opencode.db.

import { dirname } from "node:path";
import type { Host } from "../../../platform/host";
import type { Agent } from "../../agent";
import { discoverOpenCode, openCodeFormat, openCodeParent, readOpenCode } from "../../formats/opencode";
import { promptFlag, when } from "../../kit/arguments";
import { activeDatabase, dataFolder } from "./paths";

/** A database that OPENCODE_DB names is a root of its own, unless the scan of the data folder finds it. */
function roots(host: Host): string[] {
  const [folder, database] = [dataFolder(host), activeDatabase(host)];
  return [...when(dirname(database) !== folder || !database.endsWith(".db"), database), folder];
}

export const opencode: Agent = {
  name: "opencode",
  label: "OpenCode",
  support: "verified",
  program: "opencode",
  roots,
  discover: discoverOpenCode,
  parentOf: openCodeParent,
  formats: [openCodeFormat],
  read: readOpenCode,
  launch: async (...args) => (await import("./launch")).launchOpenCode(...args),
  resume: async (...args) => (await import("./launch")).resumeOpenCode(...args),
  update: { argv: ["opencode", "upgrade"], retries: 2 },
  judge: async (call) => (await import("./judge")).judgeWithOpenCode(call),
  seed: (prompt) => ({ argv: ["opencode", ...promptFlag("--prompt", prompt)] }),
  integration: async (host) => (await import("./integration")).integration(host),
  write: async (...args) => (await import("./write")).writeOpenCode(...args),
  rename: async (source, title) => (await import("./write")).renameOpenCode(source, title),
  migrate: async (...args) => (await import("./write")).migrateOpenCode(...args),
  remover: {
    export: async (...args) => (await import("./remove")).remover.export(...args),
    remove: async (...args) => (await import("./remove")).remover.remove(...args),
    restore: async (...args) => (await import("./remove")).remover.restore(...args),
  },
};
