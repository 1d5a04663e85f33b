import { basename } from "node:path";
import { agents } from "../../agents/registry";
import type { Host } from "../../platform/host";
import { lock } from "../../platform/lock";
import { capture, findProgram } from "../../platform/process";
import { type Activity, isInTurn, readActivity, writeActivity } from "./activity";
import { isReporter, nextActivity, type PaneView } from "./inference";
import { uniqueName } from "./isolation";
import { stateFile, type Worktree } from "./store";
import { listPanes, type Pane, readScreen } from "./tmux";
import { startTurnWork } from "./turn-worker";

interface Process {
  pid: number;
  group: number;
  /** This process group has the terminal. */
  foreground: number;
  started: number;
  /** The names are the program, and the script that it may be running. */
  names: string[];
}

/** A `Job` is what has a pane's terminal. The tool is known only when an agent's own process was seen. */
type Job = Pick<PaneView, "running" | "started"> & { tool?: string };

/** `PASSIVE` holds programs that wait for the user, and cw, which is not to report on itself. */
const PASSIVE = /^(n?vim?|nano|emacs|hx|less|more|man|h?top|cw|crossweave)$/;

/** Reads the `[[days-]hours:]minutes:seconds` that ps prints. */
function secondsIn(age: string): number {
  const [seconds = 0, minutes = 0, hours = 0, days = 0] = age.split(/[-:]/).map(Number).reverse();
  return seconds + 60 * (minutes + 60 * (hours + 24 * days));
}

async function listProcesses(host: Host): Promise<Process[]> {
  if (!findProgram(host, "ps")) return [];
  const columns = ["pid=", "pgid=", "tpgid=", "etime=", "args="].flatMap((column) => ["-o", column]);
  const asked = Date.now();
  const { stdout } = await capture(host, { argv: ["ps", "-A", "-ww", ...columns], cwd: "/" });
  return stdout.split("\n").map((line) => {
    const [pid, group, foreground, age = "", ...words] = line.trim().split(/\s+/);
    const names = words.filter((word) => !word.startsWith("-")).slice(0, 2);
    return {
      pid: Number(pid),
      group: Number(group),
      foreground: Number(foreground),
      // The age is rounded down.
      started: asked - (secondsIn(age) + 1) * 1000,
      names: names.map((name) => basename(name).replace(/\.[cm]?js$/, "")),
    };
  });
}

function jobIn(pane: Pane, processes: Process[]): Job {
  const root = processes.find(({ pid }) => pid === pane.pid);
  // Without ps, the screen is all there is to go by.
  if (!root) return { running: processes.length > 0 ? "nothing" : "agent", started: 0 };
  const job = processes.filter(({ group }) => group === root.foreground);
  const started = Math.min(...job.map((member) => member.started));
  // An agent's name after `man` or `vim` is only an argument.
  const active = job.filter(({ names }) => !PASSIVE.test(names[0] ?? ""));
  const tool = agents.find(({ program }) => program && active.some(({ names }) => names.includes(program)))?.name;
  const resting = root.foreground === root.group || active.length === 0;
  return { running: tool ? "agent" : resting ? "nothing" : "program", started, tool };
}

async function advance(host: Host, worktree: Worktree, last: Activity, views: PaneView[]): Promise<Activity> {
  const next = nextActivity(last, views);
  if (next === last) return readActivity(worktree);
  // A pane's watcher and a rail can see one change together, and only one is to take its checkpoint and give its alert.
  using _lock = await lock(stateFile(worktree, "activity.lock"));
  const current = readActivity(worktree);
  // A hook that reported while the panes were being read knows better.
  if (current.since !== last.since) return current;
  writeActivity(worktree, next);
  const { tool } = last;
  if (isInTurn(last) !== isInTurn(next))
    void startTurnWork(host, worktree, isInTurn(next) ? "prompt" : "stop", { tool });
  if (next.state === "asking") void startTurnWork(host, worktree, "ask", { tool });
  return next;
}

/** Gives the panes of each worktree, whose last known activities are given in the same order. */
async function viewPanes(host: Host, worktrees: Worktree[], before: Activity[]): Promise<(PaneView & Job)[][]> {
  const sessions = worktrees.map(uniqueName);
  const belongs = (pane: Pane, at: number): boolean =>
    pane.session === sessions[at] || pane.id === before[at]?.reporter?.pane;
  const everyPane = worktrees.length > 0 ? await listPanes(host) : [];
  const panes = everyPane.filter((pane) => worktrees.some((_, at) => belongs(pane, at)));
  const processes = panes.length > 0 ? await listProcesses(host) : [];
  const view = async (pane: Pane): Promise<Pane & PaneView & Job> => {
    const job = jobIn(pane, processes);
    return { ...pane, ...job, screen: job.running === "nothing" ? "" : await readScreen(host, pane) };
  };
  return Promise.all(
    before.map(async (last, at) => {
      const views = await Promise.all(panes.filter((pane) => belongs(pane, at)).map(view));
      // A pane of the user's own counts for as long as the agent that reported from it is running there.
      return views.filter((pane) => pane.session === sessions[at] || isReporter(last, pane));
    }),
  );
}

/**
 * Gives each worktree's activity now, by its path. A turn that is seen to start or end gets its checkpoint, as if a hook
 * had said so.
 */
export async function observe(host: Host, worktrees: Worktree[]): Promise<Map<string, Activity>> {
  const before = worktrees.map(readActivity);
  const views = await viewPanes(host, worktrees, before);
  const activities = new Map<string, Activity>();
  for (const [at, worktree] of worktrees.entries())
    activities.set(worktree.path, await advance(host, worktree, before[at] as Activity, views[at] ?? []));
  return activities;
}

/** Gives the agent that was last started in one of a worktree's panes, if it is still running there. */
export async function agentPane(host: Host, worktree: Worktree): Promise<{ tool: string; pane: string } | undefined> {
  const [views = []] = await viewPanes(host, [worktree], [readActivity(worktree)]);
  const newest = views.sort((a, b) => b.started - a.started).find(({ tool }) => tool);
  return newest?.tool ? { tool: newest.tool, pane: newest.id } : undefined;
}
