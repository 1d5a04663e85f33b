// Kimi Code (checked against 2.11.1) keeps ~/.kimi-code/sessions/<workspace>/session_<uuid>/.
import { basename, dirname, join, sep } from "node:path";
import { stampOf } from "../../../platform/cursor";
import { listFiles } from "../../../platform/files";
import { expandPath, type Host } from "../../../platform/host";
import type { Source } from "../../../session/model";
import type { Agent, LaunchFlags, LaunchPlan } from "../../agent";
import { claudeText } from "../../formats/claude-text";
import { codexText } from "../../formats/codex-text";
import { splitPrompt, when } from "../../kit/arguments";
import { type Integration, inFolder, mcpServers } from "../../kit/integration";
import { markersNamed } from "../../kit/pid-markers";
import { child, type StoreScan } from "../../kit/scan";
import { kimiText, readKimi, statePath } from "./read";
import { defaultModel, migrateKimi, PRESENCE, renameKimi, writeKimi } from "./write";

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

/** kimi's -p takes the prompt as its value, so the prompt has to be found among the other words. */
function printArguments(flags: LaunchFlags): string[] {
  const { prompt, others } = splitPrompt(flags);
  return ["-p", ...(prompt ? [prompt] : when(!others.includes("--stdin"), "--stdin")), ...others];
}

function launch(flags: LaunchFlags): LaunchPlan {
  return {
    argv: [
      "kimi",
      ...when(flags.continue, "-c"),
      ...when(flags.model, "-m", flags.model),
      ...flags.addDirs.flatMap((dir) => ["--add-dir", dir]),
      // Print mode approves tools by itself, and rejects -y.
      ...when(flags.yolo && !flags.print, "-y"),
      ...(flags.print ? printArguments(flags) : flags.rest),
    ],
  };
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
  read: readKimi,
  sideFiles: (source) => [
    ...listFiles(join(dirname(source.path), "tasks")).filter((path) => path.endsWith("output.log")),
    ...listFiles(join(dirname(source.path), "tool-results")).filter((path) => /\.(txt|json|log|md)$/.test(path)),
  ],
  launch,
  resume(session, prompt) {
    const argv = ["kimi", "-S", session.id];
    if (!prompt) return { argv };
    const notice = "kimi's screen takes no opening prompt, so it runs in print mode first, with tools auto-approved";
    // Print mode fails on a session that cw wrote, which has no model yet.
    const model = session.model ? undefined : defaultModel(session.root);
    return { argv, before: { argv: [...argv, ...when(model, "-m", model), "-p", prompt] }, notice };
  },
  picker: ["-S"],
  update: { argv: ["kimi", "update", "--yes"], retries: 2 },
  judge: async (call) => (await import("./judge")).judgeWithKimi(call),
  integration,
  takesImages: () => true,
  write: writeKimi,
  seed: (prompt) => ({ argv: ["kimi", "-p", prompt], headless: true }),
  rename: renameKimi,
  files: (source) => [dirname(statePath(source))],
  originals: { files: filesBeside },
  migrate: migrateKimi,
  markers: () => (source) => markersNamed(join(dirname(statePath(source)), PRESENCE), /^(\d+)-.*\.json$/),
  traces: async ({ root, cwd }) => (await import("./history")).kimiTraces(root, cwd),
};
