// Kimi Code (checked against 2.11.1) keeps ~/.kimi-code/sessions/<workspace>/session_<uuid>/.
import { basename, dirname, join, sep } from "node:path";
import { stampOf } from "../../../platform/cursor";
import { listFiles } from "../../../platform/files";
import { expandPath, type Host } from "../../../platform/host";
import type { Source } from "../../../session/model";
import type { Agent } from "../../agent";
import { claudeText } from "../../formats/claude-text";
import { codexText } from "../../formats/codex-text";
import { type Integration, inFolder, mcpServers } from "../../kit/integration";
import { markersNamed } from "../../kit/pid-markers";
import { child, type StoreScan } from "../../kit/scan";
import { askAgain, kimiSettings, launchKimi, resumeKimi, seedKimi } from "./launch";
import { kimiText, readKimi, statePath } from "./read";
import { migrateKimi, PRESENCE, renameKimi, writeKimi } from "./write";

/** The folders are the authority: kimi resumes sessions that its index lacks, and the index breaks in a copied home. */
function discover(scan: StoreScan): void {
  const sessions = child(scan.root, "sessions");
  for (const workspace of scan.list(sessions)) {
    for (const id of scan.list(child(sessions, workspace))) {
      if (id.startsWith(".")) continue;
      const agents = join(sessions, workspace, id, "agents");
      const source = scan.addFile(id, join(agents, "main", "wire.jsonl"));
      if (!source) continue;
      source.stamp += stampOf(scan.stat(join(agents, "..", "state.json")));
      scan.deferRuns(id, () => {
        for (const name of scan.list(agents).filter((name) => name !== "main"))
          scan.addFile(`${name}-${id.replace("session_", "")}`, join(agents, name, "wire.jsonl"), id);
      });
    }
  }
}

/** Each run has a folder of its own under `agents`, and the rest is the session's. */
function filesBeside(source: Source): string[] {
  const own = dirname(source.path);
  const rest = source.parent ? [] : listFiles(dirname(statePath(source)));
  return [
    ...listFiles(own),
    ...rest.filter((path) => !path.startsWith(dirname(own) + sep) && basename(dirname(path)) !== PRESENCE),
  ];
}

function integration(host: Host): Integration {
  const folder = expandPath(host, host.env.KIMI_CODE_HOME || "~/.kimi-code");
  return inFolder(folder, {
    mcp: mcpServers(join(folder, "mcp.json")),
    // What kimi's start hook prints never reaches the model.
    hooks: {
      file: join(folder, "config.toml"),
      events: { prompt: "UserPromptSubmit", stop: "Stop", ask: "PermissionRequest" },
      item: (event, { shell }) => ({ list: ["hooks"], value: { event, command: shell } }),
    },
    instructions: join(folder, "AGENTS.md"),
  });
}

export const kimi: Agent = {
  name: "kimi",
  label: "Kimi Code",
  support: "verified",
  program: "kimi",
  roots: (host) => [join(host.home, ".kimi-code")],
  rootVariable: "KIMI_CODE_HOME",
  transcriptFolder: "sessions",
  discover,
  injected: kimiText,
  // Kimi Code records `!command` lines as Claude Code does, and can import its sessions and those of Codex.
  formats: [claudeText, codexText],
  revision: 1,
  read: readKimi,
  sideFiles: (source) => [
    ...listFiles(join(dirname(source.path), "tasks")).filter((path) => path.endsWith("output.log")),
    ...listFiles(join(dirname(source.path), "tool-results")).filter((path) => /\.(txt|json|log|md)$/.test(path)),
  ],
  launch: launchKimi,
  resume: resumeKimi,
  settings: kimiSettings,
  picker: ["-S"],
  update: { argv: ["kimi", "update", "--yes"], retries: 2 },
  judge: async (call) => (await import("./judge")).judgeWithKimi(call),
  integration,
  takesImages: () => true,
  write: writeKimi,
  seed: seedKimi,
  askAgain,
  rename: renameKimi,
  files: (source) => [dirname(statePath(source))],
  originals: { files: filesBeside },
  migrate: migrateKimi,
  markers: () => (source) => markersNamed(join(dirname(statePath(source)), PRESENCE), /^(\d+)-.*\.json$/),
  traces: async ({ root, cwd }) => (await import("./history")).kimiTraces(root, cwd),
};
