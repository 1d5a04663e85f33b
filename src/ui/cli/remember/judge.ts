// The commands that use a judge share its first-time question, its progress and its handling of Ctrl-C.

import { chosenJudges, installedJudges, judgesNamed } from "../../../features/knowledge/judge/choice";
import { Judge, type Outcome } from "../../../features/knowledge/judge/judge";
import type { JudgeAgent } from "../../../features/knowledge/judge/run";
import { CwError, describeError, UsageError } from "../../../platform/errors";
import { andMore } from "../../../platform/format";
import { type Host, tildePath } from "../../../platform/host";
import { isTerminal } from "../../../platform/terminal";
import { print, tell, warn } from "../output";
import { showProgress } from "../progress";
import { askLine, question } from "../words";

class Interrupted extends CwError {
  override readonly exitCode = 130;
}

async function askWhichJudges(host: Host): Promise<JudgeAgent[]> {
  const names = installedJudges(host).map(({ name }) => name);
  if (names.length === 0)
    throw new CwError("this needs a judge, and no agent that can be one is on PATH", "install one, such as claude");
  if (!isTerminal(0) || !isTerminal(2)) {
    throw new UsageError(
      "this needs a judge, an agent that may read your sessions, and none is chosen",
      `run cw config set judges ${names.join(",")}`,
    );
  }
  tell(await question("needsJudge"));
  for (const [at, name] of names.entries()) tell(`  ${at + 1}  ${name}`);
  const answer = await askLine(await question("whichJudges"));
  const picked = judgesNamed(answer.match(/[^\s,，]+/g)?.map((word) => names[Number(word) - 1] ?? word) ?? []);
  if (picked.length === 0) throw new CwError("no judge was chosen, so nothing was sent");
  host.config.judges = picked.map(({ name }) => name);
  (await import("../../../platform/config-edit")).setSetting(host.configFile, "judges", host.config.judges);
  tell(`Saved as "judges" in ${tildePath(host, host.configFile)}.`);
  return picked;
}

/** Gives the judges that `--judge` or the config names. The first time, it asks. */
export async function requireJudges(host: Host, flag?: string): Promise<JudgeAgent[]> {
  const chosen = chosenJudges(host, flag);
  return chosen.length > 0 ? chosen : askWhichJudges(host);
}

/**
 * Lends the judge that `--judge` or the config names, asking for one the first time. Ctrl-C ends its calls.
 * `report` prints a result clear of the progress bar.
 */
export async function withJudge<Result>(
  host: Host,
  flags: { judge?: string },
  label: string,
  use: (judge: Judge, report: (line: string) => void) => Promise<Result>,
): Promise<Result> {
  const agents = await requireJudges(host, flags.judge);
  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort(new Interrupted("interrupted"));
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
  // Each signal is caught only once, so that a second Ctrl-C ends cw whatever it is waiting for.
  for (const signal of signals) process.once(signal, interrupt);
  using progress = showProgress(label);
  // A call takes many seconds, so something is said before the first one ends.
  if (isTerminal(2)) tell(`${label} with ${agents[0]?.name}; Ctrl-C stops.`);
  try {
    return await use(
      new Judge(host, agents, {
        signal: interruption.signal,
        progress: (done, total) => progress.update(done, total, `(${done} of ${total})`),
        fellBack: (from, reason, to) => warn(`${from} failed (${reason}); trying ${to}`),
      }),
      (line) => {
        progress[Symbol.dispose]();
        print(line);
      },
    );
  } finally {
    for (const signal of signals) process.off(signal, interrupt);
  }
}

/** Says what failed, once for each cause, and gives the exit code. */
export function reportFailures<Item>(outcomes: Outcome<Item, unknown>[], name: (item: Item) => string): number {
  const failed = outcomes.flatMap((outcome) => ("error" in outcome ? [outcome] : []));
  for (const [cause, [first, ...others]] of Map.groupBy(failed, ({ error }) => describeError(error))) {
    if (first) warn(`${name(first.item)}${andMore(others.length)}: ${cause}`);
  }
  return failed.length > 0 ? 1 : 0;
}
