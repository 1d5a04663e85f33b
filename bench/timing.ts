// Every part of the benchmark takes its times with these helpers.
export type Env = Record<string, string>;

/** Each time is in milliseconds, under the name of what was timed. */
export type Timings = Record<string, number>;

export function quantile(times: number[], share: number): number {
  return times.toSorted((a, b) => a - b)[Math.floor(times.length * share)] as number;
}

export function median(times: number[]): number {
  return quantile(times, 0.5);
}

export async function elapsed(work: () => unknown): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

export function timeOnce(argv: string[], env: Env): { ms: number; maxRss: number } {
  const started = performance.now();
  const { exitCode, stderr, resourceUsage } = Bun.spawnSync(argv, { env, cwd: env.HOME, stdout: "ignore" });
  const ms = performance.now() - started;
  // Exit code 1 is a search with no hit.
  if (exitCode > 1 || /^cw: /m.test(stderr.toString())) throw new Error(`${argv.join(" ")} failed: ${stderr}`);
  return { ms, maxRss: resourceUsage.maxRSS };
}

/** Gives a command's median time, after one run that warms up. `prepare` is not timed. */
export function timeCommand(argv: string[], env: Env, { runs = 11, prepare = (): void => {} } = {}): number {
  const times = Array.from({ length: runs + 1 }, () => {
    prepare();
    return timeOnce(argv, env).ms;
  });
  return median(times.slice(1));
}

/** Gives the median time of a call, after one run that warms up. */
export async function timeCall(call: () => unknown, { runs = 11, pauseMs = 0 } = {}): Promise<number> {
  const times: number[] = [];
  while (times.length <= runs) {
    times.push(await elapsed(call));
    await Bun.sleep(pauseMs);
  }
  return median(times.slice(1));
}
