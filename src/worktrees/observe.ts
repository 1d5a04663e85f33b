import { basename } from "node:path";
import { agents } from "../agents/registry";
import type { Host } from "../platform/host";
import { capture, findProgram } from "../platform/process";
import { type Activity, readActivity, writeActivity } from "./activity";
import { nextActivity, type PaneView } from "./inference";
import { uniqueName } from "./isolation";
import type { Worktree } from "./store";
import { listPanes, type Pane, readScreen } from "./tmux";
import { startTurnWork } from "./turn-worker";

interface Process {
  pid: number;
  group: number;
  /** The group that has its terminal. */
  foreground: number;
  /** The program, and the script that it may be running. */
  names: string[];
}

/** Programs that wait for the user, and cw, which is not to report on itself. */
const PASSIVE = /^(n?vim?|nano|emacs|hx|less|more|man|h?top|cw|crossweave)$/;

async function listProcesses(host: Host): Promise<Process[]> {
  if (!findProgram(host, "ps")) return [];
  const columns = ["pid=", "pgid=", "tpgid=", "args="].flatMap((column) => ["-o", column]);
  const { stdout } = await capture(host, { argv: ["ps", "-A", "-ww", ...columns], cwd: "/" });
  return stdout.split("\n").map((line) => {
    const [pid, group, foreground, ...words] = line.trim().split(/\s+/);
    const names = words.filter((word) => !word.startsWith("-")).slice(0, 2);
    return {
      pid: Number(pid),
      group: Number(group),
      foreground: Number(foreground),
      names: names.map((name) => basename(name).replace(/\.[cm]?js$/, "")),
    };
  });
}

function runningIn(pane: Pane, processes: Process[]): PaneView["running"] {
  const root = processes.find(({ pid }) => pid === pane.pid);
  // Without ps, the screen is all there is to go by.
  if (!root) return processes.length > 0 ? "nothing" : "agent";
  const job = processes.filter(({ group }) => group === root.foreground);
  if (job.some(({ names }) => agents.some(({ program = "" }) => names.includes(program)))) return "agent";
  const atPrompt = root.foreground === root.group;
  return atPrompt || job.every(({ names }) => PASSIVE.test(names[0] ?? "")) ? "nothing" : "program";
}

function advance(host: Host, worktree: Worktree, last: Activity, views: PaneView[]): Activity {
  const current = readActivity(worktree);
  // A hook that reported while the panes were being read knows better.
  if (current.since !== last.since) return current;
  const next = nextActivity(last, views);
  if (next === last) return last;
  writeActivity(worktree, next);
  const inTurn = ({ state }: Activity): boolean => state === "working" || state === "asking";
  if (inTurn(last) !== inTurn(next)) void startTurnWork(host, worktree, inTurn(next) ? "prompt" : "stop", last.tool);
  return next;
}

/** Each worktree's activity now. A turn that is seen to start or end gets its checkpoint, as if a hook had said so. */
export async function observe(host: Host, worktrees: Worktree[]): Promise<Activity[]> {
  const before = worktrees.map(readActivity);
  const sessions = worktrees.map(uniqueName);
  const panes = worktrees.length > 0 ? (await listPanes(host)).filter(({ session }) => sessions.includes(session)) : [];
  const processes = panes.length > 0 ? await listProcesses(host) : [];
  const view = async (pane: Pane): Promise<PaneView> => {
    const running = runningIn(pane, processes);
    return { ...pane, running, screen: running === "nothing" ? "" : await readScreen(host, pane) };
  };
  return Promise.all(
    worktrees.map(async (worktree, at) => {
      const views = await Promise.all(panes.filter(({ session }) => session === sessions[at]).map(view));
      return advance(host, worktree, before[at] as Activity, views);
    }),
  );
}
