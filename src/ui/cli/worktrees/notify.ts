import { writeSync } from "node:fs";
import { isNotifyEvent, type NotifyEvent, notify } from "../../../features/worktrees/notify";
import { worktreeAt } from "../../../features/worktrees/store";
import type { Host } from "../../../platform/host";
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

async function work(host: Host, event: NotifyEvent, tool: string | undefined): Promise<void> {
  const worktree = worktreeAt(host, host.cwd);
  if (!worktree || event === "ask") return;
  await (await import("../../../features/worktrees/turn")).doTurnWork(host, worktree, {
    event,
    tool,
    onSaved: signalSaved,
  });
}

export const notifyCommand = defineCommand({
  usage: "prompt|stop|ask",
  details:
    "Run it from an agent's hooks, with the hook's JSON on stdin. In a worktree it sets the state that cw work list\n" +
    "shows and takes the turn's checkpoints. Elsewhere it does nothing. It prints nothing, and exits 0.",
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
    else if (flags.worker) await work(host, event, flags.tool);
    else await notify(host, event, { input: await readHookInput(), tool: flags.tool, wait: true });
  },
});
