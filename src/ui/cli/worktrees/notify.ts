import { writeSync } from "node:fs";
import { readActivity } from "../../../features/worktrees/activity";
import { isNotifyEvent, type NotifyEvent, notify } from "../../../features/worktrees/notify";
import { type Worktree, worktreeAt } from "../../../features/worktrees/store";
import type { TurnReport } from "../../../features/worktrees/turn-worker";
import { type Host, loadHost } from "../../../platform/host";
import { defineCommand, yesOption } from "../command";
import { readHookInput } from "../hook-input";
import { warn } from "../output";

function signalSaved(): void {
  try {
    writeSync(1, "\n");
  } catch {
    // Whoever started this has stopped waiting.
  }
}

/** Tells the user that the agent has finished or is asking, if that is still so. */
async function alert(host: Host, worktree: Worktree): Promise<void> {
  const { state } = readActivity(worktree);
  const { config } = await loadHost(host).catch(() => host);
  if ((state !== "finished" && state !== "asking") || config.alerts === false) return;
  const [{ alertUser }, { loadWording }, { oneLine }] = await Promise.all([
    import("../../../features/worktrees/alert"),
    import("../../i18n/choose"),
    import("../../../session/text"),
  ]);
  const words = await loadWording(host);
  const text = words.fill(words.strings.rail.alerts[state], { name: `${worktree.project.name}/${worktree.name}` });
  await alertUser(host, worktree, oneLine(`cw: ${text}`));
}

async function work(host: Host, event: NotifyEvent, report: TurnReport): Promise<void> {
  const worktree = worktreeAt(host, host.cwd);
  if (!worktree) return;
  const { doTurnWork } = await import("../../../features/worktrees/turn");
  await Promise.all([
    event !== "prompt" && !report.quiet && alert(host, worktree),
    event !== "ask" && doTurnWork(host, worktree, event, report, signalSaved),
  ]);
}

export const notifyCommand = defineCommand({
  usage: "prompt|stop|ask",
  details:
    "Run it from an agent's hooks, with the hook's JSON on stdin. In a worktree it sets the state that cw work list\n" +
    "shows, takes the turn's checkpoints and tells you of a stop or a question. Elsewhere it does nothing. It prints\n" +
    "nothing, and exits 0.",
  options: {
    tool: { value: "NAME", help: "the agent that is reporting" },
    worker: { help: "do the background part, as cw notify has a second process do" },
    ...yesOption,
  },
  examples: ["cw notify stop --tool claude"],
  ignoresConfig: true,
  isHook: true,
  async run({ host, flags, words: [event] }) {
    if (!isNotifyEvent(event)) warn(`cw notify takes prompt, stop or ask${event ? `, not "${event}"` : ""}`);
    else if (flags.worker) await work(host, event, { tool: flags.tool, ...((await readHookInput()) as TurnReport) });
    else await notify(host, event, { input: await readHookInput(), tool: flags.tool, wait: true });
  },
});

export const watch = defineCommand({
  details:
    "tmux runs this in a worktree with a pane's output on stdin, so that cw sees the turns that no hook reports.",
  options: {},
  examples: ["cw work watch"],
  ignoresConfig: true,
  async run({ host }) {
    const worktree = worktreeAt(host, host.cwd);
    if (worktree)
      await (await import("../../../features/worktrees/watch")).watchPane(host, worktree, Bun.stdin.stream());
  },
});
