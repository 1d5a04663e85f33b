import { requireAgent } from "../../../agents/registry";
import type { Catalog } from "../../../catalog/catalog";
import { type HandoffRequest, planAfterSeed, planHandoff, startHandoff } from "../../../features/continue/handoff";
import { keepSettings } from "../../../features/continue/settings";
import { CwError } from "../../../platform/errors";
import { runInForeground } from "../../../platform/process";
import type { Session } from "../../../session/model";
import { tell, warn } from "../output";
import { sayOfSettings, withConsent } from "./before-opening";
import { reportHandoff } from "./handoff-report";
import { caution, runPlan } from "./run-plan";
import type { StartFlags } from "./start-options";

/** Does the part that needs the catalog, and gives the part that takes over the terminal. */
export async function prepareHandoff(
  catalog: Catalog,
  source: Session,
  { tool, ...request }: Omit<HandoffRequest, "target"> & { tool: string },
  flags: StartFlags,
): Promise<() => Promise<number>> {
  const { host } = catalog;
  const handoff = planHandoff(host, source, { ...request, target: requireAgent(tool) });
  const asked = handoff.start;
  const settings = await keepSettings(catalog, source, asked, handoff);
  handoff.start = settings.start;
  if (flags["dry-run"]) {
    sayOfSettings(settings, warn);
    await reportHandoff(catalog, handoff, flags.json);
    return async () => 0;
  }
  const { plan: planned, session, fallback, notContinued } = await startHandoff(catalog, handoff);
  if (fallback) warn(`could not write a ${tool} session (${fallback}), so it is handed over by prompt`);
  if (notContinued) warn(`could not copy the earlier ${tool} session (${notContinued}), so it is quoted with the rest`);
  if (session) tell(`"${session.title}" is ${tool} session ${session.id}`);
  // A copy of the agent's earlier records brings back by itself what cw does not set.
  const { differences } = await keepSettings(catalog, source, asked, { ...handoff, written: session });
  sayOfSettings({ ...settings, differences }, caution);
  const plan = await withConsent(planned, flags);
  if (!plan.headless || flags.print) return () => runPlan(host, plan);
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
