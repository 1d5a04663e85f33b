import type { LaunchPlan } from "../../../agents/agent";
import { noteOpen } from "../../../catalog/sessions";
import type { Host } from "../../../platform/host";
import {
  describeLaunch,
  replaceProcess,
  requireProgram,
  runInForeground,
  startDetached,
} from "../../../platform/process";
import { isTerminal } from "../../../platform/terminal";
import { sanitize } from "../../../session/text";
import { keepInBackground } from "../keeping";
import { print, warn, writeStderr } from "../output";

const STDERR_TAIL = 16 << 10;
const READING_MS = 2000;

let hasCaution = false;

/** Warns of something that the user must see. An agent's screen would cover it at once, so the start waits a moment. */
export function caution(text: string): void {
  warn(text);
  hasCaution = true;
}

export function printPlan({ before, ...plan }: LaunchPlan): void {
  for (const step of before ? [before, plan] : [plan]) print(sanitize(describeLaunch(step)));
}

export function planJson({ argv, cwd, before }: LaunchPlan): object {
  return { argv: argv.map(sanitize), cwd: cwd ?? null, before: before ? planJson(before) : null };
}

/** Hands the terminal to an agent and gives its exit code. Close the catalog first: this may never return. */
export async function runPlan(host: Host, plan: LaunchPlan): Promise<number> {
  requireProgram(host, plan.argv[0] as string);
  await keepInBackground(host);
  if (plan.notice) warn(plan.notice);
  if (plan.detached) {
    startDetached(host, plan);
    return 0;
  }
  if (hasCaution && isTerminal(1)) await Bun.sleep(READING_MS);
  if (plan.opens) noteOpen(host, plan.opens, process.pid, !isTerminal(0));
  const beforeCode = plan.before ? await runInForeground(host, plan.before) : 0;
  if (beforeCode !== 0) {
    warn(`${plan.argv[0]} failed on the prompt, so the session was not opened`);
    return beforeCode;
  }
  if (!plan.explainFailure) return replaceProcess(host, plan);
  let stderr = "";
  const code = await runInForeground(host, plan, (text) => {
    stderr = (stderr + text).slice(-STDERR_TAIL);
  });
  // The agent's stderr is held back until the end, so that a known failure gets its explanation in place of a
  // traceback.
  if (code !== 0) plan.explainFailure(stderr);
  writeStderr(stderr);
  return code;
}
