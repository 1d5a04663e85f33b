// A launcher is what starts in a worktree's shell. An agent is started by `cw TOOL`, with the same flags and notes.

import { rmSync } from "node:fs";
import type { Agent } from "../../agents/agent";
import { plainStart } from "../../agents/kit/arguments";
import { agents, findAgent } from "../../agents/registry";
import { CwError, UsageError } from "../../platform/errors";
import type { Host } from "../../platform/host";
import { describeLaunch, requireProgram } from "../../platform/process";
import { VersionedRecord } from "../../platform/versioned";
import type { Session } from "../../session/model";
import { planHandoff } from "../continue/handoff";
import { parseLaunchFlags } from "../continue/launch-flags";
import { planLaunch } from "../continue/launch-plan";
import { ownCommand } from "../upkeep/install/build-info";
import { stateFile, type Worktree } from "./store";

/** A `Launcher` is a saved line, or arguments for cw. The task is to follow those arguments, and `--` is among them. */
export type Launcher = { name: string } & ({ line: string } | { args: string[]; task?: string });

export interface LaunchRequest {
  /** These are names of agents or saved commands, with commas between. */
  launch?: string;
  from?: Session;
  task?: string;
  /** These flags are as `cw TOOL` takes them. */
  flags?: string[];
}

const PENDING = new VersionedRecord<{ args: string[] }>(1, ({ args }) => Array.isArray(args));

/** Gives the agent that a saved launcher starts, if its first word is one. */
function agentIn(line: string): string | undefined {
  return agents.find(({ program }) => program === line.trim().split(/\s/)[0])?.name;
}

/** An agent takes a lone word for a subcommand or a folder, and a leading dash for an option. A space prevents both. */
function asPrompt(task: string): string {
  if (task.startsWith("-")) return ` ${task}`;
  return /\s/.test(task) ? task : `${task} `;
}

async function agentLauncher(host: Host, agent: Agent, { from, task, flags = [] }: LaunchRequest): Promise<Launcher> {
  const { name } = agent;
  if (from) {
    const { model, yolo, addDirs } = parseLaunchFlags(flags);
    planHandoff(host, from, { target: agent, cwd: host.cwd, start: { ...plainStart(), model, yolo, addDirs } });
    // A handoff has its own history in place of the project's briefing.
    const passed = flags.filter((flag) => flag !== "--no-context");
    return { name, args: ["handoff", "--cwd=.", ...passed, "--", from.tool, from.id, name], task };
  }
  // Such an agent takes a first prompt only in print mode, where it approves its own tools.
  if (task && agent.seed?.(plainStart(task), host).headless)
    throw new UsageError(
      `${agent.label} cannot be started on a task`,
      "launch it without one, and type the task there",
    );
  const prompt = task && asPrompt(task);
  const plan = await planLaunch(host, agent, parseLaunchFlags([...flags, ...(prompt ? ["--", prompt] : [])]));
  requireProgram(host, plan.argv[0] as string);
  return { name, args: [name, ...flags, ...(prompt ? ["--"] : [])], task: prompt };
}

async function chooseLauncher(
  host: Host,
  saved: Map<string, string>,
  name: string,
  request: LaunchRequest,
): Promise<Launcher> {
  const line = saved.get(name);
  const needsAgent = request.from ? "--from" : request.task ? "a task" : request.flags?.[0];
  if (line !== undefined && !needsAgent) return { name, line };
  // A session can go to an agent that a saved command is named after, but a task would start it without the saved flags.
  const agent = line === undefined || request.from ? findAgent(name) : undefined;
  if (agent) return agentLauncher(host, agent, request);
  if (line !== undefined) {
    throw new UsageError(
      `${needsAgent} needs an agent, and "${name}" is a saved command`,
      findAgent(name) ? "save the command under another name" : `use --launch ${agentIn(line) ?? "TOOL"}`,
    );
  }
  const known = [...saved.keys(), ...agents.filter(({ launch }) => launch).map(({ name }) => name)];
  throw new UsageError(
    `there is no launcher "${name}"`,
    `use one of ${known.join(", ")}, or save one with cw config set launchers.NAME COMMAND`,
  );
}

/** Checks each launcher, so that a mistake is refused before anything is made. A session goes to its own agent by default. */
export async function chooseLaunchers(host: Host, request: LaunchRequest): Promise<Launcher[]> {
  const chosen = request.launch ?? request.from?.tool;
  if (chosen === undefined) return [];
  const saved = new Map(Object.entries(host.config.launchers ?? {}));
  const names = saved.has(chosen) ? [chosen] : chosen.split(",").map((name) => name.trim());
  return Promise.all(names.map((name) => chooseLauncher(host, saved, name, request)));
}

/** Gives a worktree's name for each launcher, as in `tax-claude`, `tax-codex` and `tax-claude-2`. */
export function namesFor(name: string, launchers: Launcher[]): string[] {
  if (launchers.length <= 1) return [name];
  return launchers.map((launcher, at) => {
    const earlier = launchers.slice(0, at).filter((other) => other.name === launcher.name).length;
    return `${name}-${launcher.name}${earlier > 0 ? `-${earlier + 1}` : ""}`;
  });
}

export function argumentsOf({ args, task }: { args: string[]; task?: string }): string[] {
  return task ? [...args, task] : args;
}

/**
 * Gives the line to type into the worktree's shell. A task waits in a file, because a shell would keep it in its
 * history, act on its tabs and line breaks, and drop what does not fit a terminal's line.
 */
export function lineFor(worktree: Worktree, launcher: Launcher): string {
  if ("line" in launcher) return launcher.line;
  if (!launcher.task) return describeLaunch({ argv: ownCommand(...launcher.args) });
  const path = stateFile(worktree, `launch-${Date.now().toString(36)}.json`);
  PENDING.write(path, { args: argumentsOf(launcher) }, { disposable: true });
  return describeLaunch({ argv: ownCommand("work", "start", path) });
}

/** Gives the arguments that `lineFor` left in a file, which is then removed. */
export function takePendingLaunch(path: string): string[] {
  const pending = PENDING.read(path);
  if (!pending)
    throw new CwError("that task has been started already", "cw work open NAME TEXT gives an agent another");
  rmSync(path);
  return pending.args;
}
