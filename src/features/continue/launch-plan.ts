import type { Agent, LaunchFlags, LaunchPlan, Start } from "../../agents/agent";
import { companionUrl } from "../../agents/hosts/companion";
import { requireAgent } from "../../agents/registry";
import { isOnOtherSystem, rootEnvironment } from "../../agents/stores";
import { CwError, UsageError } from "../../platform/errors";
import { isDirectory } from "../../platform/files";
import type { Host } from "../../platform/host";
import { urlLaunch } from "../../platform/open-url";
import type { Launch } from "../../platform/process";
import type { Session } from "../../session/model";

/** An id comes from a file name or a database row, and must not be able to pose as an option. */
const SAFE_ID = /^\w[\w.:@-]*$/;

export function requireSafeId({ tool, id }: Session): void {
  if (SAFE_ID.test(id)) return;
  throw new CwError(
    `"${id}" is not an id that can be passed to ${requireAgent(tool).label}`,
    "cw show can still read it",
  );
}

/** Plans a new session in the current directory. */
export async function planLaunch(host: Host, agent: Agent, flags: LaunchFlags): Promise<LaunchPlan> {
  if (agent.launch) return agent.launch(flags, host);
  const way = agent.resume
    ? `cw resume ${agent.name} ID opens one of its sessions`
    : `cw --tool ${agent.name} lists its sessions`;
  throw new CwError(`${agent.label} has no command line that cw can start`, way);
}

export async function planPicker(host: Host, agent: Agent, start: Start): Promise<LaunchPlan> {
  if (start.print) throw new UsageError("a picker cannot print", "name a session, or leave out -p");
  if (agent.picker)
    return planLaunch(host, agent, { ...start, continue: false, rest: [...agent.picker, ...start.own], printAt: 0 });
  throw new UsageError(
    `${agent.label} has no session picker that cw can open`,
    `cw --tool ${agent.name} lists its sessions`,
  );
}

/** Places a plan in a directory and under one of its agent's roots. */
export function placePlan(
  host: Host,
  agent: Agent,
  plan: LaunchPlan,
  { cwd, root }: { cwd: string; root: string },
): LaunchPlan {
  const place = <Step extends Launch>(step: Step): Step => ({
    cwd: cwd || undefined,
    ...step,
    env: { ...rootEnvironment(agent, root, host), ...step.env },
  });
  return { ...place(plan), before: plan.before && place(plan.before) };
}

/** An agent cannot reopen, or be given back, a session that has no replies. */
export function refusePromptsOnly({ hidden, id, tool }: Session): void {
  if (hidden === "prompts-only")
    throw new CwError("only the prompts of this session are left", `cw ${id} ${tool} starts a new session from them`);
}

/** Reopens a session in its own agent, directory and profile. */
export async function planResume(host: Host, session: Session, start: Start): Promise<LaunchPlan> {
  const agent = requireAgent(session.tool);
  const { id, cwd, source } = session;
  refusePromptsOnly(session);
  if (!agent.resume)
    throw new CwError(`${agent.label} cannot reopen a session`, `cw ${id} TOOL continues it in another agent`);
  if (!source)
    throw new CwError(`${agent.label} has deleted this session`, `cw restore ${id} rebuilds it from cw's archive`);
  if (source.parent) throw new CwError("a subagent's run cannot be resumed", `cw ${source.parent} resumes its parent`);
  if (isOnOtherSystem(agent, session.root, host)) {
    const target = agent.write || agent.seed ? agent.name : "TOOL";
    throw new CwError(
      "this session is in the home of another operating system",
      `cw ${id} ${target} carries it into a new session here`,
    );
  }
  requireSafeId(session);
  const plan = await agent.resume(session, start, host);
  if (plan.detached) return plan;
  if (cwd && !isDirectory(cwd)) {
    throw new CwError(
      `this session's directory, ${cwd}, is gone`,
      `if the project has moved, cw migrate OLD_DIR NEW_DIR moves all its sessions, and cw migrate ${id} NEW_DIR this one`,
    );
  }
  return placePlan(host, agent, { ...plan, opens: session }, session);
}

/** Opens a session in Companion's page, which Companion must be serving. */
export async function planCompanion(host: Host, { id, companion }: Session): Promise<LaunchPlan> {
  if (!companion) throw new CwError("Companion has no record of this session", `cw ${id} resumes it in its own agent`);
  const url = companionUrl(host, companion);
  return { ...(await urlLaunch(host, url)), detached: true, notice: `opening ${url}` };
}
