// Gemini CLI (checked against 0.72.0) keeps ~/.gemini/tmp/<project>/chats/session-<time>-<id8>.jsonl.
import { dirname, join } from "node:path";
import { listFiles, readText } from "../../../platform/files";
import { type Env, expandPath, type Host } from "../../../platform/host";
import type { Agent, LaunchPlan, Start } from "../../agent";
import { discoverChats, geminiFormat, projectFolder, readChat } from "../../formats/gemini";
import { chatFiles, renameChat } from "../../formats/gemini-tidy";
import { promptFlag, startOf, when } from "../../kit/arguments";
import { claudeStyleHooks, type Integration, inFolder, inNativeShell, mcpServers } from "../../kit/integration";
import { geminiOriginals } from "./originals";

interface GeminiSettings {
  model?: { name?: string };
  general?: { sessionRetention?: { enabled?: boolean; maxAge?: string } };
}

const HOOK_EVENTS = { start: "SessionStart", prompt: "BeforeAgent", stop: "AfterAgent", ask: "Notification" };
const DAYS_PER_UNIT: Record<string, number> = { h: 1 / 24, d: 1, w: 7, m: 30 };

/** GEMINI_CLI_HOME stands in for the home, not the root. */
function geminiHome(host: Host): string {
  return expandPath(host, host.env.GEMINI_CLI_HOME || host.home);
}

/** Runs in the macOS sandbox keep their sessions under ~/.cache. */
function roots(host: Host): string[] {
  const home = geminiHome(host);
  return [join(home, ".gemini"), ...when(host.platform === "darwin", join(home, ".cache", ".gemini"))];
}

function homeEnvironment(root: string, host: Host): Env {
  if (!roots(host).includes(root)) return { GEMINI_CLI_HOME: dirname(root) };
  return host.env.GEMINI_CLI_HOME ? { GEMINI_CLI_HOME: geminiHome(host) } : {};
}

function readSettings(root: string): GeminiSettings {
  try {
    return (Bun.JSONC.parse(readText(join(root, "settings.json")) ?? "{}") as GeminiSettings | null) ?? {};
  } catch {
    // Gemini reports its own broken settings, and the defaults are the cautious guess.
    return {};
  }
}

function retentionDays(root: string): number {
  const { enabled, maxAge } = readSettings(root).general?.sessionRetention ?? {};
  const [, count = 30, unit = "d"] = /^(\d+)([hdwm])$/.exec(maxAge ?? "") ?? [];
  return enabled === false ? Number.POSITIVE_INFINITY : Number(count) * (DAYS_PER_UNIT[unit] ?? 1);
}

/** Gemini's screen sends a prompt before the resumed history has loaded, so the model would see none of the history. */
function plan(start: Start, resumed?: string, env?: Env): LaunchPlan {
  const { prompt, print } = start;
  const argv = [
    "gemini",
    ...when(resumed, "--resume", resumed),
    ...when(start.model, "-m", start.model),
    ...when(start.yolo, "-y"),
    ...start.own,
    ...start.addDirs.map((dir) => `--include-directories=${dir}`),
  ];
  // With no prompt among the words, one on stdin is enough for print mode.
  if (print || !resumed || !prompt)
    return { argv: [...argv, ...promptFlag(print ? "--prompt" : "--prompt-interactive", prompt)], env };
  const notice = "gemini's screen cannot resume on a prompt, so it runs in print mode first";
  return { argv, env, before: { argv: [...argv, ...promptFlag("--prompt", prompt)], env }, notice };
}

/** Unless it is set to one model, Gemini picks one for each request, and naming the last of those would stop that. */
function chosenModel(recorded: string, root: string, { env }: Host): string | undefined {
  return (env.GEMINI_MODEL || readSettings(root).model?.name || "auto").startsWith("auto") ? undefined : recorded;
}

function integration(host: Host): Integration {
  const folder = join(geminiHome(host), ".gemini");
  const settings = join(folder, "settings.json");
  return inFolder(folder, {
    mcp: mcpServers(settings),
    hooks: claudeStyleHooks(settings, HOOK_EVENTS, inNativeShell(host.platform)),
  });
}

export const gemini: Agent = {
  name: "gemini",
  label: "Gemini CLI",
  support: "verified",
  program: "gemini",
  roots,
  discover: discoverChats,
  formats: [geminiFormat],
  read: readChat,
  sideFiles: (source) => listFiles(join(projectFolder(source), "tool-outputs", `session-${source.id}`)),
  originals: geminiOriginals(retentionDays),
  retentionDays,
  launch: (flags) => plan(startOf(flags), flags.continue ? "latest" : undefined),
  resume: ({ id, root }, start, host) => plan(start, id, homeEnvironment(root, host)),
  settings: { remembered: false, model: chosenModel },
  judge: async (call) => (await import("./judge")).judgeWithGemini(call),
  seed: (start) => plan(start),
  integration,
  takesImages: () => true,
  write: async (...args) => (await import("./write")).writeGemini(...args),
  migrate: async (...args) => (await import("./write")).migrateGemini(...args),
  rename: renameChat,
  files: chatFiles,
  traces: async ({ root }) => (await import("../../formats/gemini-history")).geminiTraces(root),
};
