import { CwError } from "../../platform/errors";
import { makePrivateDir } from "../../platform/files";
import type { Host } from "../../platform/host";
import { interactiveShell, type Launch, shellLine } from "../../platform/process";
import { ownCommand } from "../upkeep/install/build-info";
import { markSeen } from "./activity";
import { rememberTerminal } from "./alert";
import { cacheFolder, isolationEnvironment } from "./isolation";
import { argumentsOf, type Launcher, lineFor } from "./launcher";
import { requireFolder } from "./repository";
import { readSettings } from "./settings";
import type { Worktree } from "./store";
import { attachLaunch, hasSession, hasTmux, openPane } from "./tmux";

export interface OpenOptions {
  launcher?: Launcher;
  /** Leaves the terminal alone. */
  detach?: boolean;
}

export function checkOpenOptions(host: Host, { launcher, detach }: OpenOptions): void {
  if (!launcher || !detach || hasTmux(host)) return;
  throw new CwError("a launcher needs tmux to run in the background", "install tmux, or run this in the foreground");
}

/** Opens a worktree's shell, and gives what the caller is to run on its terminal, in order. */
export async function openWorktree(host: Host, worktree: Worktree, options: OpenOptions = {}): Promise<Launch[]> {
  const { launcher, detach } = options;
  checkOpenOptions(host, options);
  requireFolder(worktree);
  makePrivateDir(cacheFolder(host, worktree));
  const env = isolationEnvironment(host, worktree, await readSettings(worktree.project.root));
  if (!detach) markSeen(worktree);
  rememberTerminal(host, worktree);
  if (hasTmux(host)) {
    const line = launcher && lineFor(worktree, launcher);
    if (line || !(await hasSession(host, worktree))) await openPane(host, worktree, env, line);
    return detach ? [] : [attachLaunch(host, worktree)];
  }
  if (detach) return [];
  const place = { cwd: worktree.path, env };
  const shell = { argv: interactiveShell(host), ...place };
  if (!launcher) return [shell];
  if ("line" in launcher) return [shellLine(host, launcher.line, place, shell.argv[0]), shell];
  return [{ argv: ownCommand(...argumentsOf(launcher)), ...place }, shell];
}
