// Kimi's screen takes no opening prompt, and its print mode approves every tool.
import { join } from "node:path";
import { readText } from "../../../platform/files";
import type { Session, Source } from "../../../session/model";
import type { LaunchFlags, LaunchPlan, Settings, SharedFlags, Start } from "../../agent";
import { splitPrompt, when } from "../../kit/arguments";
import { appendRecords } from "../../kit/write";

interface KimiConfig {
  default_model?: string;
  models?: Record<string, { model?: string }>;
}

/** Print mode rejects a flag that chooses a mode. */
const MODE_FLAGS = /^(?:-y|--yolo|--auto|--plan)$/;
const MODES = new Map([
  ["manual", []],
  ["yolo", ["-y"]],
]);

function readConfig(root: string): KimiConfig {
  return Bun.TOML.parse(readText(join(root, "config.toml")) ?? "");
}

function options(flags: SharedFlags): string[] {
  return [
    ...when(flags.model, "-m", flags.model),
    ...flags.addDirs.flatMap((dir) => ["--add-dir", dir]),
    ...when(flags.yolo && !flags.print, "-y"),
  ];
}

/** kimi's -p takes the prompt as its value. */
function printArguments(prompt: string, others: string[]): string[] {
  return ["-p", ...(prompt ? [prompt] : when(!others.includes("--stdin"), "--stdin")), ...others];
}

function printRun(command: string[], start: Start): string[] {
  const own = start.own.filter((arg) => !MODE_FLAGS.test(arg));
  return [...command, ...options({ ...start, print: true }), ...printArguments(start.prompt, own)];
}

export function launchKimi(flags: LaunchFlags): LaunchPlan {
  const { prompt, others } = splitPrompt(flags);
  const rest = flags.print ? printArguments(prompt, others) : flags.rest;
  return { argv: ["kimi", ...when(flags.continue, "-c"), ...options(flags), ...rest] };
}

export function resumeKimi({ id, root, model }: Session, start: Start): LaunchPlan {
  const command = ["kimi", "-S", id];
  const screen = [...command, ...options(start), ...start.own];
  if (!start.prompt && !start.print) return { argv: screen };
  // Print mode fails on a session that cw wrote, which has no model yet.
  const argv = printRun(command, {
    ...start,
    model: start.model ?? (model ? undefined : readConfig(root).default_model),
  });
  const approvesAll = { words: start.prompt, screen };
  return start.print ? { argv, approvesAll } : { argv: screen, before: { argv }, approvesAll };
}

export function seedKimi(start: Start): LaunchPlan & { headless: true } {
  const approvesAll = { words: start.prompt, screen: ["kimi", ...options(start), ...start.own] };
  return { argv: printRun(["kimi"], start), headless: true, approvesAll };
}

/** A session that print mode began would open in Never Ask mode, and no flag lowers that. */
export function askAgain({ path }: Source): void {
  appendRecords(path, [{ type: "permission.set_mode", agentId: "main", mode: "manual", time: Date.now() }]);
}

export const kimiSettings: Settings = {
  remembered: true,
  // A session records the provider's name for a model, and the flag takes the alias that the config gives it.
  model: (recorded, root) =>
    Object.entries(readConfig(root).models ?? {}).find(([alias, { model }]) => [alias, model].includes(recorded))?.[0],
  mode: (recorded) => MODES.get(recorded),
  modeFlags: MODE_FLAGS,
};
