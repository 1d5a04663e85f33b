import { agents, findAgent } from "../../agents/registry";
import { CwError, UsageError } from "../../platform/errors";
import { makePrivateDir } from "../../platform/files";
import type { Host } from "../../platform/host";
import { describeLaunch, interactiveShell, type Launch, requireProgram, shellLine } from "../../platform/process";
import type { Session } from "../../session/model";
import { planHandoff } from "../continue/handoff";
import { parseLaunchFlags } from "../continue/launch-flags";
import { planLaunch } from "../continue/launch-plan";
import { ownCommand } from "../upkeep/install/build-info";
import { markSeen } from "./activity";
import { cacheFolder, isolationEnvironment } from "./isolation";
import { requireFolder } from "./repository";
import { readSettings } from "./settings";
import type { Worktree } from "./store";
import { attachLaunch, hasSession, hasTmux, openPane } from "./tmux";

/** A `Launcher` is what to start in a worktree's shell: a saved line, or arguments for cw. */
export type Launcher = { line: string } | { args: string[] };

export interface OpenOptions {
  launcher?: Launcher;
  /** Leaves the terminal alone. */
  detach?: boolean;
}

/** Gives the agent that a saved launcher starts, if its first word is one. */
function agentIn(line: string): string | undefined {
  return agents.find(({ program }) => program === line.trim().split(/\s/)[0])?.name;
}

/** Checks a launcher, so that a mistake is refused before anything is made. A session goes to its own agent by default. */
export async function chooseLauncher(host: Host, name?: string, from?: Session): Promise<Launcher | undefined> {
  const chosen = name ?? from?.tool;
  if (chosen === undefined) return undefined;
  const saved = new Map(Object.entries(host.config.launchers ?? {}));
  const line = saved.get(chosen);
  if (line !== undefined && !from) return { line };
  const agent = findAgent(chosen);
  if (!agent && line !== undefined) {
    throw new UsageError(
      `--from needs an agent, and "${chosen}" is a saved command`,
      `use --launch ${agentIn(line) ?? "TOOL"}`,
    );
  }
  if (!agent) {
    const known = [...saved.keys(), ...agents.filter(({ launch }) => launch).map(({ name }) => name)];
    throw new UsageError(
      `there is no launcher "${chosen}"`,
      `use one of ${known.join(", ")}, or save one with cw config set launchers.NAME COMMAND`,
    );
  }
  if (from) {
    planHandoff(host, from, { target: agent, cwd: host.cwd });
    return { args: ["handoff", "--cwd=.", "--", from.tool, from.id, agent.name] };
  }
  requireProgram(host, (await planLaunch(host, agent, parseLaunchFlags([]))).argv[0] as string);
  return { args: [agent.name] };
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
  if (hasTmux(host)) {
    const line =
      launcher && ("line" in launcher ? launcher.line : describeLaunch({ argv: ownCommand(...launcher.args) }));
    if (line || !(await hasSession(host, worktree))) await openPane(host, worktree, env, line);
    return detach ? [] : [attachLaunch(host, worktree)];
  }
  if (detach) return [];
  const place = { cwd: worktree.path, env };
  const shell = { argv: interactiveShell(host), ...place };
  if (!launcher) return [shell];
  if ("line" in launcher) return [shellLine(host, launcher.line, place, shell.argv[0]), shell];
  return [{ argv: ownCommand(...launcher.args), ...place }, shell];
}
