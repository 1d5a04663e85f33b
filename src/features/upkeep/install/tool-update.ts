import type { Updater } from "../../../agents/agent";
import { agents, findAgent } from "../../../agents/registry";
import { describeError } from "../../../platform/errors";
import type { Env, Host } from "../../../platform/host";
import { findProgram, requireProgram, spawnOptions } from "../../../platform/process";

export interface ToolUpdate {
  tool: string;
  /** `no-updater` is an agent that is installed, but that its package manager or its app keeps current. */
  outcome: "updated" | "failed" | "would-run" | "not-installed" | "no-updater";
  command?: string[];
  exitCode: number;
}

export interface ToolEvents {
  onStart(argv: string[]): void;
  onOutput(text: string): void;
  onRetry(reason: string, proxied: boolean): void;
}

function proxyEnvironment(proxy: string): Env {
  const set = ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"].map((name) => [name, proxy]);
  return { ...Object.fromEntries(set), no_proxy: undefined, NO_PROXY: undefined };
}

async function attempt(host: Host, updater: Updater, env: Env, { onOutput }: ToolEvents): Promise<number> {
  const [name = "", ...args] = updater.argv;
  // `failed` goes by the order of the lines, which two pipes do not keep.
  const merge = host.platform === "win32" ? [] : ["/bin/sh", "-c", 'exec "$@" 2>&1', "sh"];
  let output = "";
  const relay = async (stream: ReadableStream<Uint8Array<ArrayBuffer>>): Promise<void> => {
    for await (const text of stream.pipeThrough(new TextDecoderStream())) {
      output += text;
      onOutput(text);
    }
  };
  try {
    const argv = [...merge, requireProgram(host, name), ...args];
    // The updater runs in the home folder, where no project's settings apply to it.
    const options = spawnOptions(host, { argv, env, cwd: host.home });
    const child = Bun.spawn({ ...options, stdio: ["ignore", "pipe", "pipe"] });
    const [exitCode] = await Promise.all([child.exited, relay(child.stdout), relay(child.stderr)]);
    return exitCode || Number(updater.failed?.(output) ?? false);
  } catch (error) {
    onOutput(`${describeError(error)}\n`);
    return 1;
  }
}

/** The first attempt is direct. A fallback proxy carries the retries, and earns every tool at least one. */
async function runUpdater(host: Host, updater: Updater, events: ToolEvents): Promise<number> {
  const proxy = host.env.CROSSWEAVE_UPDATE_PROXY;
  events.onStart(updater.argv);
  let exitCode = await attempt(host, updater, {}, events);
  for (let left = Math.max(updater.retries, proxy ? 1 : 0); exitCode !== 0 && left > 0; left--) {
    events.onRetry(`${updater.argv.join(" ")} failed`, Boolean(proxy));
    exitCode = await attempt(host, updater, proxy ? proxyEnvironment(proxy) : {}, events);
  }
  return exitCode;
}

export function planToolUpdates(host: Host): ToolUpdate[] {
  return agents.flatMap(({ name: tool, program, update }): ToolUpdate[] => {
    if (!program) return [];
    if (!findProgram(host, program)) return [{ tool, outcome: "not-installed", exitCode: 0 }];
    return [{ tool, outcome: update ? "would-run" : "no-updater", command: update?.argv, exitCode: 0 }];
  });
}

/** Runs each installed agent's own updater, one at a time. A failure does not stop the rest. */
export async function updateTools(host: Host, events: ToolEvents): Promise<ToolUpdate[]> {
  const results: ToolUpdate[] = [];
  for (const planned of planToolUpdates(host)) {
    const updater = planned.outcome === "would-run" && findAgent(planned.tool)?.update;
    const exitCode = updater ? await runUpdater(host, updater, events) : 0;
    results.push(updater ? { ...planned, outcome: exitCode === 0 ? "updated" : "failed", exitCode } : planned);
  }
  return results;
}
