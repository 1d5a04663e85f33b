import type { Agent } from "../../../agents/agent";
import { withBriefing } from "../../../features/context/briefing/launch";
import { parseLaunchFlags } from "../../../features/continue/launch-flags";
import { planLaunch } from "../../../features/continue/launch-plan";
import type { Host } from "../../../platform/host";
import { runPlan } from "./run-plan";

/** Runs `cw TOOL ...`. It has no options of its own, so that even --help and --version reach the agent. */
export async function launchAgent(host: Host, agent: Agent, args: string[]): Promise<number> {
  const flags = parseLaunchFlags(args);
  return runPlan(host, await withBriefing(host, agent, flags, await planLaunch(host, agent, flags)));
}
