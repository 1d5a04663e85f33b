import { requireAgent } from "../../../agents/registry";
import type { Catalog } from "../../../catalog/catalog";
import { type HandoffRequest, planAfterSeed, planHandoff, startHandoff } from "../../../features/continue/handoff";
import { CwError } from "../../../platform/errors";
import { runInForeground } from "../../../platform/process";
import type { Session } from "../../../session/model";
import { tell, warn } from "../output";
import { reportHandoff } from "./handoff-report";
import { runPlan } from "./run-plan";

/** Does the part that needs the catalog, and gives the part that takes over the terminal. */
export async function prepareHandoff(
  catalog: Catalog,
  source: Session,
  { tool, ...request }: Omit<HandoffRequest, "target"> & { tool: string },
  flags: { "dry-run"?: boolean; json?: boolean },
): Promise<() => Promise<number>> {
  const { host } = catalog;
  const handoff = planHandoff(host, source, { ...request, target: requireAgent(tool) });
  if (flags["dry-run"]) {
    await reportHandoff(catalog, handoff, flags.json);
    return async () => 0;
  }
  const { plan, session, fallback, notContinued } = await startHandoff(catalog, handoff);
  if (fallback) warn(`could not write a ${tool} session (${fallback}), so it is handed over by prompt`);
  if (notContinued) warn(`could not copy the earlier ${tool} session (${notContinued}), so it is quoted with the rest`);
  if (session) tell(`"${session.title}" is ${tool} session ${session.id}`);
  if (!plan.headless) return () => runPlan(host, plan);
  return async () => {
    const launchedAt = Date.now();
    const code = await runInForeground(host, plan);
    if (code !== 0)
      throw new CwError(
        `${tool} exited with ${code} on the handoff prompt`,
        `cw ${tool} -c picks up whatever it saved`,
      );
    return runPlan(host, await planAfterSeed(host, handoff, launchedAt));
  };
}
