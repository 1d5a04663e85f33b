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
  if (exitCode > 1 || (exitCode === 1 && /^cw: /m.test(stderr.toString())))
    throw new Error(`${argv.join(" ")} failed: ${stderr}`);
  return { ms, maxRss: resourceUsage.maxRSS };
}

/** Runs commands in turn, so that noise meets them alike, and gives the median time of each. `prepare` is not timed. */
export function timeInTurn(
  commands: [argv: string[], env: Env][],
  { runs = 21, prepare = (): void => {} } = {},
): number[] {
  // Writing back what an earlier step left in memory would take a core from the commands.
  Bun.spawnSync(["sync"]);
  const rounds = Array.from({ length: runs + 1 }, () => {
    prepare();
    return commands.map(([argv, env]) => timeOnce(argv, env).ms);
  });
  // The first round only warms up.
  return commands.map((_, at) => median(rounds.slice(1).map((round) => round[at] as number)));
}

export function timeCommand(argv: string[], env: Env): number {
  return timeInTurn([[argv, env]])[0] as number;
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
