// This makes one call to one agent, and ends it cleanly.
import type { Subprocess } from "bun";
import type { Agent } from "../../../agents/agent";
import type { JudgePlan } from "../../../agents/kit/judging";
import { activeRoots } from "../../../agents/stores";
import { scratchFolder } from "../../../platform/drafts";
import { CwError } from "../../../platform/errors";
import { makePrivateDir } from "../../../platform/files";
import type { Host } from "../../../platform/host";
import { cachePath } from "../../../platform/own-files";
import { type Captured, requireProgram, spawnOptions } from "../../../platform/process";
import { oneLine, stripControls } from "../../../session/text";

export type JudgeAgent = Agent & Required<Pick<Agent, "judge" | "program">>;

const DEFAULT_TIMEOUT_SECONDS = 240;
const MAX_OUTPUT_BYTES = 4 << 20;
/** Several agents attach the file that `@path` names, tools or no tools. They leave the full-width sign alone. */
const INERT_AT = "＠";

/** Agents start helpers of their own, which would otherwise run on. */
function killTree(host: Host, child: Subprocess): void {
  try {
    if (host.platform !== "win32") process.kill(-child.pid, "SIGKILL");
    else Bun.spawnSync(spawnOptions(host, { argv: ["taskkill", "/T", "/F", "/PID", String(child.pid)] }));
  } catch {
    child.kill("SIGKILL");
  }
}

async function run(host: Host, plan: JudgePlan, cwd: string, prompt: string, signal: AbortSignal): Promise<Captured> {
  signal.throwIfAborted();
  const child = Bun.spawn({
    ...spawnOptions(host, { argv: plan.argv, cwd, env: { ...plan.env, CW_JUDGE_RUN: "1" } }),
    stdio: [Buffer.from(prompt), "pipe", "pipe"],
    detached: host.platform !== "win32",
    maxBuffer: MAX_OUTPUT_BYTES,
  });
  const stopped = Promise.withResolvers<never>();
  const stop = (): void => {
    killTree(host, child);
    void child.exited.then(() => stopped.reject(signal.reason));
  };
  signal.addEventListener("abort", stop);
  try {
    const finished = Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
    const [stdout, stderr, exitCode] = await Promise.race([finished, stopped.promise]);
    signal.throwIfAborted();
    return { stdout, stderr, exitCode };
  } finally {
    signal.removeEventListener("abort", stop);
  }
}

/** An agent may echo the prompt and its settings first, so the complaint is sought from the end. */
function complaint({ stdout, stderr, exitCode }: Captured): string {
  const lines = `${stdout}\n${stderr}`.split("\n").filter((line) => /\p{L}/u.test(line) && !/^\s+at /.test(line));
  const telling = lines.slice(-12).findLast((line) => /error|fail|limit|log ?in|auth|quota/i.test(line));
  return oneLine(telling ?? lines.at(-1) ?? "") || `it exited with code ${exitCode}`;
}

/** Gives the agent's answer, unchecked. Throws when it fails, times out, or `signal` fires. */
export async function callAgent(host: Host, agent: JudgeAgent, prompt: string, signal?: AbortSignal): Promise<string> {
  requireProgram(host, agent.program);
  // Agents keep a list of the directories that they have run in, which one fixed directory does not swell.
  const cwd = cachePath(host, "judge", "cw-judge");
  makePrivateDir(cwd);
  using scratch = scratchFolder(cachePath(host, "judge"));
  const seconds = host.config.judgeTimeout ?? DEFAULT_TIMEOUT_SECONDS;
  const timeout = AbortSignal.timeout(seconds * 1000);
  let plan: JudgePlan | undefined;
  try {
    const root = activeRoots(agent, host)[0] ?? "";
    plan = await agent.judge({ host, root, id: crypto.randomUUID(), cwd, scratch: scratch.path });
    const limit = signal ? AbortSignal.any([signal, timeout]) : timeout;
    const result = await run(host, plan, cwd, prompt.replaceAll("@", INERT_AT), limit);
    const answer = stripControls(plan.answer?.(result.stdout) ?? result.stdout).trim();
    if (result.exitCode !== 0 || !answer) throw new CwError(complaint(result));
    return answer.replaceAll(INERT_AT, "@");
  } catch (error) {
    throw error === timeout.reason ? new CwError(`no answer within ${seconds} s`) : error;
  } finally {
    plan?.cleanUp?.();
  }
}
