// OpenCode (checked against 1.19.5 and 2.2.5) keeps ~/.local/share/opencode/opencode.db.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Host, xdgDir } from "../../../platform/host";
import type { Agent } from "../../agent";
import { discoverOpenCode, openCodeFormat, openCodeParent, readOpenCode } from "../../formats/opencode";
import { when } from "../../kit/arguments";
import { type Integration, inFolder } from "../../kit/integration";
import { activeDatabase, dataFolder } from "./paths";

/** A database that OPENCODE_DB names is a root of its own, unless the scan of the data folder finds it. */
function roots(host: Host): string[] {
  const [folder, database] = [dataFolder(host), activeDatabase(host)];
  return [...when(dirname(database) !== folder || !database.endsWith(".db"), database), folder];
}

function integration(host: Host): Integration {
  const folder = join(xdgDir(host, "CONFIG"), "opencode");
  const commented = join(folder, "opencode.jsonc");
  const own = join(folder, "AGENTS.md");
  // With no AGENTS.md, OpenCode reads Claude Code's instructions, which a new AGENTS.md would hide.
  const borrowsInstructions = !existsSync(own) && existsSync(join(host.home, ".claude", "CLAUDE.md"));
  return inFolder(folder, {
    mcp: {
      file: existsSync(commented) ? commented : join(folder, "opencode.json"),
      table: "mcp",
      entry: ({ command, args }) => ({ type: "local", command: [command, ...args] }),
    },
    instructions: borrowsInstructions ? undefined : own,
  });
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
  seed: (start) => (require("./launch") as typeof import("./launch")).seedOpenCode(start),
  // The flag needs a provider too, which a session's overview lacks.
  settings: { remembered: true, model: () => undefined },
  integration,
  takesImages: async (host) => (await (await import("./program")).installedTable(host)) === "session",
  write: async (...args) => (await import("./write")).writeOpenCode(...args),
  rename: async (source, title) => (await import("./write")).renameOpenCode(source, title),
  migrate: async (...args) => (await import("./write")).migrateOpenCode(...args),
  remover: {
    export: async (...args) => (await import("./remove")).remover.export(...args),
    remove: async (...args) => (await import("./remove")).remover.remove(...args),
    restore: async (...args) => (await import("./remove")).remover.restore(...args),
  },
  traces: async ({ root }, host) => (await import("./history")).openCodeTraces(root, host),
};
