// GitHub Copilot CLI (checked against 1.0.102) keeps ~/.copilot/session-state/<id>/events.jsonl and workspace.yaml.
import { join } from "node:path";
import { listFiles } from "../../../platform/files";
import { expandPath, type Host } from "../../../platform/host";
import type { Session, Source } from "../../../session/model";
import type { Agent, LaunchPlan, Start } from "../../agent";
import { promptFlag, startOf, when } from "../../kit/arguments";
import { type HookEvent, type HookScript, type Integration, inFolder, mcpServers } from "../../kit/integration";
import { markersNamed } from "../../kit/pid-markers";
import { copilotText, discoverCopilot, readCopilot, requireFolder, SESSIONS, sessionFolder, WORKSPACE } from "./read";

function plan(start: Start, ...choosing: string[]): LaunchPlan {
  return {
    argv: [
      "copilot",
      // Without -s, usage figures follow the answer.
      ...when(start.print, "-s"),
      ...choosing,
      ...when(start.model, "--model", start.model),
      ...start.addDirs.map((dir) => `--add-dir=${dir}`),
      ...when(start.yolo, "--yolo"),
      ...promptFlag(start.print ? "--prompt" : "--interactive", start.prompt),
      ...start.own,
    ],
  };
}

function resume({ id, source }: Session, start: Start): LaunchPlan {
  if (source) requireFolder(source);
  return plan(start, `--resume=${id}`);
}

/** The folder also holds locks, a database and backups of the project's files, which a resume does without. */
function filesBeside(source: Source): string[] | undefined {
  const folder = sessionFolder(source);
  if (!folder) return undefined;
  return [join(folder, WORKSPACE), join(folder, "plan.md"), ...listFiles(join(folder, "checkpoints"))];
}

const hooksFile: HookScript["text"] = (call) => {
  const run = (event: HookEvent): object[] => [
    { type: "command", bash: call(event).shell, powershell: call(event).powershell },
  ];
  const hooks = { sessionStart: run("start"), userPromptSubmitted: run("prompt"), agentStop: run("stop") };
  return `${JSON.stringify({ version: 1, hooks }, null, 2)}\n`;
};

function integration(host: Host): Integration {
  const folder = expandPath(host, host.env.COPILOT_HOME || "~/.copilot");
  return inFolder(folder, {
    mcp: mcpServers(join(folder, "mcp-config.json"), { type: "local", tools: ["*"] }),
    hooks: { file: join(folder, "hooks", "crossweave.json"), reply: "json", text: hooksFile },
  });
}

export const copilot: Agent = {
  name: "copilot",
  label: "Copilot CLI",
  support: "verified",
  program: "copilot",
  roots: (host) => [join(host.home, ".copilot")],
  rootVariable: "COPILOT_HOME",
  transcriptFolder: SESSIONS,
  discover: discoverCopilot,
  injected: copilotText,
  read: readCopilot,
  revision: 1,
  launch: (flags) => plan(startOf(flags), ...when(flags.continue, "--continue")),
  resume,
  settings: {
    remembered: true,
    model: (recorded) => recorded,
    mode: (recorded) => (recorded === "manual" ? [] : undefined),
  },
  picker: ["--resume"],
  update: { argv: ["copilot", "update"], retries: 2 },
  judge: async (call) => (await import("./judge")).judgeWithCopilot(call),
  seed: (start) => plan(start),
  integration,
  takesImages: () => true,
  write: async (session) => (await import("./write")).writeCopilot(session),
  rename: async (source, title) => (await import("./write")).renameCopilot(source, title),
  migrate: async (source, move) => (await import("./write")).migrateCopilot(source, move),
  files: (source) => [sessionFolder(source) ?? source.path],
  originals: { files: filesBeside },
  markers:
    (root) =>
    ({ id, parent }) =>
      markersNamed(join(root, SESSIONS, parent ?? id), /^inuse\.(\d+)\.lock$/),
  mayNotMark: true,
  traces: async ({ root }) => (await import("./history")).copilotTraces(root),
};
