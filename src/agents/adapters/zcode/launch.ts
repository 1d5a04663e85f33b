import { statSync } from "node:fs";
import { CwError, UsageError } from "../../../platform/errors";
import { readJsonIfValid, writeAtomic } from "../../../platform/files";
import type { Host } from "../../../platform/host";
import { urlLaunch } from "../../../platform/open-url";
import { cachePath } from "../../../platform/own-files";
import { findProgram } from "../../../platform/process";
import { fileChunks } from "../../../platform/records";
import type { Session } from "../../../session/model";
import type { LaunchFlags, LaunchPlan, SharedFlags, Start } from "../../agent";
import { refuseAllFlags, refuseFlag, refuseSharedFlags, when } from "../../kit/arguments";

/** The CLI and the desktop app are both `zcode`. Probing with --help would open the app, so the file's header decides. */
function findZcodeCli(host: Host): string | undefined {
  const path = findProgram(host, "zcode");
  if (!path || /\.(?:cmd|bat)$/i.test(path)) return path;
  try {
    const [header] = fileChunks(path, 0, 2).map(String);
    return header === "#!" ? path : undefined;
  } catch {
    return undefined;
  }
}

async function openWorkspace(host: Host, directory: string, notice: string): Promise<LaunchPlan> {
  const link = `zcode://workspace/open?path=${encodeURIComponent(directory)}`;
  const launch = findProgram(host, "zcode") ? { argv: ["zcode", link] } : await urlLaunch(host, link);
  return { ...launch, detached: true, notice };
}

/** Some CLI builds have no TUI. That is remembered until the executable changes, in the Python crossweave's file. */
function tuiPlan(host: Host, cli: string, args: string[], headless: string): LaunchPlan {
  const marker = cachePath(host, "zcode-no-tui.json");
  const { size, mtimeMs } = statSync(cli);
  const record = { no_tui: true, identity: { path: cli, size, mtime: Math.floor(mtimeMs / 1000) } };
  const refusal = new CwError("this zcode has no terminal screen", `use the desktop app's task list, or ${headless}`);
  if (Bun.deepEquals(readJsonIfValid(marker), record)) throw refusal;
  return {
    argv: ["zcode", ...args],
    explainFailure(stderr) {
      if (!/Cannot find (?:package|module) '@zcode\/tui'/.test(stderr)) return;
      writeAtomic(marker, JSON.stringify(record), { disposable: true });
      throw refusal;
    },
  };
}

/** ZCode documents that a run on a prompt approves every tool, so -y needs no flag there. */
function refuseMissingFlags(flags: SharedFlags, runsPrompt: boolean): void {
  refuseSharedFlags("zcode", { ...flags, print: false, yolo: flags.yolo && !runsPrompt });
}

export function launchZcode(flags: LaunchFlags, host: Host): LaunchPlan | Promise<LaunchPlan> {
  refuseMissingFlags(flags, false);
  const args = [...when(flags.continue, "-c"), ...flags.rest.toSpliced(flags.printAt, 0, ...when(flags.print, "-p"))];
  const cli = findZcodeCli(host);
  if (cli) return flags.print ? { argv: ["zcode", ...args] } : tuiPlan(host, cli, args, 'cw zcode -p "<instruction>"');
  refuseFlag("the ZCode desktop app", args[0] ?? "", args.length > 0, "put the zcode CLI on PATH");
  return openWorkspace(host, host.cwd, `opening ZCode on ${host.cwd}`);
}

export function resumeZcode(session: Session, start: Start, host: Host): LaunchPlan | Promise<LaunchPlan> {
  const { prompt } = start;
  refuseMissingFlags(start, prompt !== "");
  if (start.print && !prompt) throw new UsageError("zcode's -p needs words", "put them after it");
  const args = ["--resume", session.id, ...start.own];
  const cli = findZcodeCli(host);
  const approvesAll = { words: prompt, screen: ["zcode", ...args] };
  if (cli && prompt) return { argv: ["zcode", ...args, "-p", prompt.replace(/^-/, " -")], approvesAll };
  if (cli) return tuiPlan(host, cli, args, `cw resume zcode ${session.id} -y "<next instruction>"`);
  if (prompt) throw new CwError("the ZCode desktop app takes no prompt from a terminal", "put the zcode CLI on PATH");
  refuseAllFlags("the ZCode desktop app", start);
  const notice = `no link opens one ZCode session: opening its workspace, ${session.cwd}; pick "${session.title}" there`;
  return openWorkspace(host, session.cwd, notice);
}

export function seedZcode(start: Start, host: Host): LaunchPlan & { headless: true } {
  refuseMissingFlags(start, true);
  if (!findZcodeCli(host))
    throw new CwError("the ZCode desktop app starts no session from a prompt", "put the zcode CLI on PATH");
  const screen = ["zcode", ...start.own];
  return { argv: [...screen, "-p", start.prompt], headless: true, approvesAll: { words: start.prompt, screen } };
}
