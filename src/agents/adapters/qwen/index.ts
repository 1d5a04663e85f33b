// Qwen Code (checked against 0.24.4) keeps ~/.qwen/projects/<slug>/chats/<id>.jsonl.
import { join } from "node:path";
import { CwError } from "../../../platform/errors";
import { listDir } from "../../../platform/files";
import { expandPath, type Host } from "../../../platform/host";
import type { Session, Source } from "../../../session/model";
import type { Agent, LaunchPlan, Start } from "../../agent";
import { sessionFolder } from "../../formats/claude-family";
import { geminiFormat } from "../../formats/gemini";
import { chatFiles } from "../../formats/gemini-tidy";
import { taskNotifications } from "../../formats/task-notifications";
import { appendSystemPrompt, promptFlag, startOf, when } from "../../kit/arguments";
import { claudeStyleHooks, type Integration, inFolder, mcpServers } from "../../kit/integration";
import { registeredSessions } from "../../kit/pid-markers";
import { discoverQwen, isArchived, isGeminiFormat, qwenText, readQwen } from "./read";

function plan(start: Start, ...choosing: string[]): LaunchPlan {
  return {
    argv: [
      "qwen",
      ...choosing,
      ...when(start.model, "-m", start.model),
      ...when(start.yolo, "-y"),
      // A prompt given as a plain word would run once and exit.
      ...promptFlag(start.print ? "--prompt" : "--prompt-interactive", start.prompt),
      ...start.own,
      ...start.addDirs.map((dir) => `--add-dir=${dir}`),
    ],
  };
}

function resume({ id, source }: Session, start: Start): LaunchPlan {
  if (source && (isGeminiFormat(source) || isArchived(source))) {
    throw new CwError(
      `Qwen Code does not open ${isArchived(source) ? "an archived session" : "sessions of this age"}`,
      `cw resume ${id} --via native carries it into a new one`,
    );
  }
  return plan(start, "--resume", id);
}

function files(source: Source): string[] {
  const { root, id, path } = source;
  const project = join(path, "..", "..", isArchived(source) ? ".." : "");
  const sidecars = [join(project, "chats"), join(project, "chats", "archive")].flatMap((folder) =>
    listDir(folder).flatMap((name) => (name.startsWith(`${id}.`) ? join(folder, name) : [])),
  );
  return [...new Set([path, ...sidecars]), join(project, "subagents", id), join(root, "file-history", id)];
}

function integration(host: Host): Integration {
  const folder = expandPath(host, host.env.QWEN_HOME || "~/.qwen");
  const settings = join(folder, "settings.json");
  return inFolder(folder, { mcp: mcpServers(settings), hooks: claudeStyleHooks(settings) });
}

export const qwen: Agent = {
  name: "qwen",
  label: "Qwen Code",
  support: "verified",
  program: "qwen",
  roots: (host) => [expandPath(host, host.env.QWEN_HOME || join(host.home, ".qwen"))],
  rootVariable: "QWEN_RUNTIME_DIR",
  transcriptFolder: "projects",
  discover: discoverQwen,
  formats: [geminiFormat, taskNotifications],
  revision: 2,
  injected: qwenText,
  read: readQwen,
  launch: (flags) => plan(startOf(flags), ...when(flags.continue, "-c")),
  resume,
  settings: { remembered: false, model: (recorded) => recorded },
  picker: ["--resume"],
  update: { argv: ["qwen", "update"], retries: 2 },
  instructions: appendSystemPrompt,
  seed: (start) => plan(start),
  integration,
  takesImages: () => true,
  write: async (...args) => (await import("./write")).writeQwen(...args),
  rename: async (source, title) => (await import("./write")).renameQwen(source, title),
  migrate: async (...args) => (await import("./write")).migrateQwen(...args),
  files: (source) => (isGeminiFormat(source) ? chatFiles(source) : files(source)),
  originals: { files: (source) => (isGeminiFormat(source) ? undefined : [`${sessionFolder(source)}.meta.json`]) },
  markers: registeredSessions,
  traces: async ({ root }) => (await import("../../formats/gemini-history")).geminiTraces(root),
};
